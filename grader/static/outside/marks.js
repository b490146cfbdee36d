// Typing down a column of marks: Enter moves on, and leaving with unsaved marks asks first.
const form = document.querySelector("#marks");
if (form) {
  const stops = [...form.querySelectorAll("input[type=text], button")];
  let unsaved = "unsaved" in form.dataset;
  form.querySelector("[aria-invalid=true]")?.focus();
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  form.addEventListener("keydown", (event) => {
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.type !== "text") return;
    event.preventDefault();
    const next = stops[stops.indexOf(event.target) + step];
    next?.focus();
    next?.select?.();
  });
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
