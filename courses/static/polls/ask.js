// The dialog in which a presenter types a question.

function question(form) {
  const { type, text, choices, key, tolerance } = Object.fromEntries(new FormData(form));
  const right = key.trim();
  if (type === "number") return { type, text, tolerance: tolerance.trim() || "0", ...(right && { answer: right }) };
  if (type === "text") return { type, text, answers: right ? [right] : [] };
  const lines = choices.split("\n").map((line) => line.trim()).filter(Boolean);
  const marked = [...right.toUpperCase().replace(/[\s,;]/g, "")].map((letter) => letter.charCodeAt(0) - 65);
  if (marked.some((at) => !lines[at])) throw new Error("Give the right answer as the letters of its choices, such as B.");
  return { type, text, choices: lines.map((line, at) => ({ text: line, correct: marked.includes(at) })) };
}

/** Returns the function that opens the dialog. What is typed stays until `send` has taken it. */
export function askDialog(dialog, timers, send) {
  const form = dialog.querySelector("form");
  const fault = form.querySelector("[role=alert]");
  const submit = form.querySelector(".primary");
  const adapt = () => {
    for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.includes(form.elements.type.value);
  };
  form.elements.seconds.append(...timers.map((seconds) => new Option(seconds ? `${seconds} seconds` : "No timer", seconds ?? "")));
  form.addEventListener("change", adapt);
  form.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = fault.hidden = true;
    try {
      await send(question(form), Number(form.elements.seconds.value) || null);
      form.reset();
      form.querySelector("details").open = false;
      dialog.close();
    } catch (error) {
      Object.assign(fault, { textContent: error.message, hidden: false });
    }
    submit.disabled = false;
  });
  return (seconds) => {
    form.elements.seconds.value = seconds ?? "";
    adapt();
    dialog.showModal();
  };
}
