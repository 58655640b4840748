"use strict";
// The rows, and the few ways to put them on the page. Everywhere, `row` is a place in these arrays.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { classes, spelling } = data;
const labelled = data.labels.some(Boolean);
const everyRow = data.keys.map((_, row) => row);
let { advice } = data.round ?? data; // A served page gets new advice with each round.
let tickets = new Map((data.round ?? data).tickets); // of the rows in the random sample

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const nameOf = (row) => data.identifiers?.[row] || `Row ${data.positions[row]}`;

// The sample measures the labels and the model, so neither may sway its reviewer.
const isBlind = (row) => !labelled || tickets.has(row);
const labelOf = (row) => (isBlind(row) ? "" : data.labels[row]);
const votesOf = (row) => (isBlind(row) ? [] : (data.votes?.rows[row] ?? []));
const columnsOf = (row) => data.columns.filter(({ telling }) => !(telling && isBlind(row)));
const adviceOn = (row, part) => (isBlind(row) ? undefined : advice?.[part]?.[row]);
const verdictOf = (row) => (isBlind(row) ? "random sample" : advice?.names[advice.verdicts[row]]);
const suggestionOf = (row) => adviceOn(row, "suggested") ?? "";

// A quantity is shown as the file spells it.
function spelt(label, row) {
  if (classes || !label) return label;
  return (label === labelOf(row) && data.cells[row]) || label.replace(".", spelling.mark);
}

// Strings become text nodes, so users' text cannot become markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Users' text runs in its own direction, and does not reorder what stands around it.
const isolated = (text, className = "") => element("bdi", className, text);
const strong = (text) => element("b", "", isolated(text));

function pictureOf(row) {
  const src = data.pictures && decisions.pictureAddress(row);
  return src ? Object.assign(new Image(), { src, alt: nameOf(row) }) : null;
}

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
