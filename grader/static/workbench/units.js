// The form with one row for each unit.
import { element } from "../api.js";
import { COMPARISONS, PARAMETERS, negated } from "./equations.js";

const LABELS = { step: "sum ≥ T", strict_step: "sum > T" };
const nameOf = (source) => source.replace(/\[.*/, "");

export class UnitForm {
  constructor(setup, onChange) {
    Object.assign(this, { setup, onChange, root: document.getElementById("units"), units: null });
  }

  /** Show the units that the engine read, blank outputs for an empty answer, or else `excuse`. */
  show(units, excuse) {
    if (units?.length === 0) units = this.setup.outputs.map((name) => this.blank(name, this.setup.output[0]));
    this.units = units;
    if (units) this.draw();
    else this.root.replaceChildren(element("p", { class: "empty" }, excuse));
  }

  mark(name) {
    this.units?.forEach((unit, index) => this.root.children[index].classList.toggle("faulty", unit.name === name));
  }

  blank(name, activation) {
    return { name, activation, weights: {}, bias: "", threshold: "", vetoes: [], parameters: [] };
  }

  isOutput(unit) {
    const { outputs } = this.setup;
    const named = this.units.some((each) => outputs.includes(each.name));
    return named ? outputs.includes(unit.name) : this.units.slice(-outputs.length).includes(unit);
  }

  sources(unit) {
    const { inputs, kind, delayedOnly } = this.setup;
    const names = this.units.map((each) => each.name);
    const now = delayedOnly ? [] : [...inputs, ...names.slice(0, this.units.indexOf(unit))];
    const before = kind === "sequence" ? [...inputs, ...names].map((name) => `${name}[-1]`) : [];
    return [...new Set([...now, ...before, ...Object.keys(unit.weights), ...unit.vetoes])];
  }

  draw() {
    const focused = this.root.contains(document.activeElement) && document.activeElement.dataset.id;
    const add = element("button", { type: "button", class: "small", "data-id": "add" }, "Add a hidden unit");
    add.addEventListener("click", () => this.add());
    this.root.replaceChildren(...this.units.map((unit, index) => this.row(unit, index)), element("p", {}, add));
    if (focused) this.root.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus();
  }

  row(unit, index) {
    const box = (label, value, keep, attributes = {}) => {
      const plain = { autocapitalize: "off", autocomplete: "off", spellcheck: "false" };
      const input = element("input", { value, placeholder: "0", "data-id": `${index}:${label}`, ...plain, ...attributes });
      input.addEventListener("input", () => {
        keep(input.value.trim());
        this.onChange(this.units);
      });
      return element("label", {}, label, input);
    };
    const name = box("name", unit.name, () => {}, { class: "name", placeholder: "" });
    // Redrawn a moment later, once the focus has reached the field that it was leaving for.
    name.addEventListener("change", (event) => setTimeout(() => this.rename(unit, event.target.value.trim())));

    const allowed = this.isOutput(unit) ? this.setup.output : this.setup.hidden;
    const options = [...new Set([...allowed, unit.activation])].map((each) => element("option", { value: each }, LABELS[each] ?? each));
    const activation = element("select", { "data-id": `${index}:activation` }, ...options);
    activation.value = unit.activation;
    activation.addEventListener("change", () => this.change(() => Object.assign(unit, { activation: activation.value, parameters: [] })));

    const remove = element("button", { type: "button", class: "link remove", "aria-label": `Remove ${unit.name}` }, "Remove");
    remove.addEventListener("click", () => this.remove(unit));

    const weights = this.sources(unit).map((source) => {
      const weight = box(`× ${source}`, unit.weights[source] ?? "", (value) => (unit.weights[source] = value));
      return this.setup.delayedOnly ? element("div", {}, weight, this.veto(unit, source)) : weight;
    });
    const constant = COMPARISONS[unit.activation]
      ? box("threshold T", unit.threshold, (value) => Object.assign(unit, { threshold: value, bias: negated(value) }))
      : box("bias", unit.bias, (value) => Object.assign(unit, { bias: value, threshold: negated(value) }));
    const parameters = Object.entries(PARAMETERS[unit.activation] ?? {}).map(([label, placeholder], place) =>
      box(label, unit.parameters[place] ?? "", (value) => (unit.parameters[place] = value), { placeholder }));
    return element(
      "fieldset",
      { class: "card unit", "aria-label": `Unit ${unit.name}` },
      element("div", { class: "row" }, name, element("label", {}, "activation", activation), this.isOutput(unit) ? "" : remove),
      element("div", { class: "row" }, ...weights, constant, ...parameters),
    );
  }

  veto(unit, source) {
    const tick = element("input", { type: "checkbox", "aria-label": `veto by ${source}` });
    tick.checked = unit.vetoes.includes(source);
    tick.addEventListener("change", () => {
      unit.vetoes = [...unit.vetoes.filter((each) => each !== source), ...(tick.checked ? [source] : [])];
      this.onChange(this.units);
    });
    return element("label", { class: "check" }, tick, "veto");
  }

  change(edit) {
    edit();
    this.draw();
    this.onChange(this.units);
  }

  isTaken(name) {
    return this.setup.inputs.includes(name) || this.units.some((unit) => unit.name === name);
  }

  add() {
    let number = 1;
    while (this.isTaken(`h${number}`)) number += 1;
    const place = this.units.findIndex((unit) => this.isOutput(unit));
    this.change(() => this.units.splice(place, 0, this.blank(`h${number}`, this.setup.hidden[0])));
    this.root.children[place].querySelector(".row + .row input").focus();
  }

  /** Rewrite each mention of the unit `name`; a mention rewritten to nothing is dropped. */
  rewire(name, rewrite) {
    const moved = (source) => (nameOf(source) === name ? rewrite(source) : source);
    for (const unit of this.units) {
      const weights = Object.entries(unit.weights).map(([source, weight]) => [moved(source), weight]);
      unit.weights = Object.fromEntries(weights.filter(([source]) => source));
      unit.vetoes = unit.vetoes.map(moved).filter(Boolean);
    }
  }

  rename(unit, name) {
    this.change(() => {
      if (!/^[A-Za-z_]\w*$/.test(name) || this.isTaken(name)) return;
      this.rewire(unit.name, (source) => source.replace(unit.name, name));
      unit.name = name;
    });
  }

  remove(unit) {
    this.change(() => {
      this.units = this.units.filter((each) => each !== unit);
      this.rewire(unit.name, () => "");
    });
  }
}
