// What the reviewer does, by key or pointer.
const controls = Object.fromEntries(["show", "label", "group", "annotator", "sort"].map((name) => [name, byId(name)]));
const view = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
const tell = (...text) => byId("status").replaceChildren(...text);
const answer = byId("answer");
let beforeSearch; // the row to come back to
let byPointer = false;
let turns = Promise.resolve();
let setbacks = 0;

// One action after another, so that keys pressed while a decision is being saved keep their order.
// If that decision fails, they were meant for a row that never came, and are dropped.
function inTurn(action) {
  const before = setbacks;
  turns = turns.then(() => before === setbacks && action()).catch((error) => {
    setbacks += 1;
    if (error instanceof Refusal) byId("refusal").textContent = error.message;
    else reportError(error);
  });
}

class Refusal extends Error {}

function draw() {
  drawCard();
  drawQueue((place) => inTurn(() => leave(place)));
  decisions.draw();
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

function dropTyping() {
  [answer.value, picked] = ["", null];
  byId("refusal").textContent = "";
  focusRow();
}

// What was typed while the last decision was being saved is for this row, and stays.
function open(place = queue.place) {
  queue.go(place);
  byId("refusal").textContent = "";
  draw();
  if (!answer.value && document.activeElement !== byId("search")) focusRow();
}

function leave(place) {
  dropTyping();
  open(place);
}

function refill() {
  const search = byId("search").value;
  const [began, ended] = [search.trim() && !queue.search, !search.trim() && queue.search];
  if (began) beforeSearch = queue.row;
  queue.fill({ search, ...view() });
  if (ended && queue.rows.includes(beforeSearch)) queue.visit(beforeSearch);
  for (const select of Object.values(controls)) select.disabled = Boolean(queue.search);
  remember(`${data.storage}-view`, { ...view(), edition: data.edition });
  answer.value = "";
  draw();
}

async function decide(label) {
  const { row } = queue;
  if (row === undefined || !label) return;
  const wasOpen = isOpen(row);
  await decisions.set(row, label);
  const verb = isBlind(row) ? "" : isChanged(row) ? "changed to " : "kept ";
  tell(isolated(nameOf(row)), `: ${verb}`, strong(spelt(label, row)));
  if (queue.row !== row) return draw(); // The list was changed meanwhile.
  decisions.beforeMoving();
  const next = queue.place + 1;
  queue.resume(next);
  // With nothing left to decide, someone who revises decisions goes on row by row.
  open(wasOpen || queue.row !== undefined ? queue.place : next);
}

async function clear() {
  if (byId("clear").disabled) return;
  await decisions.set(queue.row, "");
  tell(isolated(nameOf(queue.row)), ": cleared");
  open();
}

async function undo() {
  if (!decisions.canUndo) return;
  queue.visit(await decisions.undo());
  tell(isolated(nameOf(queue.row)), ": undone");
  leave();
}

function finish() {
  if (!answer.value.trim() || queue.row === undefined) return decisions.finish();
  showTab("review");
  answer.focus();
  throw new Refusal("This is not decided yet. Press Enter to decide it, or Escape to drop it.");
}

function showTab(name) {
  for (const tab of ["review", "progress", "overview"].filter(byId)) {
    byId(tab).hidden = tab !== name;
    byId(`to-${tab}`)?.setAttribute("aria-pressed", tab === name);
  }
  if (name === "review") open();
  else byId(name).focus();
}

function showOnly(filter) {
  byId("search").value = controls.label.value = controls.group.value = controls.annotator.value = "";
  controls.show.value = filter;
  queue.search = "";
  refill();
  showTab("review");
}

const back = () => leave(queue.place - 1);
const skip = () => (decisions.beforeMoving(), leave(queue.place + 1));
const shortcuts = new Map([
  [KEEP, () => decide(labelOf(queue.row))],
  [SUGGEST, () => decide(suggestionOf(queue.row))],
  [UNDO, undo],
  ["ctrl+z", undo],
  ["delete", clear],
  ["arrowup", back],
  ["arrowdown", skip],
  ...(classKeys ?? []).map((key, place) => [key, () => decide(classes[place])]),
]);

function submit(typed) {
  const { names, first } = classes ? matches(typed) : {};
  const { label, refusal } = classes ? { label: names[picked ?? first] } : readNumber(typed);
  if (label) {
    dropTyping();
    return inTurn(() => decide(label));
  }
  byId("refusal").textContent = refusal ?? `No class has that name.${names.length ? " Press ↓ and Enter to add it." : ""}`;
}

function pressInAnswer(event) {
  const [typed, step] = [answer.value.trim(), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (event.key === "Escape") leave();
  else if (event.key === "Enter") typed && submit(typed);
  else if (!typed) {
    if (event.key.startsWith("Arrow")) pressOnPage(event);
  } else if (step && classes) {
    const { names, first } = matches(typed);
    picked = Math.max(0, Math.min(names.length - 1, (picked ?? first) + step));
    event.preventDefault();
    drawChoices(queue.row);
  }
}

function endSearch() {
  byId("search").value = "";
  refill();
  leave();
}

function pressInTools({ key, target }) {
  if (key === "Escape" && target.id === "search") endSearch();
  else if (key === "Escape" || key === "Enter" || (key === "ArrowDown" && target.id === "search")) leave();
}

function pressOnPage(event) {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
  const key = isPlain ? keyOf(event) : !event.altKey && !event.shiftKey && `ctrl+${keyOf(event)}`;
  const isText = (event.key.length === 1 || event.key === "Dead") && event.key !== " " && (isPlain || event.getModifierState("AltGraph"));
  const canAnswer = queue.row !== undefined;
  if (shortcuts.has(key)) {
    event.preventDefault();
    // A key that is held down decides one row.
    if (!event.repeat || key === "arrowup" || key === "arrowdown") inTurn(shortcuts.get(key));
  } else if (key === SEARCH) {
    event.preventDefault();
    byId("tools").classList.add("open");
    byId("search").focus();
    byId("search").select();
  } else if (key === "escape" && queue.search) endSearch();
  else if (key === "enter" && canAnswer && !event.target.matches("button")) answer.focus();
  else if (isText && canAnswer && !classKeys) answer.focus(); // The character then lands in the field.
  else if (isText) tell("That key does nothing here. Press / to search.");
}

function press(event) {
  byPointer = false;
  if (byId("review").hidden || document.querySelector("dialog[open]") || event.isComposing) return;
  if (event.target === answer) pressInAnswer(event);
  else if (event.target.matches("input, select")) pressInTools(event);
  else pressOnPage(event);
}

// Each list keeps its choice, if that is still on offer.
function offerViews(chosen = view()) {
  const alone = (name) => [name, name];
  const numbered = (names) => [["all", ""], ...names.map((name, place) => [name, place])];
  const offers = {
    show: Object.keys(filters).map(alone),
    label: [["all", ""], ...((advice && classes) || []).map(alone)],
    group: numbered(advice?.groups.map(({ name }) => name) ?? []),
    annotator: numbered(data.votes?.annotators ?? []),
    sort: Object.keys(sorts).map(alone),
  };
  for (const [name, select] of Object.entries(controls)) {
    select.replaceChildren(...offers[name].map(([text, value]) => new Option(text, value)));
    select.selectedIndex = Math.max(0, [...select.options].findIndex(({ value }) => value === chosen[name]));
    select.parentElement.hidden = offers[name].length < 2;
  }
}

// The overview and the cue's question name rows, which are drawn here.
function drawExamples(section) {
  for (const figure of section?.querySelectorAll("figure[data-row]") ?? []) {
    const row = Number(figure.dataset.row);
    const shown = pictureOf(row) ? enlargeable(row) : element("blockquote", "", isolated(glimpseOf(row, 240, true)));
    figure.replaceChildren(shown, element("figcaption", "", isolated(suggestionOf(row) || labelOf(row))));
  }
}

function drawOverview() {
  const { length } = document.querySelectorAll("#overview .caution");
  if (byId("overview")) Object.assign(byId("cautions"), { hidden: !length, textContent: length });
  drawExamples(byId("overview"));
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  remember("endebias-theme", style.colorScheme);
}

function listen() {
  const actions = { finish, "done-finish": finish, undo, clear, back, skip, resume: () => (queue.resume(), leave()) };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = () => inTurn(action);
  for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => showTab(tab.id.slice(3));
  byId("theme").onclick = switchTheme;
  byId("filter").onclick = () => byId("tools").classList.toggle("open");
  byId("zoom").onclick = () => byId("zoom").close();
  byId("overview")?.addEventListener("click", ({ target }) => {
    const verdict = target.closest(".counts button")?.dataset.verdict;
    if (verdict) showOnly(verdict);
  });
  byId("panel").onclick = ({ target, detail }) => {
    const button = target.closest(".choice:enabled");
    if (button) dropTyping();
    // The second click of a double click would land on the next row.
    if (button && detail < 2) inTurn(() => decide(button.dataset.label));
  };
  for (const select of Object.values(controls)) {
    select.onchange = () => {
      refill();
      if (byPointer) focusRow(); // By keyboard, more letters of the option may follow.
    };
  }
  byId("search").oninput = refill;
  answer.oninput = () => {
    [byId("refusal").textContent, picked] = ["", null];
    drawChoices(queue.row);
  };
  document.onkeydown = press;
  document.onpointerdown = () => (byPointer = true);
}

function start() {
  document.documentElement.style.colorScheme = recall("endebias-theme") ?? "";
  answer.placeholder = answer.ariaLabel = !classes ? "Type a value, then Enter" : classKeys ? "Another class  ( Enter )" : "Type a class, then Enter";
  byId("panel").classList.toggle("keyed", Boolean(classKeys));
  byId("undo-key").textContent = keyCap(UNDO);
  decisions.start();
  readAdvice();
  const last = recall(`${data.storage}-view`);
  offerViews(last?.edition === data.edition ? last : {});
  drawOverview();
  listen();
  refill();
  showTab("review");
}

start();
