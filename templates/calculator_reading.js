// Reads what was typed or chosen for one input. A reading is { value }, with null for a blank, or else { fault }.

const PLAIN_NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)$/; // with a decimal point or a decimal comma
const AMBIGUOUS_COMMA = /^[+-]?[1-9]\d{0,2},\d{3}$/; // 1,050 is about one in some countries, and a thousand in others

function allowedRange(input) {
  if (input.min === null) return `up to ${input.max}`;
  if (input.max === null) return `${input.min} or more`;
  return `${input.min} to ${input.max}`;
}

function isPlausible(input, value) {
  const tooLow = input.min !== null && value < input.min;
  const tooHigh = input.max !== null && value > input.max;
  return !tooLow && !tooHigh;
}

const familiarRanges = new Map(familiar);

// An open end of a range is null, and so is a blank.
function isFarOutside(input, value) {
  if (value === null) return false;
  const [low, high] = familiarRanges.get(input.name) ?? [null, null];
  return (low !== null && value < low) || (high !== null && value > high);
}

// A file of version 1 does not say how far its development went, so there a far value is only remarked on.
function isTooFarToScore(input, value) {
  return Boolean(input.reach) && isFarOutside(input, value);
}

function readNumber(input, text) {
  if (AMBIGUOUS_COMMA.test(text)) {
    return { fault: "Write a point for decimals, and no separator for thousands." };
  }
  if (!PLAIN_NUMBER.test(text)) {
    return { fault: "Write a plain number." };
  }
  const value = Number(text.replace(",", "."));
  if (input.type === "integer" && !Number.isInteger(value)) {
    return { fault: "Write a whole number." };
  }
  if (!isPlausible(input, value)) {
    return { fault: `Implausible: it must be ${allowedRange(input)}.` };
  }
  if (input.transform && !Number.isFinite(transformed(input, value))) {
    return { fault: "Too low for the model's logarithm." };
  }
  if (isTooFarToScore(input, value)) {
    return { fault: "Far outside the values that the model saw. Check the number and its unit." };
  }
  return { value };
}

// A list of choices gives the position of the one chosen, so "No" and "Yes" are read as the numbers 0 and 1.
function read(input, text) {
  if (text === "") return { value: null };
  if (input.type === "category") return { value: input.levels[Number(text)] };
  return readNumber(input, text);
}
