"use strict";
// The rows, and the few ways to put them on the page. Everywhere, `row` is a place in these arrays.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { advice, classes } = data;
const labelled = data.labels.some(Boolean);
const everyRow = data.keys.map((_, row) => row);

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKC").toLowerCase();
const nameOf = (row) => data.identifiers?.[row] || `Row ${data.positions[row]}`;
const verdictOf = (row) => advice?.names[advice.verdicts[row]];
const suggestionOf = (row) => advice?.suggested[row] ?? "";

// Strings become text nodes, so users' text cannot become markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Users' text runs in its own direction, and does not reorder what stands around it.
const isolated = (text, className = "") => element("bdi", className, text);
const pictureOf = (row) => Object.assign(new Image(), { src: data.pictures[row], alt: nameOf(row) });

function verdictTag(row) {
  const tag = element("span", "verdict", verdictOf(row));
  tag.dataset.verdict = verdictOf(row);
  return tag;
}

// Without storage, `remember` says so and the page still works.
function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
