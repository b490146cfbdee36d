// Sending one form loads the page afresh. What was typed into its other forms is put back.

const PLACE = `typed:${document.querySelector("meta[name=drawn-for]").content}:${location.pathname}`;
const KEPT_MS = 30 * 60 * 1000;
// A form that takes a file cannot be put back whole, and one without a method has its own script.
const FORMS = "main form[method=post]:not([enctype])";

/** What a field holds now, and what it held when the page was drawn. */
function states(field) {
  if (field.matches("[type=checkbox], [type=radio]")) return [field.checked, field.defaultChecked];
  if (field.matches("select")) return [field.value, ([...field.options].find((each) => each.defaultSelected) ?? field.options[0])?.value];
  return [field.value, field.defaultValue];
}

/** The fields of the page's forms that have been changed since it was drawn. */
export function changedFields() {
  const fields = [...document.querySelectorAll(FORMS)].flatMap((form) => [...form.elements]);
  return fields.filter((field) => field.id && field.matches("input:not([type=password], [type=hidden]), textarea, select") && !Object.is(...states(field)));
}

function putBack() {
  const kept = JSON.parse(sessionStorage.getItem(PLACE));
  sessionStorage.removeItem(PLACE);
  if (!kept || Date.now() - kept.at > KEPT_MS) return;
  for (const [id, typed, drawn] of kept.fields) {
    const field = document.getElementById(id);
    if (!field || states(field)[1] !== drawn) continue; // someone has saved something else since
    field[typeof typed === "boolean" ? "checked" : "value"] = typed;
    field.closest("details")?.setAttribute("open", "");
  }
}

function keep({ target, defaultPrevented }) {
  if (defaultPrevented || !target.closest("main")) return;
  const fields = changedFields().filter((field) => field.form !== target).map((field) => [field.id, ...states(field)]);
  if (fields.length) sessionStorage.setItem(PLACE, JSON.stringify({ at: Date.now(), fields }));
}

try {
  putBack();
  addEventListener("submit", keep);
} catch { /* the browser forbids storage */ }
