// Ties the editor, the form, the preview and handing in together.
import { api, element } from "../api.js";
import { watchAllowance } from "./allowance.js";
import { ChosenFile } from "./chosen.js";
import { Draft } from "./draft.js";
import { EarlierDrafts } from "./earlier.js";
import { Editor } from "./editor.js";
import { write } from "./equations.js";
import { follow, refresh } from "./following.js";
import { Layers } from "./layers.js";
import { Probe } from "./probe.js";
import { UnitForm } from "./units.js";

const byId = (id) => document.getElementById(id);
const setup = JSON.parse(byId("setup").textContent);
const answer = byId("answer");
const variant = setup.variant === null ? {} : { variant: setup.variant };
const draft = new Draft(setup, {
  onReplaced: () => showsDraft && showDraft(),
  onClash: (theirs) => earlier.clash(theirs),
});
const earlier = new EarlierDrafts(draft, { restore: replaceDraft, chosen: (takesTheirs) => takesTheirs && showDraft() });
const editor = new Editor(setup, () => edited());
const layers = new Layers(() => {
  if (file) file.isCurrent = false;
  changed({ byForm: formIsSource });
});
const probe = new Probe(setup, () => schedulePreview(120));
const form = new UnitForm(setup, (units) => {
  editor.text = write(units, editor.text);
  edited({ byForm: true });
});

let file = null; // handed in as it is, until its text is edited
let showsDraft = !setup.opened; // and not a file or an old attempt, which leave the draft as it is
let formIsSource = false;
let key = answer.elements.key.value; // repeated until the answer changes, so a resend counts once
let previewTimer;
let previewTurn = 0;

/** The student has typed. Whatever the editor holds is now the draft. */
function edited({ byForm = false } = {}) {
  if (file?.isBinary) layers.reset(); // its equations name their activations
  if (showsDraft) draft.save(editor.text);
  else earlier.offer(draft.replace(editor.text));
  [file, showsDraft] = [null, true];
  changed({ byForm });
}

function showDraft() {
  [file, showsDraft, editor.text] = [null, true, draft.text ?? setup.starter];
  layers.reset();
  changed();
}

function replaceDraft(text) {
  earlier.offer(draft.replace(text));
  showDraft();
}

/** Saving the draft again makes it, and not the file, what the page next opens with. */
function backToDraft() {
  showDraft();
  draft.save(editor.text);
}

function changed({ byForm = false } = {}) {
  formIsSource = byForm;
  key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  byId("trouble").hidden = byId("repeated").hidden = true;
  byId("result").classList.add("earlier");
  showSource();
  schedulePreview(250);
}

function showSource() {
  // The form must never hold units that the editor no longer has: one edit would write them back.
  if (!formIsSource) form.show(null, "The form appears once the preview has read your equations.");
  const chosen = file && (file.isRead || file.isDelayed ? `${file.name} will be handed in` : `Reading ${file.name}…`);
  byId("drop-label").textContent = chosen ?? "Or choose a file, or drop one here";
  byId("source").hidden = !file && (showsDraft || draft.text === null);
  byId("source-name").textContent = file ? `${file.name} will be handed in.` : "This is an earlier attempt.";
  byId("to-draft").textContent = draft.text === null ? "Type a network instead" : "Back to my draft";
  answer.classList.toggle("file-only", Boolean(file && !file.hasText));
}

/** Post the present answer. What it is, is settled before anything is awaited. */
function post(url, extra, headers) {
  const fields = { ...variant, activations: layers.stated, ...extra };
  const send = (body) => api("POST", url, body, headers);
  return file ? file.post(send, fields) : send({ text: editor.text, ...fields });
}

function say(words, faulty = false) {
  const parts = words.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
  byId("reading").replaceChildren(...parts.filter(Boolean));
  byId("reading").classList.toggle("faulty", faulty);
}

