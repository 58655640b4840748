// The list of rows to go through: filters, search, order, and the reviewer's place in it.
const PAGE = 50;
const TO_CHECK = "most worth checking";
const isOpen = (row) => !decisions.of(row) || Boolean(decisions.overruled(row));
const isChanged = (row) => labelOf(row) && decisions.of(row) && decisions.of(row) !== labelOf(row);
let ranks, groups, filters, sorts;
let searchable; // each row's text, made at the first search

// No filter or order may tell what is hidden of a sampled row.
function readAdvice() {
  ranks = new Map(advice?.order.map((row, rank) => [row, rank]));
  groups = advice?.groups.map(({ rows }) => new Set(rows.filter((row) => !isBlind(row)))) ?? [];
  searchable = null;
  const verdicts = [...new Set(advice?.verdicts)].sort().map((code) => advice.names[code]);
  const isSuspect = (row) => ["mislabelled", "check"].includes(verdictOf(row));
  filters = {
    ...(ranks.size && { [TO_CHECK]: (row) => ranks.has(row) }),
    ...(everyRow.some(isSuspect) && { "mislabelled or check": isSuspect }),
    all: () => true,
    ...Object.fromEntries(verdicts.map((name) => [name, (row) => verdictOf(row) === name])),
    ...(labelled && tickets.size && { "random sample": isBlind }),
    undecided: (row) => !decisions.of(row),
    decided: (row) => decisions.of(row),
    ...(labelled && { changed: isChanged }),
    ...(data.checked.length && { conflicts: (row) => decisions.overruled(row) }),
  };
  // A blind review has no choice of order: a sample stays random only in its own.
  sorts = !advice
    ? { sample: (row) => row }
    : {
        ...(ranks.size && { "worth checking": (row) => ranks.get(row) ?? ranks.size }),
        "chance of a wrong label": (row) => -(adviceOn(row, "wrong") ?? -1),
        ...(advice.rarity && { rarity: (row) => -(adviceOn(row, "rarity") ?? -1) }),
        verdict: (row) => adviceOn(row, "verdicts") ?? Infinity,
        label: (row) => (isBlind(row) ? Infinity : classes ? classes.indexOf(labelOf(row)) : parseFloat(labelOf(row))),
        ...(groups.length && { group: (row) => groups.findIndex((rows) => rows.has(row)) >>> 0 }),
        row: (row) => row,
      };
}

const sortedBy = (rows, key) =>
  rows
    .map((row) => [key(row), -(adviceOn(row, "wrong") ?? -1), ranks.get(row) ?? 0, row])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])
    .map((entry) => entry.at(-1));

// The rows that hold every word. One that the text names comes first.
function found(text) {
  searchable ??= everyRow.map((row) => {
    const voters = votesOf(row).map(([who]) => data.votes.annotators[who]);
    const cells = columnsOf(row).map(({ cells }) => cells[row]);
    return folded([nameOf(row), spelt(labelOf(row), row), ...cells, ...voters].join("\n"));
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

  fill({ search, show, label, group, annotator, sort }) {
    this.search = search.trim();
    const isWanted = (row) =>
      filters[show](row) &&
      (!label || labelOf(row) === label) &&
      (!group || groups[group].has(row)) &&
      (!annotator || data.votes.rows[row].some(([who]) => who === Number(annotator)));
    this.rows = this.search ? found(this.search) : sortedBy(everyRow.filter(isWanted), sorts[sort]);
    if (this.search || ["decided", "changed"].includes(show)) this.place = 0;
    else this.resume();
  },

  resume(from = 0) {
    const next = this.rows.findIndex((row, place) => place >= from && isOpen(row));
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

function glimpseOf(row, length, withNames) {
  const prose = data.columns.find((column) => column.prose);
  const columns = prose ? [prose] : columnsOf(row).slice(0, data.pictures ? 1 : 6);
  const glimpse = ({ name, cells }) => (withNames && !prose ? `${name}: ` : "") + cells[row].slice(0, length);
  return columns.filter(({ cells }) => cells[row]).map(glimpse).join(" · ");
}

function listItem(row, onclick) {
  const top = element("span", "top", isolated(nameOf(row), "name"), isolated("", "outcome"));
  const item = element("li", "", element("span", "lines", top, isolated(glimpseOf(row, 120), "glimpse")));
  if (pictureOf(row)) item.prepend(pictureOf(row));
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
    outcome.dataset.state = !label ? "open" : isChanged(row) ? "changed" : "kept";
    outcome.textContent = spelt(label || labelOf(row), row);
  });
  byId("rows").children[place - first]?.scrollIntoView({ block: "nearest" });
  const decided = rows.filter((row) => !isOpen(row)).length;
  byId("tally").textContent = `${count(decided)} of ${count(rows.length)} decided`;
  Object.assign(byId("bar"), { max: rows.length || 1, value: decided });
  byId("range").textContent = page.length ? `${count(first + 1)}–${count(first + page.length)}` : "";
  byId("pager").hidden = rows.length <= PAGE;
  Object.assign(byId("earlier"), { disabled: first === 0, onclick: () => open(first - PAGE) });
  Object.assign(byId("later"), { disabled: first + PAGE >= rows.length, onclick: () => open(first + PAGE) });
}
