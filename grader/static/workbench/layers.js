// Weights that name no activations: the student says which follows each layer.
import { element } from "../api.js";

const LABELS = { linear: "none (linear)", step: "step (sum ≥ 0)", strict_step: "strict step (sum > 0)" };
const NUMBERS = { leaky_relu: ["slope", "0.01"], clip: ["low, high", "0, 6"] };
const parts = (activation) => activation.match(/^\s*(\w*)\s*(?:\((.*)\))?/).slice(1);

export class Layers {
  #shape = null; // of the layers on show
  #rows = [];

  constructor(onChange) {
    this.root = document.getElementById("layers");
    this.root.addEventListener("change", () => {
      this.root.classList.remove("unanswered");
      for (const row of this.#rows) row.sync();
      this.stated = this.#rows.every((row) => row.value()) ? this.#rows.map((row) => row.value()).join(", ") : "";
      onChange();
    });
    this.reset();
  }

  /** For another answer, of which `stated` is what its author has said before. */
  reset(stated = "") {
    [this.stated, this.#shape, this.#rows, this.root.hidden] = [stated, null, [], true];
  }

  get isUnanswered() {
    return this.#rows.some((row) => !row.value());
  }

  /**
   * Show an answer's layers; none if there is nothing to ask. With `insists`, nothing is chosen
   * beforehand. Returns whether what was stated is void, because the layers are others.
   */
  show(layers, insists) {
    const shape = layers.map((layer) => layer.choices.join()).join(";");
    const said = this.stated.match(/[^,(]+(\([^)]*\))?/g) ?? [];
    const isVoid = said.length > 0 && said.length !== layers.length;
    if (isVoid) this.reset();
    if (shape !== this.#shape) {
      this.#shape = shape;
      this.#rows = layers.map((layer, at) => this.#row(layer, (!isVoid && said[at]) || (insists && layer.choices.length > 1 ? "" : layer.activation)));
      this.root.querySelector("ol").replaceChildren(...this.#rows.map((row) => row.item));
    }
    layers.forEach((layer, at) => (this.#rows[at].size.textContent = `${layer.name} · ${layer.kind}, ${layer.reads} → ${layer.size}`));
    this.root.hidden = !layers.length;
    return isVoid;
  }

  ask() {
    this.root.classList.add("unanswered");
    this.root.scrollIntoView({ block: "center" });
    this.#rows.find((row) => !row.value())?.select.focus();
  }

  #row(layer, chosen) {
    const options = layer.choices.map((each) => element("option", { value: parts(each)[0] }, LABELS[each] ?? parts(each)[0]));
    const select = element("select", {}, ...(chosen ? [] : [element("option", { value: "" }, "Choose…")]), ...options);
    const [size, title] = [element("span"), element("span")];
    const numbers = element("input", { autocomplete: "off", value: parts(chosen)[1] ?? "" });
    const more = element("label", {}, title, numbers);
    select.value = parts(chosen)[0];
    let name = select.value;
    const sync = () => {
      const [label, usual] = NUMBERS[select.value] ?? [];
      if (name !== select.value || !numbers.value.trim()) numbers.value = usual ?? "";
      [name, more.hidden, title.textContent] = [select.value, !label || !layer.assumed, label];
    };
    sync();
    const value = () => (layer.assumed ? select.value && select.value + (more.hidden ? "" : `(${numbers.value})`) : layer.activation);
    return { item: element("li", {}, element("label", {}, size, select), more), select, size, sync, value };
  }
}