function complain(error, lead, ...more) {
  const signIn = element("a", { href: `/sign-in/?next=${encodeURIComponent(location.pathname)}` }, "Sign in again");
  const words = error.status === 401 ? ["You are no longer signed in; your draft is kept. ", signIn] : [error.message];
  byId("trouble").replaceChildren(lead, " ", ...words, ...more);
  byId("trouble").hidden = false;
  byId("trouble").scrollIntoView({ block: "nearest" });
}

function schedulePreview(pause) {
  previewTurn += 1;
  clearTimeout(previewTimer);
  previewTimer = setTimeout(preview, pause);
}

async function preview() {
  const turn = previewTurn;
  const isBlank = !file && !editor.text.replace(/#.*/g, "").trim();
  try {
    const seen = isBlank ? { units: [], notes: [], layers: [] } : await post(setup.urls.preview, { probe: probe.values, with_text: Boolean(file && !file.isCurrent) });
    if (turn === previewTurn && (!file || takeFile(seen))) show(seen);
  } catch (error) {
    if (turn !== previewTurn) return;
    byId("preview-body").classList.add("stale");
    if (file && !file.isRead) {
      file.isDelayed = true;
      showSource();
    }
    if (error.status === 401) return complain(error, "No preview.");
    say(error.message);
    if (![400, 413].includes(error.status)) schedulePreview(3000);
  }
}

function show(seen) {
  if (seen.layers && layers.show(seen.layers, Boolean(file))) return schedulePreview(0);
  if (layers.isUnanswered) seen = { notes: [] }; // anything drawn now would be a guess
  if (setup.hasBlanks && editor.line(seen.line)?.includes("?")) {
    seen = { notes: ["Put a number in place of each `?`, and the preview will appear."] };
  }
  editor.mark(seen.line);
  const faulty = editor.line(seen.line)?.split("=")[0].trim();
  const error = formIsSource ? seen.error?.replace(/^Line \d+/, () => `Unit ${faulty}`) : seen.error;
  say(error ?? seen.notes.join(" "), Boolean(error));
  if (!formIsSource && !byId("show-form").parentElement.hidden) {
    form.show(seen.units, seen.diagram ? "This network is too large for the form." : "The form needs equations that can be read as a network. Mend them first.");
  }
  form.mark(faulty);
  byId("preview-body").classList.toggle("stale", !seen.diagram);
  if (!seen.diagram) return;
  byId("preview-empty").hidden = true;
  byId("preview-body").hidden = false;
  // The engine escapes every name that it draws.
  byId("behaviour").innerHTML = seen.behaviour ?? "";
  byId("diagram").innerHTML = seen.diagram;
  probe.show(seen);
}

/** Show the chosen file's text, and say whether the file stays chosen. */
function takeFile(seen) {
  const { name, blob, isRead } = file;
  if (blob && !isRead && seen.error && !seen.diagram && !seen.layers?.length) {
    const open = element("button", { type: "button", class: "link" }, "Open it in the editor");
    open.addEventListener("click", () => replaceDraft(seen.text));
    backToDraft();
    complain({ message: seen.error }, `${name} was not loaded, and your draft is as it was.`, ...(seen.text?.trim() ? [" ", open] : []));
    return false;
  }
  if (!file.isCurrent) {
    // Equations are written with activations, so they wait until those are known.
    const isGuess = seen.is_binary && seen.layers?.length > 0 && !layers.stated;
    Object.assign(file, { isRead: true, isCurrent: true, isBinary: seen.is_binary, hasText: seen.text !== null && !isGuess });
    editor.text = file.hasText ? seen.text : "";
    showSource();
  }
  return true;
}

function choose(blob) {
  const fault = blob.size > setup.maxBytes ? `An answer may hold at most ${setup.maxBytes / 1e6} MB.` : !blob.size && "It is empty.";
  if (fault) return complain({ message: fault }, `${blob.name} was not loaded.`);
  [file, showsDraft] = [new ChosenFile(setup.urls.upload, { name: blob.name, blob }), false];
  layers.reset();
  changed();
  say("Reading the file…");
  byId("preview-body").classList.add("stale");
  schedulePreview(0);
  answer.scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function probeFailure() {
  const failing = document.querySelector("#result [data-failing]");
  if (failing) probe.set(JSON.parse(failing.dataset.failing));
}

function askActivations() {
  complain({ message: "Choose each layer's activation first." }, "Not handed in.");
  layers.ask();
}

async function handIn() {
  if (byId("hand-in").disabled) return;
  if (layers.isUnanswered) return askActivations();
  byId("hand-in").disabled = true;
  byId("trouble").hidden = true;
  try {
    // If no preview has read the file yet, the server finds out whether there is anything to ask.
    const [sent, before] = [key, Number(document.querySelector("#result [data-submission]")?.dataset.submission)];
    const receipt = await post(setup.urls.submit, { unless_repeated: true, must_state: Boolean(file && !file.isRead) }, { "Idempotency-Key": key });
    byId("result").classList.toggle("earlier", sent !== key);
    byId("repeated").hidden = receipt.id !== before || sent !== key;
    await refresh(setup.urls.progress).catch(() => {
      const pending = { class: "notice", "data-pending": `/api/v1/submissions/${receipt.id}/` };
      byId("result").replaceChildren(element("p", pending, `Your answer is safely stored, with receipt ${receipt.id}.`));
    });
  } catch (error) {
    const isUnsure = error.status === 0 || error.status >= 500;
    if (error.status === 400) refresh(setup.urls.progress).catch(() => {});
    if (error.reply?.layers) {
      layers.show(error.reply.layers, true);
      return askActivations();
    }
    return complain(error, isUnsure ? "No receipt came back. Hand in again: it cannot count twice." : "Not handed in.");
  } finally {
    byId("hand-in").disabled = false;
  }
  if (await follow(setup.urls.progress)) probeFailure();
  if (!byId("result").matches(".earlier")) byId("result").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

answer.addEventListener("submit", (event) => {
  event.preventDefault();
  handIn();
});
answer.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  // Enter in a weight's box must not spend an attempt.
  if (event.target.matches("input:not([type=file])")) event.preventDefault();
  if (event.ctrlKey || event.metaKey) answer.requestSubmit();
});
answer.elements.file.addEventListener("change", (event) => {
  const [upload] = event.target.files;
  event.target.value = "";
  if (upload) choose(upload);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("workbench").classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose(event.dataTransfer.files[0]);
  });
}
for (const [id, showsForm] of [["show-equations", false], ["show-form", true]]) {
  byId(id).addEventListener("click", () => {
    byId("equations").hidden = showsForm;
    byId("units").hidden = !showsForm;
    byId("show-equations").setAttribute("aria-pressed", !showsForm);
    byId("show-form").setAttribute("aria-pressed", showsForm);
  });
}
byId("start-again").addEventListener("click", () => {
  if (confirm("Replace your draft with the starter?")) replaceDraft(setup.starter);
});
byId("to-draft").addEventListener("click", backToDraft);
document.addEventListener("click", (event) => event.target.id === "to-probe" && probeFailure());

// Or a reload would bring the old attempt back over what has been typed since.
const address = new URL(location);
const isReopened = address.searchParams.has("attempt");
address.searchParams.delete("attempt");
history.replaceState(null, "", address);

if (setup.opened?.digest) file = new ChosenFile(setup.urls.upload, setup.opened);
layers.reset(setup.activations);
if (draft.recover() && !isReopened) showDraft();
while (draft.text === null && draft.savedAt) {
  // It is too long to have come with the page.
  await draft.catchUp();
  if (draft.text === null) await new Promise((resolve) => setTimeout(resolve, 3000));
}
editor.area.readOnly = byId("hand-in").disabled = false;
showSource();
watchAllowance(setup.urls.progress);
schedulePreview(0);
follow(setup.urls.progress).then((settled) => settled && probeFailure());
