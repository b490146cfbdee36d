// Reviewing without the mouse. A letter acts only while nothing is being typed.
import { changedFields } from "../typed.js";

const form = document.getElementById("ruling");
const follow = (link) => link?.click();

// A refused form is drawn with what was typed, which therefore does not count as changed.
document.querySelector("main").addEventListener("click", (event) => {
  const leaving = event.target.closest("a[href]:not([download])") && !event.ctrlKey && !event.metaKey;
  const unsaved = "refused" in form.dataset || changedFields().length;
  if (leaving && unsaved && !confirm("Leave without saving your decision?")) event.preventDefault();
});

// After a refusal, carry on typing where the fault is.
form.querySelector("[aria-invalid=true]")?.focus();

const chosen = document.querySelector(".attempts [aria-current]")?.parentElement;
const actions = {
  j: () => follow(document.querySelector("[aria-keyshortcuts=j]")),
  k: () => follow(document.querySelector("[aria-keyshortcuts=k]")),
  "[": () => follow(chosen?.previousElementSibling?.firstElementChild),
  "]": () => follow(chosen?.nextElementSibling?.firstElementChild),
  o: () => {
    form.elements.points.focus();
    form.elements.points.select();
  },
  c: () => form.elements.comment.focus(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && command) {
    const target = event.target.form ?? form;
    target.requestSubmit(target.elements.next ?? target.querySelector("button"));
  } else if (event.key === "Escape" && typing) {
    event.target.blur();
  } else if (!typing && (!command || event.getModifierState("AltGraph")) && actions[event.key]) {
    actions[event.key]();
  } else {
    return;
  }
  event.preventDefault();
});
