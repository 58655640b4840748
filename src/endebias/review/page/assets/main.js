// What the reviewer does, by key or pointer.
const TYPING_GAP = 600; // milliseconds between the characters of a word
const STREAK = 8; // So many shortcuts in a row are a quick reviewer, not a word.
const controls = { show: byId("show"), label: byId("class"), group: byId("group"), sort: byId("sort") };
const view = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
const tell = (...text) => byId("status").replaceChildren(...text);
let word = null; // the keys pressed in quick succession, and the state before them
let beforeSearch; // the row to come back to
let byPointer = false;

function draw() {
  byId("answer").value = byId("refusal").textContent = "";
  drawCard();
  drawQueue(open);
  const conflicts = data.checked.length && everyRow.filter(filters.conflicts).length;
  byId("conflicts").hidden = !conflicts;
  byId("conflict-count").textContent = `The decisions file and this browser disagree on ${counted(conflicts, "row")}.`;
  byId("unsaved").hidden = decisions.stored;
  Object.assign(byId("unexported"), { hidden: !decisions.unexported, textContent: count(decisions.unexported) });
  byId("undo").disabled = !decisions.canUndo;
  byId("clear").disabled = queue.row === undefined || !decisions.of(queue.row);
  byId("back").disabled = queue.place === 0;
  byId("skip").disabled = queue.row === undefined;
}

// Off any field or button, so that keys are shortcuts and Enter repeats no click.
function focusRow() {
  document.activeElement.blur();
  byId("evidence").focus();
}

function open(place = queue.place) {
  queue.go(place);
  draw();
  focusRow();
}

function refill() {
  const search = byId("search").value;
  const [began, ended] = [search.trim() && !queue.search, !search.trim() && queue.search];
  if (began) beforeSearch = queue.row;
  queue.fill({ search, ...view() });
  if (ended && queue.rows.includes(beforeSearch)) queue.visit(beforeSearch);
  for (const select of Object.values(controls)) select.disabled = Boolean(queue.search);
  remember(`${data.storage}-view`, { ...view(), edition: data.edition });
  draw();
}

function decide(label) {
  const { row, place } = queue;
  if (row === undefined || !label) return;
  const wasOpen = decisions.isOpen(row);
  decisions.set(row, label);
  const verb = !labelled ? "" : label === data.labels[row] ? "kept " : "changed to ";
  tell(isolated(nameOf(row)), `: ${verb}`, element("b", "", isolated(label)));
  queue.resume(place + 1);
  // With nothing left to decide, someone who revises decisions goes on row by row.
  open(wasOpen || queue.row !== undefined ? queue.place : place + 1);
}

function clear() {
  if (byId("clear").disabled) return;
  decisions.set(queue.row, "");
  tell(isolated(nameOf(queue.row)), ": cleared");
  open();
}

function undo() {
  if (!decisions.canUndo) return;
  queue.visit(decisions.undo());
  tell(isolated(nameOf(queue.row)), ": undone");
  open();
}

function download() {
  if (!data.carried && !everyRow.some(filters.decided)) return tell("Nothing is decided yet, so there is nothing to download.");
  decisions.download();
  tell("Downloaded. Give the file to endebias as --decisions.");
  open();
}

function showTab(name) {
  for (const tab of ["review", "overview"].filter(byId)) {
    byId(tab).hidden = tab !== name;
    byId(`to-${tab}`)?.setAttribute("aria-pressed", tab === name);
  }
  if (name === "review") open();
  else byId("overview").focus();
}

function showOnly(filter) {
  byId("search").value = controls.label.value = controls.group.value = "";
  controls.show.value = filter;
  queue.search = "";
  refill();
  showTab("review");
}

const moves = {
  arrowdown: () => open(queue.place + 1),
  arrowright: () => open(queue.place + 1),
  arrowup: () => open(queue.place - 1),
  arrowleft: () => open(queue.place - 1),
};
const shortcuts = new Map([
  [KEEP, () => decide(data.labels[queue.row])],
  [SUGGEST, () => decide(suggestionOf(queue.row))],
  [UNDO, undo],
  ["delete", clear],
  ["/", () => (byId("search").focus(), byId("search").select())],
  ...(classKeys ?? []).map((key, place) => [key, () => decide(classes[place])]),
]);

const isName = (text) =>
  (text.length > 1 && !classKeys && classes?.some((name) => folded(name) === folded(text))) ||
  (text.length > 2 && data.identifiers?.includes(text));

// A character that is no shortcut, or a whole id or class, shows that a word is being typed. What
// its first characters did is taken back, and the word goes to the field that it was meant for.
function startTyping() {
  if (word.text.length > STREAK) word.text = word.text.at(-1);
  if (word.text.length > 1) {
    decisions.restore(word.decisions);
    Object.assign(queue, word.queue);
    tell("Those keys were taken as typing, and decided nothing.");
    draw();
  }
  const field = byId(classKeys || queue.row === undefined ? "search" : "answer");
  field.focus();
  field.value = word.text;
  field.oninput();
  word = null;
}

