// Builds the calculator's form, and shows the risk whenever an input changes.

const NO_AND_YES = ["No", "Yes"];
const VALUE_DIGITS = 6;
const HINT_DIGITS = 3;
const CONTRIBUTION_DECIMALS = 3;
const SMALLEST_SIGNED_CONTRIBUTION = 0.0005; // anything smaller is shown as 0.000
// A risk outside these would be rounded to 0.0% or 100.0%, as though it were certain.
const LOWEST_SHOWN_RISK = 0.0005;
const HIGHEST_SHOWN_RISK = 0.9995;

const form = document.getElementById("inputs");
const riskOutput = document.getElementById("risk");
const caveatOutput = document.getElementById("caveat");
const contributionRows = document.getElementById("contributions");

function isNumeric(input) {
  return input.type === "number" || input.type === "integer";
}

function addControl(parent, input, id) {
  const blank = input.fill === null ? "Needed" : "Not known";
  if (isNumeric(input)) {
    return addElement(parent, "input", { id, placeholder: blank });
  }
  const select = addElement(parent, "select", { id });
  select.add(new Option(blank, ""));
  const choices = input.type === "binary" ? NO_AND_YES : input.levels;
  choices.forEach((choice, position) => select.add(new Option(choice, position)));
  return select;
}

function addField(input, position) {
  const id = `input-${position}`;
  const box = addElement(form, "div");
  const title = input.unit ? `${input.label} (${input.unit})` : input.label;
  const label = addElement(box, "label", { htmlFor: id, textContent: title });
  if (isNumeric(input) && input.usual) {
    const [low, high] = input.usual.map((value) => Number(value.toPrecision(HINT_DIGITS)));
    addElement(label, "small", { textContent: `Mostly ${low} to ${high}` });
  }
  const faultOutput = addElement(label, "small", { className: "fault" });
  const control = addControl(box, input, id);
  control.dataset.name = input.name;
  return { input, control, faultOutput };
}

// Also shows any fault beside the field.
function readField({ input, control, faultOutput }) {
  const reading = read(input, control.value.trim());
  faultOutput.textContent = reading.fault ?? "";
  control.setAttribute("aria-invalid", Boolean(reading.fault));
  return { input, ...reading };
}

function isUnknown(reading) {
  return reading.value === null;
}

function preventsRisk(reading) {
  return Boolean(reading.fault) || (isUnknown(reading) && reading.input.fill === null);
}

function isUnusual(reading) {
  if (isUnknown(reading) || !reading.input.usual) return false;
  const [low, high] = reading.input.usual;
  return reading.value < low || reading.value > high;
}

function labelsOf(readings) {
  return readings.map((reading) => reading.input.label).join(", ");
}

function riskText(risk) {
  if (risk < LOWEST_SHOWN_RISK) return "under 0.1%";
  if (risk >= HIGHEST_SHOWN_RISK) return "over 99.9%";
  return `${(100 * risk).toFixed(1)}%`;
}

function hasOwnTermWhenBlank(input) {
  const factors = terms.flatMap((term) => term.factors);
  return factors.some((factor) => factor.input === input.name && factor.kind === "missing");
}

// The readings whose value only a handful of people had in development.
function thinlySupported(readings, patient) {
  const applies = (factor) => factorValue(factor, patient, new Map()) !== 0;
  const rareTerms = terms.filter((term) => term.is_rare && term.factors.every(applies));
  const names = rareTerms.flatMap((term) => term.factors).map((factor) => factor.input);
  return readings.filter(({ input, value }) => {
    const isReference = value === (input.type === "category" ? input.levels[0] : 0);
    return names.includes(input.name) || (input.has_rare_reference && isReference);
  });
}

function isUndefinedOnceFilled(reading, patient) {
  if (!isUnknown(reading)) return false;
  return draws(patient).some((draw) => derivedOnceFilled(reading.input, patient, draw) === UNDEFINED);
}

