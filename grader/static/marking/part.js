// An assignment's written answer. Until it is handed in, this browser keeps what was typed.
import { drawnFor } from "../api.js";
import { showProse, smaller } from "../writing/writing.js";

const form = document.getElementById("hand-in");
const PLACE = `written:${drawnFor}:${location.pathname}`;

function keepDraft(area) {
  const note = () => (document.getElementById("kept").textContent = area.value.trim() === area.defaultValue.trim() ? "" : "Not handed in yet. The text is kept in this browser.");
  const draft = JSON.parse(localStorage.getItem(PLACE));
  // A draft from before the latest hand-in must not cover it.
  if (draft?.after === form.dataset.after) area.value = draft.text;
  else localStorage.removeItem(PLACE);
  area.addEventListener("input", () => {
    localStorage.setItem(PLACE, JSON.stringify({ after: form.dataset.after, text: area.value }));
    note();
  });
  showProse(area);
  note();
}

form?.elements.files?.addEventListener("change", async ({ target }) => {
  const button = form.querySelector("button.primary");
  const chosen = new DataTransfer();
  button.disabled = true;
  for (const file of [...target.files]) chosen.items.add(await smaller(file));
  target.files = chosen.files;
  const bytes = [...chosen.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(bytes > 30 * 2 ** 20 ? "Send at most 30 MB at a time. Hand some in, then add the rest." : "");
  button.disabled = false;
});
try {
  if (form) keepDraft(form.elements.text);
} catch { /* the browser forbids storage */ }
