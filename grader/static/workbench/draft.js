// A draft goes into this browser at once and to the server soon after. The browser's copy is
// dropped only when the server has it, so neither a lost connection nor a lapsed sign-in loses it.
// Each save names the draft that it replaces, so an old tab cannot undo newer work unasked.
import { api } from "../api.js";

const PAUSE = 800;
const RETRY = 5000;
const MOST_UNSURE = 20;

const fingerprint = (text) => `${text.length}:${[...text].reduce((sum, letter) => (Math.imul(sum, 31) + letter.codePointAt(0)) | 0, 0)}`;

export class Draft {
  #unsent = false;
  #sending = false;
  #timer = null;
  #shelved = []; // replaced texts, on their way to the server's list of earlier drafts
  #ours = []; // fingerprints of texts that the server may hold and that this one grew from

  /** `onReplaced()` is told when another device's text becomes the draft, and `onClash(theirs)` when both have changed. */
  constructor(setup, { onReplaced, onClash }) {
    Object.assign(this, { setup, onReplaced, onClash, status: document.getElementById("saved"), theirs: null });
    this.#adopt(setup.draft);
    addEventListener("online", () => this.#send());
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#send() : this.catchUp()));
  }

  /** Take up text that never reached the server, and say whether there was any. */
  recover() {
    const kept = this.#kept();
    if (!kept) return false;
    [this.savedAt, this.#shelved, this.#ours] = [kept.over, kept.shelved ?? [], kept.ours ?? []];
    this.save(kept.text);
    return true;
  }

  /** Take up what another device has saved, if nothing here is waiting to be. */
  async catchUp() {
    const before = this.savedAt;
    const stored = await api("GET", this.setup.urls.draft).catch(() => null);
    if (!stored?.saved_at || this.#unsent || this.savedAt !== before) return;
    const differs = stored.text !== this.text;
    this.#adopt(stored);
    if (differs) this.onReplaced();
  }

  save(text) {
    [this.text, this.#unsent] = [text, true];
    const kept = JSON.stringify({ text, over: this.savedAt, shelved: this.#shelved, ours: this.#ours });
    this.isKept = this.#store((storage, key) => storage.setItem(key, kept) ?? true);
    if (this.theirs) return;
    this.status.textContent = "Saving…";
    this.#schedule(PAUSE);
  }

  /** Save a text that did not grow from the draft. Returns the draft that it replaces, if any. */
  replace(text) {
    const earlier = this.text?.trim() && this.text !== text ? this.text : null;
    if (earlier) this.#shelved.push(earlier);
    this.save(text);
    return earlier;
  }

  /** End a clash. The text that is not chosen goes among the earlier drafts. */
  choose(takesTheirs) {
    const [{ text, saved_at: savedAt }, ours] = [this.theirs, this.text];
    [this.theirs, this.savedAt, this.text] = [null, savedAt, takesTheirs ? ours : text];
    this.replace(takesTheirs ? text : ours);
  }

  /** Earlier drafts, the latest first. */
  async earlier() {
    const stored = await api("GET", this.setup.urls.earlier).catch((error) => {
      if (!this.#shelved.length) throw error;
      return [];
    });
    return [...new Set([...[...this.#shelved].reverse(), ...stored.map((each) => each.text)])].filter((text) => text !== this.text);
  }

  #adopt({ text, saved_at: savedAt }) {
    [this.text, this.savedAt, this.#ours] = [text, savedAt, text === null ? [] : [fingerprint(text)]];
  }

  #schedule(pause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), pause);
  }

  async #send() {
    if (!this.#unsent || this.#sending || this.theirs) return;
    const [text, earlier] = [this.text, [...this.#shelved]];
    this.#sending = true;
    // Noted first, in case the text arrives and the reply does not.
    this.#ours = [...new Set([...this.#ours, fingerprint(text)])];
    if (this.#ours.length > MOST_UNSURE) this.#ours.splice(MOST_UNSURE / 2, 1);
    this.#store((storage, key) => this.#kept()?.text === text && storage.setItem(key, JSON.stringify({ ...this.#kept(), ours: this.#ours })));
    try {
      const stored = await api("PUT", this.setup.urls.draft, { text, over: this.savedAt, earlier });
      [this.savedAt, this.#ours] = [stored.saved_at, [fingerprint(text)]];
      this.#shelved.splice(0, earlier.length);
      if (this.text !== text || this.#shelved.length) return this.save(this.text);
      this.#unsent = false;
      if (this.#kept()?.text === text) this.#store((storage, key) => storage.removeItem(key));
      this.status.textContent = "Draft saved.";
    } catch (error) {
      this.status.textContent = this.isKept ? "Draft saved on this device only." : "Draft not saved.";
      this.#schedule(RETRY);
      if (error.status === 409) await this.#reconcile();
    } finally {
      this.#sending = false;
    }
  }

  async #reconcile() {
    const stored = await api("GET", this.setup.urls.draft).catch(() => null);
    if (!stored) return;
    if (this.#ours.includes(fingerprint(stored.text))) {
      this.savedAt = stored.saved_at;
      return this.save(this.text);
    }
    this.theirs = stored;
    this.onClash(stored);
  }

  #kept() {
    return this.#store((storage, key) => JSON.parse(storage.getItem(key)));
  }

  #store(action) {
    try {
      return action(localStorage, this.setup.draftKey);
    } catch {
      return null; // storage is full, or switched off
    }
  }
}
