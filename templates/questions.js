"use strict";
const fields = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("questions");
const controlOf = (index) => document.getElementById(`field-${index}`);
let unsaved = false;

fields.forEach((field, index) => {
  if (controlOf(index)) controlOf(index).value = Array.isArray(field.value) ? field.value.join("\n") : field.value;
});

function valueOf(field, index) {
  const text = controlOf(index)?.value;
  if (text === undefined) return field.value;
  return Array.isArray(field.value) ? text.split(/[\n,;]/).map((item) => item.trim()).filter(Boolean) : text;
}

// A JSON string is a YAML string, once the characters that YAML forbids or folds are escaped too.
function quoted(value) {
  const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g, escaped);
}

function answersFile() {
  const key = (name) => (/^\w+$/.test(name) ? name : quoted(name));
  const lines = [];
  let previous = [];
  fields.forEach((field, index) => {
    const shared = field.path.findIndex((name, depth) => name !== previous[depth]);
    field.path.forEach((name, depth) => {
      const value = depth === field.path.length - 1 ? ` ${quoted(valueOf(field, index))}` : "";
      if (depth >= shared) lines.push(`${"  ".repeat(depth)}${key(name)}:${value}`);
    });
    previous = field.path;
  });
  return `${lines.join("\n")}\n`;
}

form.addEventListener("input", () => (unsaved = true));
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const href = URL.createObjectURL(new Blob([answersFile()], { type: "text/yaml" }));
  Object.assign(document.createElement("a"), { href, download: "answers.yaml" }).click();
  unsaved = false;
});
