// The editor: a file's text or form, its faults at their lines, and a live view to try answers on.
import { api, element } from "../api.js";
import { readAnswer, say } from "../questions/answers.js";
import { draft } from "./draft.js";
import { drawForm, hasFields } from "./plain.js";

const byId = (id) => document.getElementById(id);
const file = byId("file"), view = byId("view"), mirror = byId("source").firstElementChild;
const { text: area, base } = file.elements;
const { name } = file.dataset;
const published = "unpublished" in file.dataset || !base.value ? null : area.value;

let seed = 0, timer, asked = 0, shownHtml;
let readForm = null; // the form of the latest text, if it has one
let filling = null; // while the form is shown: its model, and the text that it is written into
let lagging = false; // the form holds something that the text does not yet
let lastField = area;

const tell = (text, tone = "muted") => say(byId("state"), "small", tone, text);

function showLines(faulty = []) {
  mirror.replaceChildren(...area.value.split("\n").map((line, at) => element("span", faulty.includes(at + 1) ? { class: "faulty" } : {}, line)));
}

function keep() {
  draft.set(area.value === published ? null : { text: area.value, base: base.value });
}

function goTo(line) {
  setMode(false);
  const start = area.value.split("\n").slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, start);
  mirror.children[line - 1]?.scrollIntoView({ block: "nearest" });
}

function showFaults(faults) {
  byId("faults").hidden = !faults.length;
  byId("faults").replaceChildren(...faults.map(({ line, message }) => {
    const words = element("span");
    say(words, "", "", filling ? message.replace(/^questions\[(\d+)\]\.?/, "Question $1 ").replace(" :", ":") : message);
    if (!line || filling) return element("li", {}, words);
    const link = element("button", { type: "button", class: "link" }, `Line ${line}`);
    link.addEventListener("click", () => goTo(line));
    return element("li", {}, link, ": ", words);
  }));
  showLines(faults.map((fault) => fault.line));
}

/** Returns whether the text now holds all that was typed. */
async function look() {
  clearTimeout(timer);
  const mine = ++asked;
  try {
    const seen = await api("POST", file.dataset.look, { name, seed, text: area.value, ...filling });
    if (mine !== asked) return false;
    if (lagging) area.value = seen.text;
    if (lagging) keep();
    lagging = false;
    readForm = seen.form;
    byId("modes").hidden = !(filling || readForm?.questions.some(hasFields));
    showFaults(seen.faults);
    view.classList.toggle("stale", seen.html === null && shownHtml !== undefined);
    if (seen.html !== null && seen.html !== shownHtml) view.innerHTML = shownHtml = seen.html;
    tell(area.value === published ? "Published." : seen.faults.length ? "Not published." : "No faults. Not published yet.");
    return true;
  } catch (error) {
    if (mine !== asked) return false;
    tell(error.message, "notice bad");
    if (error.status !== 400) timer = setTimeout(look, 5000);
    return false;
  }
}

function lookSoon() {
  asked += 1;
  clearTimeout(timer);
  timer = setTimeout(look, 600);
  tell("Checking…");
}

function setMode(asForm) {
  filling = asForm && readForm ? { text: area.value, form: structuredClone(readForm) } : null;
  byId("source").hidden = Boolean(filling);
  byId("plain").hidden = !filling;
  byId("as-form").setAttribute("aria-pressed", Boolean(filling));
  byId("as-text").setAttribute("aria-pressed", !filling);
  lastField = filling ? null : area;
  if (filling) drawForm(byId("plain"), filling.form, { isQuiz: name.startsWith("quizzes/"), changed: () => ((lagging = true), lookSoon()) });
}

async function attach({ target }) {
  const [chosen] = target.files, body = new FormData();
  body.append("beside", name);
  body.append("file", chosen);
  target.value = "";
  tell("Sending the file…");
  try {
    const { path } = await api("POST", file.dataset.attach, body);
    const into = lastField?.isConnected ? lastField : byId("plain").querySelector("textarea");
    const link = path.startsWith("figures/") ? `![What it shows](${path})` : name.startsWith("problems/") ? path : `[${path.slice(6)}](${path})`;
    into.setRangeText(link, into.selectionEnd, into.selectionEnd, "end");
    into.dispatchEvent(new Event("input"));
    into.focus();
  } catch (error) {
    tell(error.message, "notice bad");
  }
}

async function tryAnswer(event) {
  event.preventDefault(); // a lecture's polls take no votes here
  const { target: form, submitter } = event;
  if (!form.dataset.question) return;
  if (submitter?.dataset.fill) form.elements.text.value = submitter.dataset.fill;
  const result = form.querySelector("[data-result]");
  form.querySelector("[role=alert]")?.remove();
  try {
    result.innerHTML = (await api("POST", file.dataset.try, { name, seed, text: area.value, question: form.dataset.question, answer: readAnswer(form) ?? {} })).html;
  } catch (error) {
    result.after(element("p", { class: "notice bad", role: "alert" }, error.message));
  }
}

function resume() {
  const kept = draft.get();
  if ("unpublished" in file.dataset) return;
  if (!kept || kept.text === area.value) return draft.set(null);
  const drawn = [area.value, base.value];
  [area.value, base.value] = [kept.text, kept.base];
  byId("resumed").hidden = false;
  byId("resumed").querySelector("button").addEventListener("click", () => {
    [area.value, base.value] = drawn;
    byId("resumed").hidden = true;
    lagging = false;
    draft.set(null);
    setMode(false);
    look();
  });
}

area.addEventListener("input", () => (showLines(), keep(), lookSoon()));
file.addEventListener("focusin", ({ target }) => target.matches("textarea, .choice input:not([type])") && (lastField = target));
file.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
file.addEventListener("submit", async (event) => {
  if (!lagging) return event.submitter?.name === "remove" ? draft.set(null) : keep();
  event.preventDefault();
  if (await look()) file.requestSubmit(event.submitter);
});
addEventListener("beforeunload", (event) => lagging && event.preventDefault());
byId("as-form").addEventListener("click", async () => (await look()) && setMode(true));
byId("as-text").addEventListener("click", async () => (await look()) && (setMode(false), look()));
byId("attach").querySelector("input").addEventListener("change", attach);
view.addEventListener("submit", tryAnswer);
view.addEventListener("click", ({ target }) => "redraw" in target.dataset && ((seed += 1), look()));

resume();
showLines();
if ((await look()) && document.activeElement !== area && readForm?.questions.length && readForm.questions.every(hasFields)) setMode(true);
