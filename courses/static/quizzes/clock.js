// The time left in an attempt. The server decides; this only shows what it last said.
import { api } from "../api.js";

const ASK_MS = 30_000;
const SHOWN_FROM_S = 3 * 3600;

/** Count down in `face`. Calls `ending` through the last seconds, and `over` once time is up. */
export function countDown(face, { ending, over }) {
  let ends, asking = false, askAt = 0;
  const set = (seconds) => {
    // The wall clock, since a sleeping phone stops the other. Asking again mends a reset clock.
    ends = seconds === null ? Infinity : Date.now() + 1000 * seconds;
    askAt = Date.now() + ASK_MS * (0.5 + Math.random());
  };
  async function ask() {
    asking = true;
    const said = await api("GET", face.dataset.clock).catch(() => null);
    if (said?.over) return over();
    if (said) set(said.seconds_left);
    if (!said) askAt = Date.now() + 3000;
    asking = false;
  }
  function tick() {
    const left = Math.max(0, Math.ceil((ends - Date.now()) / 1000));
    const [hours, minutes, seconds] = [left / 3600, (left / 60) % 60, left % 60].map(Math.floor);
    const two = (number) => String(number).padStart(2, "0");
    face.hidden = left > SHOWN_FROM_S && !face.dataset.timed;
    face.classList.toggle("warning", left <= 300);
    face.textContent = left ? `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)} left` : "Time is up";
    if (left <= 10) ending();
    // A hall runs out together, so its saves go first and its questions are spread out.
    if (!left) askAt = Math.min(askAt, Date.now() + 1000 + 4000 * Math.random());
    if (!asking && !face.hidden && Date.now() >= askAt) ask();
  }
  set(Number(face.dataset.seconds));
  document.addEventListener("visibilitychange", () => (askAt = 0));
  setInterval(tick, 250);
  tick();
}
