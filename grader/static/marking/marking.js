// Marking by keyboard, with a running sum.
import { api, element } from "../api.js";
import { changedFields } from "../typed.js";

const form = document.getElementById("mark");
const adding = document.getElementById("adding");
const boxes = () => [...form.querySelectorAll("[name=items]")];

function show() {
  boxes().forEach((box, at) => (box.nextElementSibling.textContent = at < 10 ? (at + 1) % 10 : ""));
  const given = boxes().filter((box) => box.checked).map((box) => box.dataset.points);
  const sum = [form.dataset.start, form.elements.adjustment.value, ...given].reduce((sum, each) => sum + Number(each), 0);
  document.getElementById("sum").value = Math.round(100 * Math.min(Math.max(sum, 0), form.dataset.most)) / 100;
}

async function addItem() {
  const [text, points] = adding.querySelectorAll("input");
  const alert = adding.querySelector("[role=alert]");
  try {
    const item = await api("POST", form.dataset.rubric, { text: text.value, points: points.value });
    if (!document.getElementById(`item-${item.id}`)) {
      const box = element("input", { type: "checkbox", id: `item-${item.id}`, name: "items", value: item.id, "data-points": item.points });
      const worth = element("span", { class: "worth" }, `${item.points < 0 ? "−" : "+"}${Math.abs(item.points)}`);
      document.getElementById("items").append(element("label", { class: "item" }, box, element("kbd"), worth, element("span", { class: "says" }, item.text)));
    }
    Object.assign(document.getElementById(`item-${item.id}`), { checked: true }).focus();
    text.value = points.value = alert.textContent = "";
    adding.open = false;
    show();
  } catch (error) {
    alert.textContent = error.message;
  }
}

const press = (id) => () => document.getElementById(id)?.click();
const KEYS = { Enter: press("onward"), s: press("skip"), b: press("back"), c: () => form.elements.comment.focus(), a: () => form.elements.adjustment.focus() };

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const held = event.ctrlKey || event.metaKey;
  let act;
  if (key === "Enter" && target.matches("#adding input")) act = addItem;
  else if (key === "Enter" && held) act = KEYS.Enter;
  else if (key === "Escape") act = () => target.blur();
  else if (held || event.altKey || target.matches("textarea, input:not([type=checkbox])")) return;
  else if (key === "Enter" && target.matches("a, button, summary")) return;
  else act = /^\d$/.test(key) ? () => boxes()[(Number(key) + 9) % 10]?.click() : KEYS[key];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat) act(); // or a key held down would give a pile of answers nothing
});

let saving = false;
form.addEventListener("submit", (event) => (saving = event.submitter?.name !== "skip"));
addEventListener("beforeunload", (event) => !saving && changedFields().length && event.preventDefault());
form.addEventListener("input", show);
adding.querySelector("button").addEventListener("click", addItem);
adding.hidden = false;
show();
