"use strict";
// Users' text reaches the page only through textContent, so it cannot become markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE = 50;
const pictured = Object.keys(data.pictures).length > 0;
const everyRow = data.row.map((_, index) => index);
const place = new Map(data.order.map((index, rank) => [index, rank]));
const members = data.groups.map((group) => new Set(group.rows));
const groupOf = (index) => {
  const group = members.findIndex((rows) => rows.has(index));
  return group < 0 ? members.length : group;
};
const isVerdict = (name) => (index) => data.verdicts[data.verdict[index]] === name;

const filters = {
  ...(place.size && { "most worth checking": (index) => place.has(index) }),
  "mislabelled or check": (index) => data.verdict[index] < 2,
  ...Object.fromEntries(data.verdicts.map((name) => [name, isVerdict(name)])),
  undecided: (index) => !(index in decisions),
  decided: (index) => index in decisions,
  all: () => true,
};
const sorts = {
  ...(place.size && { "worth checking": (index) => place.get(index) ?? place.size }),
  "chance of a wrong label": (index) => -data.wrong[index],
  rarity: (index) => -data.rarity[index],
  verdict: (index) => data.verdict[index],
  class: (index) => data.label[index],
  group: groupOf,
  row: (index) => index,
};

let decisions = {};
let shown = [];
let cursor = 0;
const past = [];

// Storage holds only this person's edits; null withdraws a decision that came with the audit.
function edits() {
  try {
    return JSON.parse(localStorage.getItem(data.key)) ?? {};
  } catch {
    return {};
  }
}

function load() {
  const all = Object.entries({ ...data.checked, ...edits() });
  decisions = Object.fromEntries(all.filter(([, label]) => label !== null));
}

function record(index, label) {
  if (label === null) delete decisions[index];
  else decisions[index] = label;
  try {
    localStorage.setItem(data.key, JSON.stringify({ ...edits(), [index]: label }));
  } catch {
    byId("unsaved").hidden = false;
  }
}

function decide(index, label) {
  past.push([index, decisions[index] ?? null]);
  record(index, label);
}

