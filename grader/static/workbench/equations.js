// Writing the form's rows as equations. Numbers stay text: only the engine ever computes.

export const COMPARISONS = { step: ">=", strict_step: ">" };
// The numbers that follow an activation's sum, each with the value that the form starts it at.
export const PARAMETERS = { leaky_relu: { slope: "0.01" }, clip: { low: "0", high: "1" } };

const isPlain = (number) => /^-?(\d+\.?\d*|\.\d+)(\/\d+)?$/.test(number);

function term(weight, source) {
  if (!isPlain(weight)) return `+ (${weight})${source && "*"}${source}`;
  const size = weight.replace("-", "");
  const product = !source ? size : size === "1" ? source : `${size}*${source}`;
  return `${weight.startsWith("-") ? "-" : "+"} ${product}`;
}

function equation(unit) {
  const comparison = COMPARISONS[unit.activation];
  const parts = [...Object.entries(unit.weights), ...(comparison ? [] : [["", unit.bias]])];
  const terms = parts.filter(([, weight]) => weight && weight !== "0").map(([source, weight]) => term(weight, source));
  const sum = terms.join(" ").replace(/^\+ /, "").replace(/^- /, "-") || "0";
  const vetoes = unit.vetoes.map((source) => ` and not ${source}`).join("");
  if (comparison) return `${unit.name} = ${sum} ${comparison} ${unit.threshold || "0"}${vetoes}`;
  const parameters = Object.values(PARAMETERS[unit.activation] ?? {}).map((start, place) => unit.parameters[place] || start);
  return `${unit.name} = ${unit.activation}(${[sum, ...parameters].join(", ")})${vetoes}`;
}

/** The units as text. Comments in `before` stay: whole lines on top, the others beside their unit. */
export function write(units, before) {
  const lines = before.split("\n");
  const beside = new Map(lines.flatMap((line) => {
    const found = line.match(/^\s*(\w+)\s*=[^#]*(#.*)$/);
    return found ? [[found[1], `  ${found[2]}`]] : [];
  }));
  const written = units.map((unit) => equation(unit) + (beside.get(unit.name) ?? ""));
  return [...lines.filter((line) => /^\s*#/.test(line)), ...written, ""].join("\n");
}

export function negated(number) {
  if (!number || number === "0") return number;
  if (!isPlain(number)) return `-(${number})`;
  return number.startsWith("-") ? number.slice(1) : `-${number}`;
}
