"use strict";
// Interprets model.json. This is the only copy of the Python scorer's arithmetic, and a test holds the two together.
const model = JSON.parse(document.getElementById("data").textContent);
const terms = model.terms.filter((term) => term.coefficient !== 0);
const inputs = model.inputs.filter((input) => terms.some((term) => term.factors.some((f) => f.input === input.name)));
const byName = new Map(inputs.map((input) => [input.name, input]));
const transforms = { log: Math.log, log1p: Math.log1p };
const isNumeric = (input) => input.type === "number" || input.type === "integer";

function spline(x, knots, index) {
  const cube = (knot) => Math.max(x - knot, 0) ** 3;
  const [knot, penultimate, last] = [knots[index], knots.at(-2), knots.at(-1)];
  const tail = (cube(last) * (penultimate - knot) - cube(penultimate) * (last - knot)) / (last - penultimate);
  return (cube(knot) + tail) / (last - knots[0]) ** 2;
}

function factorValue(factor, given) {
  const input = byName.get(factor.input);
  if (factor.kind === "missing") return Number(given === null);
  const value = given ?? input.fill;
  if (factor.kind === "level") return Number(value === factor.level);
  const x = input.transform ? transforms[input.transform](value) : value;
  return factor.kind === "spline" ? spline(x, input.knots, factor.index) : x;
}

function termValue(term, patient) {
  return term.factors.reduce((product, factor) => product * factorValue(factor, patient.get(factor.input)), term.coefficient);
}

// An interaction is shared equally between its predictors, so that the contributions add up.
function contributions(patient) {
  const typical = new Map(inputs.map((input) => [input.name, input.fill ?? input.levels[0] ?? Number(input.transform === "log")]));
  const sums = new Map(inputs.map((input) => [input, 0]));
  for (const term of terms) {
    const share = (termValue(term, patient) - termValue(term, typical)) / term.factors.length;
    for (const factor of term.factors) sums.set(byName.get(factor.input), sums.get(byName.get(factor.input)) + share);
  }
  return [...sums].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
}

function allowedRange(input) {
  if (input.min === null) return input.max === null ? "" : `up to ${input.max}`;
  return input.max === null ? `${input.min} or more` : `${input.min} to ${input.max}`;
}

function read(input, text) {
  if (text === "") return { value: null, needed: input.fill === null };
  if (input.type === "category") return { value: input.levels[Number(text)] };
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return { fault: "Write a point for decimals, and no separator for thousands." };
  if (!/^[+-]?(\d+([.,]\d*)?|[.,]\d+)$/.test(text)) return { fault: "Write a plain number." };
  const value = Number(text.replace(",", "."));
  if (input.type === "integer" && !Number.isInteger(value)) return { fault: "Write a whole number." };
  if (value < (input.min ?? -Infinity) || value > (input.max ?? Infinity)) return { fault: `Implausible: it must be ${allowedRange(input)}.` };
  if (input.transform && !Number.isFinite(transforms[input.transform](value))) return { fault: "Too low for the model's logarithm." };
  return { value };
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const form = document.getElementById("inputs");
const controls = inputs.map((input, index) => {
  const [box, id, blank] = [element("div", form), `input-${index}`, input.fill === null ? "Needed" : "Not known"];
  const label = element("label", box, { htmlFor: id, textContent: input.label + (input.unit ? ` (${input.unit})` : "") });
  const fault = element("small", label, { className: "fault" });
  const control = isNumeric(input) ? element("input", box, { id, placeholder: blank }) : element("select", box, { id });
  if (!isNumeric(input)) {
    control.add(new Option(blank, ""));
    (input.type === "binary" ? ["No", "Yes"] : input.levels).forEach((level, code) => control.add(new Option(level, code)));
  }
  control.dataset.name = input.name;
  return { input, control, fault };
});

function shown(input, value) {
  const used = value ?? input.fill;
  const text = input.type === "binary" ? ["No", "Yes"][used] : isNumeric(input) ? String(Number(used.toPrecision(6))) : used;
  return value === null ? `not known; ${text} stands in` : text;
}

function update() {
  const [output, caveat, rows] = ["risk", "caveat", "contributions"].map((id) => document.getElementById(id));
  const readings = controls.map(({ input, control, fault }) => {
    const reading = read(input, control.value.trim());
    fault.textContent = reading.fault ?? "";
    control.setAttribute("aria-invalid", Boolean(reading.fault));
    return { input, ...reading };
  });
  rows.replaceChildren();
  caveat.textContent = "";
  delete output.dataset.risk;
  const blocking = readings.filter((reading) => reading.fault || reading.needed).map((reading) => reading.input.label);
  const unknown = readings.filter((reading) => reading.value === null).length;
  if (blocking.length || (unknown && unknown === readings.length)) {
    output.textContent = blocking.length ? `No risk yet: check ${blocking.join(", ")}.` : "Enter what is known.";
    return;
  }
  const patient = new Map(readings.map((reading) => [reading.input.name, reading.value]));
  const risk = 1 / (1 + Math.exp(-terms.reduce((sum, term) => sum + termValue(term, patient), model.intercept)));
  output.dataset.risk = risk;
  output.textContent = `Predicted risk: ${risk < 0.0005 ? "under 0.1" : risk >= 0.9995 ? "over 99.9" : (100 * risk).toFixed(1)}%`;
  const unusual = readings.filter(({ input, value }) => input.usual && value !== null && (value < input.usual[0] || value > input.usual[1]));
  caveat.textContent =
    (unknown ? `${unknown} of ${readings.length} inputs are not known. ` : "") +
    (unusual.length ? `Beyond the values that the model mostly saw: ${unusual.map((reading) => reading.input.label).join(", ")}.` : "");
  for (const [input, amount] of contributions(patient)) {
    const row = element("tr", rows);
    const signed = (amount > 0.0005 ? "+" : amount < -0.0005 ? "−" : "") + Math.abs(amount).toFixed(3);
    for (const textContent of [input.label, shown(input, patient.get(input.name)), signed]) element("td", row, { textContent });
  }
}

form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
update();