function undo() {
  if (!past.length) return;
  const [index, label] = past.pop();
  record(index, label);
  if (shown.includes(index)) cursor = shown.indexOf(index);
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function offer(select, names, none) {
  if (none) select.add(new Option(none, ""));
  names.forEach((name, index) => select.add(new Option(name, none ? index : name)));
}

function choose() {
  const [label, group] = [byId("class").value, byId("group").value];
  const [wanted, key] = [filters[byId("verdict").value], sorts[byId("sort").value]];
  shown = everyRow
    .filter((i) => wanted(i) && (!label || data.label[i] === +label) && (!group || members[group].has(i)))
    .map((index) => [key(index), index])
    .sort((a, b) => a[0] - b[0] || data.wrong[b[1]] - data.wrong[a[1]])
    .map(([, index]) => index);
  cursor = 0;
  draw();
}

function drawRow(table, index, position) {
  const verdict = data.verdicts[data.verdict[index]];
  const row = add(table, "tr", "", verdict);
  row.classList.toggle("current", position === cursor);
  row.classList.toggle("decided", index in decisions);
  row.onclick = (event) => event.target.closest("select") || move(position - cursor);
  add(row, "td", data.row[index], "number");
  if (data.identifier) add(row, "td", data.identifiers[index]);
  if (pictured) {
    const cell = add(row, "td", index in data.pictures ? "" : "not embedded");
    if (index in data.pictures) Object.assign(add(cell, "img"), { src: data.pictures[index], alt: "" });
  }
  add(row, "td", verdict.replace("_", " "), "verdict");
  add(row, "td", data.classes[data.label[index]]);
  add(row, "td", data.suggested[index] === data.label[index] ? "" : data.classes[data.suggested[index]]);
  const select = add(add(row, "td"), "select");
  offer(select, data.classes.map((name, key) => (key < 9 ? `${key + 1}: ${name}` : name)), "–");
  select.ariaLabel = `True class of row ${data.row[index]}`;
  select.value = decisions[index] ?? "";
  select.onchange = () => {
    decide(index, select.value === "" ? null : +select.value);
    move(position - cursor);
  };
  add(row, "td", `${(100 * data.wrong[index]).toFixed(0)}%`, "number");
  add(row, "td", data.rarity[index].toFixed(2), "number");
  for (const [, cells, prose] of data.cells) add(row, "td", cells[index], prose ? "prose" : "");
}

function draw() {
  const table = byId("rows");
  const first = cursor - (cursor % PAGE);
  table.replaceChildren();
  const head = add(table, "tr");
  const names = ["Row", data.identifier, pictured ? "Picture" : null];
  names.push("Verdict", "Label", "Suggested", "Your decision", "Wrong", "Rarity");
  for (const name of [...names.filter(Boolean), ...data.cells.map(([name]) => name)]) add(head, "th", name);
  const page = shown.slice(first, first + PAGE);
  page.forEach((index, offset) => drawRow(table, index, first + offset));
  const count = (number) => number.toLocaleString("en");
  const range = page.length ? `Rows ${count(first + 1)}–${count(first + page.length)} of ${count(shown.length)}` : "No such row";
  const hidden = data.hidden ? ` ${data.hidden} more columns are not shown.` : "";
  byId("status").textContent = `${range}. ${count(Object.keys(decisions).length)} decided.${hidden}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= shown.length;
}

function move(steps) {
  cursor = Math.max(0, Math.min(shown.length - 1, cursor + steps));
  draw();
  document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select")) return;
  const [key, index] = [event.key.toLowerCase(), shown[cursor]];
  const steps = { arrowdown: 1, arrowup: -1 }[key];
  const label = { k: data.label[index], s: data.suggested[index] }[key] ?? (/^[1-9]$/.test(key) ? key - 1 : NaN);
  if (key === "u") undo();
  else if (index !== undefined && label < data.classes.length) decide(index, label);
  else if (!steps) return;
  event.preventDefault();
  move(key === "u" ? 0 : (steps ?? 1));
}

function download() {
  // As in audit.csv, text that a spreadsheet would run as a formula gets an apostrophe.
  const formula = /^([=@\t\r\n]|[+-](?![\d.]+(e[+-]?\d+)?$))/;
  const cell = (text) => `"${formula.test(text) ? "'" : ""}${String(text).replaceAll('"', '""')}"`;
  const named = data.identifier && !["row", "label", "checked"].includes(data.identifier.toLowerCase());
  const lines = [["row", "label", "checked", ...(named ? [data.identifier] : [])]];
  for (const [index, label] of Object.entries(decisions)) {
    const line = [data.row[index], data.classes[data.label[index]], data.classes[label]];
    lines.push(named ? [...line, data.identifiers[index]] : line);
  }
  const text = lines.map((line) => `${line.map(cell).join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "decisions.csv" }).click();
}

offer(byId("verdict"), Object.keys(filters));
offer(byId("sort"), Object.keys(sorts));
offer(byId("class"), data.classes, "all");
offer(byId("group"), data.groups.map((group, index) => `${index + 1}. ${group.name}`), "all");
for (const id of ["verdict", "class", "group", "sort"]) {
  byId(id).onchange = ({ target }) => {
    choose();
    target.blur(); // so that keys go to the rows again
  };
}
for (const button of document.querySelectorAll("[data-verdict]")) {
  button.onclick = () => {
    byId("verdict").value = button.dataset.verdict;
    choose();
    byId("review").scrollIntoView();
  };
}
byId("previous").onclick = () => move(-PAGE - (cursor % PAGE));
byId("next").onclick = () => move(PAGE - (cursor % PAGE));
byId("download").onclick = download;
document.onkeydown = press;
window.onstorage = () => (load(), draw()); // from another tab
load();
if (!everyRow.some(filters[byId("verdict").value])) byId("verdict").value = "all";
choose();
