// The list of rows to go through: filters, search, order, and the reviewer's place in it.
const PAGE = 50;
const ranks = new Map(advice?.order.map((row, rank) => [row, rank]));
const groups = advice?.groups.map(({ rows }) => new Set(rows)) ?? [];
const verdicts = [...new Set(advice?.verdicts)].sort().map((code) => advice.names[code]);

const filters = {
  ...(ranks.size && { "most worth checking": (row) => ranks.has(row) }),
  ...(advice?.verdicts.some((code) => code < 2) && { "mislabelled or check": (row) => advice.verdicts[row] < 2 }),
  all: () => true,
  ...Object.fromEntries(verdicts.map((name) => [name, (row) => verdictOf(row) === name])),
  undecided: (row) => !decisions.of(row),
  decided: (row) => decisions.of(row),
  ...(labelled && { changed: (row) => decisions.of(row) && decisions.of(row) !== data.labels[row] }),
  ...(data.checked.length && { conflicts: (row) => decisions.overruled(row) }),
};
// A blind review has no choice of order: a sample stays random only in its own.
const sorts = !advice
  ? { sample: (row) => row }
  : {
      ...(ranks.size && { "worth checking": (row) => ranks.get(row) ?? ranks.size }),
      "chance of a wrong label": (row) => -advice.wrong[row],
      ...(advice.rarity && { rarity: (row) => -advice.rarity[row] }),
      verdict: (row) => advice.verdicts[row],
      label: (row) => (classes ? classes.indexOf(data.labels[row]) : Number(data.labels[row])),
      ...(groups.length && { group: (row) => groups.findIndex((rows) => rows.has(row)) >>> 0 }),
      row: (row) => row,
    };

const sortedBy = (rows, key) =>
  rows
    .map((row) => [key(row), row])
    .sort((a, b) => a[0] - b[0] || (advice ? advice.wrong[b[1]] - advice.wrong[a[1]] : 0))
    .map(([, row]) => row);

let searchable; // each row's text, made at the first search

// The rows that hold every word. One that the text names comes first.
function found(text) {
  searchable ??= everyRow.map((row) => {
    const voters = data.votes?.rows[row].map(([who]) => data.votes.annotators[who]) ?? [];
    const cells = data.columns.map(({ cells }) => cells[row]);
    return folded([nameOf(row), data.labels[row], ...cells, ...voters].join("\n"));
  });
  const wanted = folded(text);
  const words = wanted.split(/\s+/);
  const position = Number(wanted.match(/^(?:row )?(\d+)$/)?.[1]);
  const closeness = (row) => {
    if (searchable[row].startsWith(`${wanted}\n`) || data.keys[row] === text) return 0;
    if (data.positions[row] === position) return 1;
    if (searchable[row].includes(wanted)) return 2;
    return words.every((word) => searchable[row].includes(word)) ? 3 : Infinity;
  };
  return sortedBy(everyRow.filter((row) => closeness(row) < Infinity), closeness);
}

const queue = {
  rows: [],
  place: 0, // one past the last row when the list is done, where no key decides anything
  search: "",

  get row() {
    return this.rows[this.place];
  },

  fill({ search, show, label, group, sort }) {
    this.search = search.trim();
    const isWanted = (row) =>
      filters[show](row) && (!label || data.labels[row] === label) && (!group || groups[group].has(row));
    this.rows = this.search ? found(this.search) : sortedBy(everyRow.filter(isWanted), sorts[sort]);
    if (this.search || ["decided", "changed"].includes(show)) this.place = 0;
    else this.resume();
  },

  resume(from = 0) {
    const next = this.rows.findIndex((row, place) => place >= from && decisions.isOpen(row));
    this.place = next < 0 ? this.rows.length : next;
  },

  go(place) {
    this.place = Math.max(0, Math.min(this.rows.length, place));
  },

  // A row that the filters leave out joins the list, so that an undo is always seen.
  visit(row) {
    if (!this.rows.includes(row)) this.rows = this.rows.toSpliced(this.place, 0, row);
    this.place = this.rows.indexOf(row);
  },
};

function listItem(row, onclick) {
  const prose = data.columns.find((column) => column.prose);
  const cells = prose ? [prose] : data.columns.slice(0, data.pictures ? 1 : 6);
  const glimpse = cells.map((column) => column.cells[row].slice(0, 120)).filter(Boolean).join(" · ");
  const top = element("span", "top", isolated(nameOf(row), "name"), isolated("", "outcome"));
  const item = element("li", "", element("span", "lines", top, isolated(glimpse, "glimpse")));
  if (data.pictures?.[row]) item.prepend(pictureOf(row));
  if (advice) item.dataset.verdict = verdictOf(row);
  return Object.assign(item, { onclick });
}

let listed = {}; // The items outlive a decision, so that their pictures do not flicker.

function drawQueue(open) {
  const { rows, place } = queue;
  const last = Math.max(0, Math.min(place, rows.length - 1));
  const first = last - (last % PAGE);
  const page = rows.slice(first, first + PAGE);
  if (listed.rows !== rows || listed.first !== first) {
    byId("rows").replaceChildren(...page.map((row, offset) => listItem(row, () => open(first + offset))));
    listed = { rows, first };
  }
  page.forEach((row, offset) => {
    const [item, label] = [byId("rows").children[offset], decisions.of(row)];
    const outcome = item.querySelector(".outcome");
    item.ariaCurrent = first + offset === place;
    outcome.dataset.state = !label ? "open" : label === data.labels[row] || !labelled ? "kept" : "changed";
    outcome.textContent = label || data.labels[row];
  });
  byId("rows").children[place - first]?.scrollIntoView({ block: "nearest" });
  const decided = rows.filter((row) => !decisions.isOpen(row)).length;
  byId("tally").textContent = `${count(decided)} of ${count(rows.length)} decided`;
  Object.assign(byId("bar"), { max: rows.length || 1, value: decided });
  byId("range").textContent = page.length ? `${count(first + 1)}–${count(first + page.length)}` : "";
  byId("pager").hidden = rows.length <= PAGE;
  Object.assign(byId("earlier"), { disabled: first === 0, onclick: () => open(first - PAGE) });
  Object.assign(byId("later"), { disabled: first + PAGE >= rows.length, onclick: () => open(first + PAGE) });
}
