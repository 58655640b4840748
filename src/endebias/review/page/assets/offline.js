// A page on its own keeps decisions in the browser, beside those of the file that it was made with.
// An edit notes the file's `edition`, so that it never silently overrides a later file.
class InBrowser {
  #filed = new Map(data.checked);
  #edits = new Map(); // key → { label, edition, line }; the label "" withdraws a decision
  #past = []; // of { key, before, edition }
  #unexported = 0;
  #stored = true;
  #earlier = []; // of [name, state], from the pages that this one has replaced
  ending = ["This list is done", "Download your decisions, and give the file to endebias as --decisions."];

  start() {
    this.#load();
    this.#findEarlier();
    byId("download-earlier").onclick = () => this.#downloadEarlier();
    byId("show-conflicts").onclick = () => showOnly("conflicts");
    window.onstorage = ({ key }) => key === data.storage && (this.#load(), draw()); // from another tab
    window.onbeforeunload = (event) => {
      if (!this.#stored && this.#unexported) event.preventDefault();
    };
  }

  pictureAddress(row) {
    return data.pictures[row];
  }

  inFile(row) {
    return this.#filed.get(row) ?? "";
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

  get answers() {
    return [...this.#filed.values(), ...[...this.#edits.values()].map(({ label }) => label)];
  }

  set(row, label) {
    this.#load(); // Another tab may have added some.
    const [key, { edition }] = [data.keys[row], data];
    const line = { ...this.#line(row), checked: label };
    this.#past.push({ key, before: this.#edits.get(key), edition });
    this.#edits.set(key, { label, edition, line });
    this.#unexported += 1;
    this.#save();
  }

  get canUndo() {
    return this.#past.at(-1)?.edition === data.edition;
  }

  // Returns the row.
  undo() {
    this.#load();
    const { key, before } = this.#past.pop();
    if (before) this.#edits.set(key, before);
    else this.#edits.delete(key);
    this.#unexported = this.#edits.size && Math.max(1, this.#unexported - 1);
    this.#save();
    return data.keys.indexOf(key);
  }

  finish() {
    this.#load();
    const rows = everyRow.filter((row) => this.of(row) || !labelled);
    const lines = [...rows.map((row) => this.#line(row)), ...data.otherLines];
    if (!lines.length) return tell("Nothing is decided yet, so there is nothing to download.");
    download(lines, `${data.name}-decisions.csv`);
    this.#unexported = 0;
    this.#save();
    tell("Downloaded. Give the file to endebias as --decisions.");
    open();
  }

  beforeMoving() {}

  draw() {
    const conflicts = data.checked.filter(([row]) => this.overruled(row)).length;
    byId("conflicts").hidden = !conflicts;
    byId("conflict-count").textContent = `The decisions file and this browser disagree on ${counted(conflicts, "row")}.`;
    const earlier = this.#earlier.reduce((sum, [, { unexported }]) => sum + unexported, 0);
    byId("earlier-page").hidden = !earlier;
    byId("earlier-count").textContent = `An earlier page here has ${counted(earlier, "decision")} that you did not download.`;
    byId("unsaved").hidden = this.#stored;
    Object.assign(byId("unexported"), { hidden: !this.#unexported, textContent: count(this.#unexported) });
  }

  // A decision keeps the ticket that it was made under, even if the sample was drawn again since.
  #line(row) {
    const line = { row: data.positions[row], ...(labelled && { label: data.labels[row] }), checked: this.of(row), key: data.keys[row] };
    const { identifier } = data;
    if (identifier && !["row", "label", "checked", "key", "design"].includes(folded(identifier))) line[identifier] = data.identifiers[row];
    const made = this.of(row) && !this.inFile(row) && this.#edits.get(data.keys[row])?.line;
    const design = made ? made.design : tickets.get(row);
    return design ? { ...line, design } : line;
  }

  #load() {
    const state = this.#stored && recall(data.storage);
    if (state) [this.#edits, this.#past, this.#unexported] = [new Map(state.edits), state.past, state.unexported];
  }

  #save() {
    const state = { edits: [...this.#edits], past: this.#past.slice(-1000), unexported: this.#unexported };
    this.#stored = remember(data.storage, { ...state, page: location.pathname, data: data.name });
  }

  #findEarlier() {
    try {
      const others = Object.keys(localStorage).filter((name) => name !== data.storage).map((name) => [name, recall(name)]);
      this.#earlier = others.filter(([, state]) => state?.page === location.pathname && state.unexported);
    } catch {
      this.#stored = false;
    }
  }

  // One file for each page, as each may have been of other data.
  #downloadEarlier() {
    const [name, state] = this.#earlier.pop();
    download(state.edits.map(([, { line }]) => line).filter(Boolean), `${state.data}-earlier-decisions.csv`);
    remember(name, { ...state, unexported: 0 });
    open();
  }
}

function download(lines, name) {
  const first = ["row", "label", "checked", "key"].filter((column) => lines.some((line) => column in line));
  const columns = [...new Set([...first, ...lines.flatMap(Object.keys)])];
  const table = [columns, ...lines.map((line) => columns.map((column) => line[column] ?? ""))];
  const text = table.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// As in audit.csv, text that a spreadsheet would run as a formula gets an apostrophe.
function csvCell(value) {
  const formula = /^([=@\t\r\n]|[+-](?![\d.]+(e[+-]?\d+)?%?$))/;
  return `"${formula.test(value) ? "'" : ""}${String(value).replaceAll('"', '""')}"`;
}

const decisions = new InBrowser();