function pressInField({ key, target }) {
  const typed = target.value.trim();
  if (key === "Escape") {
    if (target.id === "search" && typed) {
      target.value = "";
      refill();
    }
    open();
  } else if (key === "Enter" && target.id === "answer") {
    const { label, refusal = "" } = typed ? readAnswer(typed) : {};
    byId("refusal").textContent = refusal;
    decide(label);
  } else if (key === "Enter" || (key === "ArrowDown" && target.id === "search")) open();
}

function press(event) {
  byPointer = false;
  if (byId("review").hidden || byId("zoom").open || event.isComposing) return;
  if (event.target.matches("input, select")) return pressInField(event);
  const key = keyOf(event);
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const isCharacter = event.key.length === 1 && event.key !== " " && !modified;
  if (!isCharacter && key !== "shift") word = null;
  let action;
  if (modified) action = key === "z" && !event.altKey && !event.shiftKey && undo;
  else if (Object.hasOwn(moves, key)) action = moves[key];
  else if (key === "enter") action = !classKeys && !event.target.matches("button") && (() => byId("answer").focus());
  else if (key === "escape") action = queue.search && (() => pressInField({ key: "Escape", target: byId("search") }));
  else if (event.repeat) return; // A key that is held down decides one row.
  else {
    if (isCharacter) {
      if (!word || event.timeStamp - word.time > TYPING_GAP) {
        word = { text: "", decisions: decisions.snapshot(), queue: { rows: queue.rows, place: queue.place } };
      }
      Object.assign(word, { text: word.text + event.key, time: event.timeStamp });
    }
    action = word && isName(word.text) ? startTyping : (shortcuts.get(key) ?? (isCharacter && startTyping));
  }
  if (!action) return;
  event.preventDefault();
  action();
}

function offer(select, options) {
  select.append(...options.map(([text, value = text]) => new Option(text, value)));
  select.parentElement.hidden = options.length < 2;
  select.onchange = () => {
    refill();
    if (byPointer) focusRow(); // By keyboard, more letters of the option may follow.
  };
}

function setTheme(theme) {
  document.documentElement.style.colorScheme = theme ?? "";
}

function start() {
  const alone = (name) => [name];
  offer(controls.show, Object.keys(filters).map(alone));
  offer(controls.sort, Object.keys(sorts).map(alone));
  offer(controls.label, [["all", ""], ...((advice && classes) || []).map(alone)]);
  offer(controls.group, [["all", ""], ...groups.map((_, place) => [advice.groups[place].name, place])]);
  const last = recall(`${data.storage}-view`);
  for (const [name, select] of last?.edition === data.edition ? Object.entries(controls) : []) {
    select.selectedIndex = Math.max(0, [...select.options].findIndex(({ value }) => value === last[name]));
  }

  const prompt = classes ? "Type a class, then Enter" : "Type a value, then Enter";
  Object.assign(byId("answer"), { placeholder: prompt, ariaLabel: prompt });
  byId("entry").hidden = Boolean(classKeys);
  byId("choices").classList.toggle("many", classes?.length > 6);
  byId("undo-key").textContent = keyCap(UNDO);
  for (const figure of document.querySelectorAll("figure[data-row]")) {
    const row = Number(figure.dataset.row);
    figure.append(enlargeable(row), element("figcaption", "", isolated(suggestionOf(row) || data.labels[row])));
  }

  const clicks = {
    "to-review": () => showTab("review"),
    "to-overview": () => showTab("overview"),
    "show-conflicts": () => showOnly("conflicts"),
    "done-download": download,
    download,
    undo,
    clear,
    back: moves.arrowup,
    skip: moves.arrowdown,
    resume: () => (queue.resume(), open()),
    zoom: () => byId("zoom").close(),
    panel: ({ target, detail }) => {
      const button = target.closest(".choice:enabled");
      // The second click of a double click would land on the next row.
      if (button) detail < 2 ? decide(button.dataset.label) : focusRow();
    },
    theme: () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const theme = (document.documentElement.style.colorScheme || system) === "dark" ? "light" : "dark";
      setTheme(theme);
      remember("endebias-theme", theme);
    },
  };
  for (const [id, onclick] of Object.entries(clicks)) byId(id)?.addEventListener("click", onclick);
  for (const button of document.querySelectorAll(".counts button")) button.onclick = () => showOnly(button.dataset.verdict);
  byId("search").oninput = refill;
  byId("answer").oninput = () => {
    byId("refusal").textContent = "";
    drawChoices(queue.row);
  };
  document.onkeydown = press;
  document.onpointerdown = () => ([byPointer, word] = [true, null]);
  window.onstorage = ({ key }) => key === data.storage && (decisions.load(), draw()); // from another tab
  window.onbeforeunload = (event) => {
    if (!decisions.stored && decisions.unexported) event.preventDefault();
  };

  setTheme(recall("endebias-theme"));
  refill();
  showTab("review");
}

start();
