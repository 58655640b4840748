// Decisions come from the file that the page was made with, and from this browser's edits.
// An edit notes the file's `edition`, so that it never silently overrides a later file.
class Decisions {
  #filed = new Map(data.checked);
  #edits = new Map(); // key → { label, edition }; the label "" withdraws a decision
  #past = []; // of { key, before, edition }
  unexported = 0;
  stored = true;

  constructor() {
    this.load();
  }

  load() {
    const state = this.stored && recall(data.storage);
    if (state) this.#adopt(state);
  }

  snapshot() {
    return { edits: [...this.#edits], past: this.#past.slice(-1000), unexported: this.unexported };
  }

  restore(state) {
    this.#adopt(state);
    this.#save();
  }

  #adopt({ edits, past, unexported }) {
    [this.#edits, this.#past, this.unexported] = [new Map(edits), [...past], unexported];
  }

  #save() {
    this.stored = remember(data.storage, this.snapshot());
  }

  inFile(row) {
    return this.#filed.get(data.keys[row]) ?? "";
  }

  of(row) {
    const edit = this.#edits.get(data.keys[row]);
    return edit?.edition === data.edition ? edit.label : this.inFile(row) || (edit?.label ?? "");
  }

  // This browser's answer, where the file has overruled it.
  overruled(row) {
    const label = this.#edits.get(data.keys[row])?.label;
    return label && label !== this.of(row) ? label : "";
  }

  isOpen(row) {
    return !this.of(row) || Boolean(this.overruled(row));
  }

  set(row, label) {
    this.load(); // Another tab may have added some.
    const [key, { edition }] = [data.keys[row], data];
    this.#past.push({ key, before: this.#edits.get(key), edition });
    this.#edits.set(key, { label, edition });
    this.unexported += 1;
    this.#save();
  }

  get canUndo() {
    return this.#past.at(-1)?.edition === data.edition;
  }

  // Returns the row.
  undo() {
    this.load();
    const { key, before } = this.#past.pop();
    if (before) this.#edits.set(key, before);
    else this.#edits.delete(key);
    this.unexported = Math.max(1, this.unexported - 1);
    if (!this.#edits.size) this.unexported = 0;
    this.#save();
    return data.keys.indexOf(key);
  }

  download() {
    this.load();
    const columns = [
      ["row", data.positions],
      ...(labelled ? [["label", data.labels]] : []),
      ["checked", everyRow.map((row) => this.of(row))],
      ["key", data.keys],
    ];
    const taken = ["row", "label", "checked", "key", ...(data.carried ?? []).map(([name]) => folded(name))];
    if (data.identifier && !taken.includes(folded(data.identifier))) columns.push([data.identifier, data.identifiers]);
    columns.push(...(data.carried ?? []));
    const rows = everyRow.filter((row) => data.carried || this.of(row));
    const lines = [columns.map(([name]) => name), ...rows.map((row) => columns.map(([, cells]) => cells[row]))];
    const text = lines.map((line) => `${line.map(csvCell).join(",")}\n`).join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "decisions.csv" }).click();
    this.unexported = 0;
    this.#save();
  }
}

// As in audit.csv, text that a spreadsheet would run as a formula gets an apostrophe.
function csvCell(value) {
  const formula = /^([=@\t\r\n]|[+-](?![\d.]+(e[+-]?\d+)?$))/;
  return `"${formula.test(value) ? "'" : ""}${String(value).replaceAll('"', '""')}"`;
}

const decisions = new Decisions();