function caveatText(readings, derived, patient) {
  const all = [...readings, ...derived];
  const unknown = readings.filter(isUnknown);
  const far = all.filter(({ input, value }) => isFarOutside(input, value));
  const unusual = all.filter((reading) => isUnusual(reading) && !far.includes(reading));
  const counted = all.filter((reading) => isUnknown(reading) && hasOwnTermWhenBlank(reading.input));
  const thin = thinlySupported(all, patient);
  const takenAsTypical = derived.filter((reading) => isUndefinedOnceFilled(reading, patient));
  const sentences = [];
  if (unknown.length > 0) {
    sentences.push(`${unknown.length} of ${readings.length} inputs are not known.`);
  }
  if (counted.length > 0) {
    sentences.push(`Being blank itself changes the risk for ${labelsOf(counted)}, so enter a value if there is one.`);
  }
  if (takenAsTypical.length > 0) {
    sentences.push(`Undefined once blanks are filled, and so taken as typical: ${labelsOf(takenAsTypical)}.`);
  }
  if (thin.length > 0) {
    sentences.push(`The model's estimate rests on a handful of people for: ${labelsOf(thin)}.`);
  }
  if (far.length > 0) {
    sentences.push(`Far outside the values that the model saw: ${labelsOf(far)}. Check the numbers and their units.`);
  }
  if (unusual.length > 0) {
    sentences.push(`Beyond the values that the model mostly saw: ${labelsOf(unusual)}.`);
  }
  return sentences.join(" ");
}

function blankText(input) {
  let filling = model.fill_model ? "predicted from the other inputs" : `taken as ${valueText(input, input.fill)}`;
  if (derivedInputs.includes(input)) filling = "worked out once its inputs are filled";
  if (hasOwnTermWhenBlank(input)) return `not known; ${filling}, plus the model's own term for a blank`;
  return `not known; ${filling}`;
}

function valueText(input, value) {
  if (value === null) return blankText(input);
  if (input.type === "binary") return NO_AND_YES[value];
  if (input.type === "category") return value;
  return String(Number(value.toPrecision(VALUE_DIGITS)));
}

function contributionText(amount) {
  const size = Math.abs(amount).toFixed(CONTRIBUTION_DECIMALS);
  if (amount > SMALLEST_SIGNED_CONTRIBUTION) return `+${size}`;
  if (amount < -SMALLEST_SIGNED_CONTRIBUTION) return `−${size}`;
  return size;
}

function showNoRisk(reason) {
  delete riskOutput.dataset.risk;
  riskOutput.textContent = reason;
  caveatOutput.textContent = "";
  contributionRows.replaceChildren();
}

function showRisk(readings) {
  const patient = new Map(readings.map((reading) => [reading.input.name, reading.value]));
  const derived = derivedInputs.map((input) => ({ input, value: derivedValue(input, (name) => patient.get(name)) }));
  const undefinedOnes = derived.filter((reading) => reading.value === UNDEFINED);
  if (undefinedOnes.length > 0) {
    showNoRisk(`No risk: ${labelsOf(undefinedOnes)} cannot be worked out from these values.`);
    return;
  }
  const farOnes = derived.filter(({ input, value }) => isTooFarToScore(input, value));
  if (farOnes.length > 0) {
    showNoRisk(`No risk: far outside the values that the model saw: ${labelsOf(farOnes)}. Check the units.`);
    return;
  }
  derived.forEach(({ input, value }) => patient.set(input.name, value));
  const risk = predictedRisk(patient);
  if (Number.isNaN(risk)) {
    showNoRisk("No risk: some value is too extreme for the model.");
    return;
  }
  riskOutput.dataset.risk = risk;
  riskOutput.textContent = `Predicted risk: ${riskText(risk)}`;
  caveatOutput.textContent = caveatText(readings, derived, patient);
  contributionRows.replaceChildren();
  for (const { members, amount } of contributions(patient)) {
    const row = addElement(contributionRows, "tr");
    const values = members.map((input) => valueText(input, patient.get(input.name)));
    addElement(row, "td", { textContent: members.map((input) => input.label).join("; ") });
    addElement(row, "td", { textContent: values.join("; ") });
    addElement(row, "td", { textContent: contributionText(amount) });
  }
  for (const { input } of readings.filter((reading) => isUnknown(reading) && !hasContribution(reading.input))) {
    const row = addElement(contributionRows, "tr");
    addElement(row, "td", { textContent: input.label });
    addElement(row, "td", { textContent: blankText(input) });
    addElement(row, "td", { textContent: "through a formula" });
  }
}

function update() {
  const readings = fields.map(readField);
  const unusable = readings.filter(preventsRisk);
  if (unusable.length > 0) {
    showNoRisk(`No risk yet: check ${labelsOf(unusable)}.`);
  } else if (readings.length > 0 && readings.every(isUnknown)) {
    showNoRisk("Enter what is known.");
  } else {
    showRisk(readings);
  }
}

function clear() {
  form.reset();
  update();
  fields[0]?.control.focus();
}

const fields = rawInputs.map(addField);
form.addEventListener("input", update);
document.getElementById("clear").addEventListener("click", clear);
form.addEventListener("submit", (event) => event.preventDefault());
update();
