// A quiz being taken: every answer saves itself, and handing in waits until all have.
// It may be open on two devices, so each save names the answer that it replaces.
import { api, element } from "../api.js";
import { Outbox, pause, readAnswer, say, showAnswer, unsent } from "../questions/answers.js";
import { Scans } from "../writing/writing.js";
import { countDown } from "./clock.js";
import { merge } from "./merging.js";

const TYPING_MS = 900;
const RETRY_MS = 3000;
const handIn = document.getElementById("hand-in");
const progress = document.getElementById("progress");

/** A written answer that has only files has no text to speak of. */
const given = (answer) => (answer?.text === "" ? null : answer);

/** The answers that the server has now, by question. */
async function stored() {
  const { questions } = await api("GET", handIn.dataset.attempt);
  return new Map(questions.map((each) => [each.id, given(each.answer)]));
}

class Question {
  #timer = null;
  #edit = null; // { answer }, until the server has it
  #sent = []; // answers that the server may have, though no reply said so
  #choice = element("div", { class: "notice warning", role: "alert", hidden: "" });

  constructor(form) {
    const url = form.dataset.answer;
    Object.assign(this, { form, url, base: given(JSON.parse(form.querySelector("script").textContent)) });
    const box = form.querySelector("[data-files]");
    this.scans = box && new Scans(box, count);
    form.append(this.#choice);
    this.outbox = new Outbox({
      deliver: (edit) => this.#deliver(edit),
      saved: (edit) => this.#saved(edit),
      delayed: (error) => this.#tell("warning", `Not saved yet. ${error.message} This page keeps trying.`),
      refused: (error) => (error.status === 409 ? this.#reconcile() : this.#refused(error)),
    });
    if (this.answered) this.#tell("good", "✓ Saved");
    form.addEventListener("input", (event) => this.#changed(event.target.name === "choices" ? 0 : TYPING_MS));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.flush();
    });
    const left = unsent.get(url);
    if (left) {
      [this.base, this.#sent] = [left.base, left.sent];
      this.#show(left.answer);
      this.#changed(0);
    }
  }

  get answered() {
    return this.base !== null || this.scans?.count > 0;
  }

  get unsaved() {
    return this.#edit !== null || this.scans?.sending > 0;
  }

  async flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#edit) await this.outbox.send(this.#edit);
  }

  /** Send what is only waiting for the typing to pause. */
  hurry() {
    if (this.#timer) this.flush();
  }

  /** Show what another device has saved, unless this one has moved on from `base`. */
  follow(answer, base) {
    if (this.unsaved || base !== this.base || JSON.stringify(answer) === JSON.stringify(base)) return;
    this.base = answer;
    this.#show(answer);
    this.#tell("good", this.answered ? "✓ Saved, from another device" : "");
  }

  #show(answer) {
    showAnswer(this.form, answer ?? (this.form.elements.text ? { text: "" } : null));
  }

  #changed(wait) {
    this.#edit = { answer: readAnswer(this.form) };
    this.#keep();
    this.#choice.hidden = true;
    this.#tell("", "Saving…");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), wait);
  }

  #keep() {
    unsent.set(this.url, this.#edit && { ...this.#edit, base: this.base, sent: this.#sent });
  }

