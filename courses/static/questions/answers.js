// Reading an answer from a question's form, and getting it to the server.
import { drawnFor, element } from "../api.js";
import { typeset } from "./typeset.js";

const cellRows = (form) => [...form.querySelectorAll(".cells tbody tr, .slot")].map((row) => [...row.querySelectorAll("[name=cell]")]);
const ticks = (form) => [...form.querySelectorAll("[name=choices]")];

/** The answer as the API takes it, or null if nothing is filled in. */
export function readAnswer(form) {
  const typed = form.querySelector("[name=text]");
  if (typed) return typed.value.trim() ? { text: typed.value } : null;
  const cells = cellRows(form).map((row) => row.map((input) => input.value));
  if (cells.length) return cells.flat().some((cell) => cell.trim()) ? { cells } : null;
  const choices = ticks(form).filter((input) => input.checked).map((input) => input.value);
  return choices.length ? { choices } : null;
}

export function showAnswer(form, answer) {
  const typed = form.querySelector("[name=text]");
  if (typed && answer) typed.value = answer.text;
  if (typed) typeset(typed);
  cellRows(form).forEach((row, r) => row.forEach((input, c) => (input.value = answer?.cells[r][c] ?? "")));
  for (const input of ticks(form)) input.checked = answer?.choices.includes(input.value) ?? false;
}

/** Say something in a status line. Its tone is also in the words, never in the colour alone. */
export function say(line, base, tone, text) {
  line.className = `${base} ${tone}`;
  if (line.dataset.said === text) return; // or a screen reader would say it again
  line.dataset.said = text;
  line.replaceChildren(...text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part)));
}

/** What has not reached the server outlives a reload here, for its author alone. A browser may forbid it. */
export const unsent = {
  get(key) {
    try { return JSON.parse(sessionStorage.getItem(drawnFor + key)); } catch { return null; }
  },
  set(key, value) {
    try { sessionStorage.setItem(drawnFor + key, JSON.stringify(value)); } catch { /* it stays in the form */ }
  },
};

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Sends one thing at a time, so that an older answer cannot overtake a newer one, and tries again
 * until the server either takes it or refuses it. Only the newest thing's outcome is reported.
 */
export class Outbox {
  #next = null;
  #running = null;

  constructor({ deliver, saved, delayed, refused }) {
    Object.assign(this, { deliver, saved, delayed, refused });
  }

  send(thing) {
    this.#next = thing;
    return (this.#running ??= this.#run());
  }

  async #run() {
    while (this.#next) {
      const thing = this.#next;
      const error = await this.deliver(thing).then(() => null, (error) => error);
      if (this.#next !== thing) continue;
      if (error && (error.status === 0 || error.status === 429 || error.status >= 500)) {
        this.delayed(error);
        await pause(1500 + 1500 * Math.random());
      } else {
        this.#next = null;
        await (error ? this.refused(error, thing) : this.saved(thing));
      }
    }
    this.#running = null;
  }
}
