// The input at which the preview shows every unit's sum and output.
import { element } from "../api.js";

const MOST_FIELDS = 24;
// An approximation comes with 17 digits, which a column on a phone has no room for.
// Nor for the exact fraction that a trained network gives.
function brief(number) {
  const [top, bottom] = number.split("/");
  if (!bottom || number.length <= 16) return number.replace(/^(-?\d+\.\d{6})\d+/, "$1…");
  const millionths = Number((BigInt(top) * 10n ** 6n) / BigInt(bottom));
  return `≈\u00a0${millionths / 1e6}`;
}
const listed = (values) => Object.entries(values).map(([name, value]) => `${name}\u00a0=\u00a0${brief(value)}`).join(", ");

export class Probe {
  constructor(setup, onChange) {
    Object.assign(this, { setup, onChange, values: undefined, fields: new Map() });
    const root = document.getElementById("probe");
    if (setup.inputs.length <= MOST_FIELDS) {
      for (const name of setup.inputs) root.append(this.field(name, this.control(name)));
    } else {
      this.row = element("input", { class: "long" });
      root.append(this.field("inputs", this.row));
    }
    root.addEventListener("input", () => this.read());
    document.getElementById("behaviour").addEventListener("click", (event) => this.tap(event));
  }

  get takesBits() {
    return this.setup.values.join() === "0,1";
  }

  control(name) {
    const { kind, values } = this.setup;
    const control = kind === "truth-table"
      ? element("select", {}, ...values.map((value) => element("option", {}, value)))
      : element("input", { autocomplete: "off", autocapitalize: "off", ...(kind === "sequence" && { class: "long", inputmode: this.takesBits ? "numeric" : "text" }) });
    this.fields.set(name, control);
    return control;
  }

  field(name, control) {
    return element("label", {}, element("span", {}, `${name} =`), control);
  }

  read() {
    const { inputs, kind } = this.setup;
    const typed = this.row ? this.row.value.trim().split(/[\s,]+/) : inputs.map((name) => this.fields.get(name).value);
    const tick = this.takesBits ? /[^\s,]/g : /[^\s,]+/g; // bits need nothing between them
    const value = (text = "") => (kind === "sequence" ? text.match(tick) ?? [] : text);
    this.values = Object.fromEntries(inputs.map((name, index) => [name, value(typed[index])]));
    this.onChange();
  }

  fill(values) {
    if (this.row) this.row.value = this.setup.inputs.map((name) => values[name]).join(" ");
    for (const [name, control] of this.fields) control.value = [values[name] ?? ""].flat().join(" ");
  }

  set(values) {
    this.values = values;
    this.fill(values);
    this.onChange();
  }

  /** The part of the picture on which a point is a whole input, if there is one. */
  get plot() {
    const { inputs, kind } = this.setup;
    return inputs.length <= 2 && kind !== "sequence" ? document.querySelector("#behaviour [data-plot]") : null;
  }

  /** A tap on a plane or a curve probes the nearest round input. */
  tap(event) {
    const { plot } = this;
    if (!plot) return;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.ownerSVGElement.getScreenCTM().inverse());
    const [left, top, width, height] = plot.dataset.plot.split(" ").map(Number);
    const [xmin, xmax, ymin, ymax] = plot.dataset.range.split(" ").map(Number);
    const shares = [(at.x - left) / width, 1 - (at.y - top) / height];
    if (shares.some((share) => share < 0 || share > 1)) return;
    const round = (share, low, high) => {
      const digits = Math.min(20, Math.max(0, Math.ceil(-Math.log10((high - low) / 40))));
      return String(Number((low + share * (high - low)).toFixed(digits)));
    };
    const point = [round(shares[0], xmin, xmax), round(shares[1], ymin, ymax)];
    this.set(Object.fromEntries(this.setup.inputs.map((name, index) => [name, point[index]])));
  }

  show(seen) {
    if (!this.values) this.fill(seen.probe);
    document.getElementById("tap-hint").hidden = !this.plot;
    const should = Object.keys(seen.expected).length ? ` The target is ${listed(seen.expected)}.` : "";
    const when = this.setup.kind === "sequence" ? "At the last tick your" : "Your";
    const gives = Object.keys(seen.got).length ? `${when} network gives ${listed(seen.got)}.${should}` : "";
    document.getElementById("probe-result").textContent = seen.probe_error ?? gives;
    const cells = (row) => [element("th", { scope: "row" }, row.unit), element("td", {}, brief(row.sum)), element("td", {}, brief(row.output))];
    const table = document.getElementById("trace");
    table.hidden = !seen.trace.length;
    table.tBodies[0].replaceChildren(...seen.trace.map((row) => element("tr", {}, ...cells(row))));
  }
}