  async #deliver({ answer }) {
    const unsure = this.#sent;
    this.#sent = [...new Set([...unsure, answer])];
    this.#keep();
    try {
      this.base = await api(answer ? "PUT" : "DELETE", this.url, { ...answer, over: this.base });
      this.#sent = [];
    } catch (error) {
      if (error.status >= 400 && error.status < 500) this.#sent = unsure;
      throw error;
    } finally {
      this.#keep();
    }
  }

  #saved(edit) {
    count();
    if (edit !== this.#edit) return;
    this.#edit = null;
    this.#keep();
    this.#tell("good", this.answered ? "✓ Saved" : "");
  }

  #refused(error) {
    if (error.fields?.attempt) finish();
    this.#tell("bad", `Not saved. ${error.status === 401 ? "Reload the page to sign in again; this answer is kept." : error.message}`);
  }

  /** Another device has saved an answer. Join the two, and ask only where both changed one thing. */
  async #reconcile() {
    const answers = await stored().catch(() => null);
    if (!answers) return this.#changed(RETRY_MS);
    const theirs = answers.get(this.form.id);
    const merged = merge({ base: this.base, sent: this.#sent, ours: readAnswer(this.form), theirs });
    const settle = (answer) => {
      [this.base, this.#sent] = [theirs, []];
      this.#show(answer);
      this.#changed(0);
    };
    if (!merged.clashes.length) return settle(merged.ours);
    const button = (label, answer) => {
      const made = element("button", { type: "button", class: "small" }, label);
      made.addEventListener("click", () => settle(answer));
      return made;
    };
    this.#choice.replaceChildren(
      element("p", {}, "On another device or tab you answered:"),
      element("pre", {}, this.#spelt(theirs, merged.clashes) || "nothing"),
      element("div", { class: "row tight" }, button("Use that answer", merged.theirs), button("Keep this one", merged.ours)),
    );
    this.#choice.hidden = false;
    this.#tell("bad", "Not saved. Choose which answer to keep.");
  }

  #spelt(answer, clashes) {
    const cells = [...this.form.querySelectorAll(".cells input")];
    if (cells.length) return clashes.map((at) => `${cells[at].ariaLabel}: ${answer?.cells.flat()[at] || "empty"}`).join("\n");
    const ticked = [...this.form.querySelectorAll("[name=choices]")].filter((input) => answer?.choices.includes(input.value));
    return answer?.text ?? ticked.map((input) => input.closest("label").textContent.trim()).join("\n");
  }

  #tell(tone, text) {
    say(this.form.querySelector(".saving"), "saving", tone, text);
  }
}

const questions = [...document.querySelectorAll("form[data-answer]")].map((form) => new Question(form));
const numbered = (test) => questions.flatMap((each, at) => (test(each) ? [at + 1] : [])).join(", ");

let closed = false;
/** The attempt is over. Show that, unless it would take away an answer that came too late. */
function finish() {
  closed = true;
  const unsaved = numbered((each) => each.unsaved);
  if (!unsaved) return location.reload();
  say(progress, "notice", "bad", `This attempt is over, and counts as handed in. Your last change to question ${unsaved} came too late.`);
  handIn.querySelector("button").textContent = "See what was handed in";
}

function count() {
  if (closed) return;
  say(progress, "", "muted", `${questions.filter((each) => each.answered).length} of ${questions.length} answered.`);
}

async function catchUp() {
  const bases = questions.map((each) => each.base);
  const answers = await stored().catch(() => null);
  if (!answers) return;
  questions.forEach((each, at) => each.follow(answers.get(each.form.id) ?? null, bases[at]));
  count();
}

handIn.addEventListener("submit", async (event) => {
  event.preventDefault();
  await Promise.race([Promise.all(questions.map((each) => each.flush())), pause(5000)]);
  const unsaved = numbered((each) => each.unsaved);
  if (closed) return handIn.submit();
  if (unsaved) return say(progress, "notice", "bad", `Not handed in, because an answer is not saved. Look at question ${unsaved}.`);
  if (questions.some((each) => !each.answered)) await Promise.race([catchUp(), pause(1000)]);
  const empty = numbered((each) => !each.answered);
  if (!empty || confirm(`You have not answered question ${empty}. Hand in anyway?`)) handIn.submit();
});
addEventListener("beforeunload", (event) => !closed && questions.some((each) => each.unsaved) && event.preventDefault());
document.addEventListener("visibilitychange", () => (document.hidden ? questions.forEach((each) => each.flush()) : catchUp()));
const clock = document.getElementById("clock");
if (clock) countDown(clock, { ending: () => questions.forEach((each) => each.hurry()), over: finish });
count();
