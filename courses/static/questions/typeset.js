// Shows a formula as the server reads it, while it is typed.
const timers = new WeakMap();

export function typeset(input) {
  if (!input.dataset.typeset) return;
  clearTimeout(timers.get(input));
  timers.set(input, setTimeout(() => show(input), 350));
}

async function show(input) {
  const text = input.value;
  const reply = text.trim() && (await fetch(`${input.dataset.typeset}&text=${encodeURIComponent(text)}`).catch(() => null));
  const html = reply?.ok ? await reply.text() : "";
  if (input.value === text) input.closest(".sheet").querySelector(".typeset").innerHTML = html;
}

document.addEventListener("input", (event) => typeset(event.target));
