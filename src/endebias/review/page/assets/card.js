// One row: its evidence, and beside it the label, the advice, the votes and the choices.
const cutRows = new Set(data.cut);
const caption = (...text) => element("h3", "", ...text);

function highlighted(text) {
  if (!queue.search) return [text];
  const words = queue.search.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${words.join("|")})`, "i"), 2001);
  parts.push(text.slice(parts.join("").length));
  return parts.map((part, place) => (place % 2 && place < parts.length - 1 ? element("mark", "", part) : part));
}

function enlargeable(row) {
  const button = element("button", "picture", pictureOf(row));
  button.title = "Enlarge";
  button.onclick = () => {
    byId("zoom").replaceChildren(pictureOf(row));
    byId("zoom").showModal();
  };
  return button;
}

function drawEvidence(row) {
  const head = element("div", "head", element("h2", "", isolated(nameOf(row))));
  if (data.identifiers?.[row]) head.append(element("span", "muted", `row ${data.positions[row]}`));
  if (!isBlind(row)) groups.forEach((rows, place) => rows.has(row) && head.append(isolated(advice.groups[place].name, "chip")));
  const [parts, fields] = [[head], element("dl", "")];
  const note = (text) => parts.push(element("p", "muted", text));
  if (pictureOf(row)) parts.push(enlargeable(row));
  else if (data.pictures) note("This picture did not fit in the page. Open its file.");
  for (const { name, cells, prose, path } of columnsOf(row)) {
    if (path) {
      parts.push(element("p", "path muted", ...highlighted(cells[row])));
      continue;
    }
    const value = element(prose ? "p" : "dd", prose ? "prose" : "", ...highlighted(cells[row]));
    if (!cells[row]) value.append(element("span", "muted", "empty"));
    if (prose) parts.push(element("div", "passage", caption(isolated(name)), value));
    else fields.append(element("div", "", element("dt", "", isolated(name)), value));
  }
  if (fields.children.length) parts.push(fields);
  if (cutRows.has(row)) note("The data is too large for the page to hold this row's whole text.");
  if (data.hiddenColumns) note(`Not shown: ${counted(data.hiddenColumns, "more column")}.`);
  if (!data.columns.length && !data.pictures) note("This row has no cells to show. Look it up by its number.");
  byId("evidence").replaceChildren(...parts);
}

function rangeOf(row) {
  const [low, high] = adviceOn(row, "plausible") ?? [null];
  if (low === null || high === null) return [];
  const value = parseFloat(data.labels[row]) / (spelling.percent ? 100 : 1);
  const digits = Math.max(3, 2 + Math.ceil(Math.log10(Math.max(-low, high) / (high - low) || 1)));
  const rounded = (number) => {
    const shown = Number((number * (spelling.percent ? 100 : 1)).toPrecision(Math.min(digits, 15)));
    return spelt(`${shown}${spelling.percent ? "%" : ""}`);
  };
  const [least, most] = [Math.min(low, value), Math.max(high, value)];
  const scale = element("div", "scale", element("i", "span"), element("i", "dot"));
  for (const [name, number] of Object.entries({ low, high, value })) {
    scale.style.setProperty(`--${name}`, `${(100 * (number - least)) / (most - least || 1)}%`);
  }
  return [element("p", "", "Plausible: ", element("b", "", `${rounded(low)} to ${rounded(high)}`)), scale];
}

function adviceLine(row) {
  const line = element("p", "advice", verdictTag(row));
  const [wrong, rarity] = [adviceOn(row, "wrong"), adviceOn(row, "rarity")];
  if (isBlind(row)) line.append(element("span", "muted", "Its label is hidden, so as not to sway you."));
  else if (verdictOf(row) !== "not judged" && wrong !== null) {
    const chance = wrong > 0.99 ? "over 99" : wrong < 0.01 ? "under 1" : Math.round(100 * wrong);
    line.append(element("span", "", `${chance}% chance it is wrong`));
    if (rarity >= 0.5) line.append(element("span", "muted", `rarity ${rarity.toFixed(2)}`));
  }
  return line;
}

function drawFacts(row) {
  const facts = isBlind(row)
    ? [caption("What is the true"), element("p", "label", isolated(data.target), "?")]
    : [caption(data.votes ? "Combined label" : isolated(data.target)), element("p", "label", isolated(spelt(labelOf(row), row)))];
  if (advice) facts.push(adviceLine(row), ...rangeOf(row));
  const [label, filed, overruled] = [decisions.of(row), decisions.inFile(row), decisions.overruled(row)];
  const remark = (kind, text, name) => name && facts.push(element("p", kind, text, strong(name)));
  remark("", "Likely slip: ", adviceOn(row, "slips"));
  remark("decided", label === filed ? "The file's decision: " : "Your decision: ", spelt(label, row));
  remark("caution", "This browser had: ", spelt(overruled, row));
  remark("caution", "The file had: ", filed !== label && spelt(filed, row));
  byId("facts").replaceChildren(...facts);
}

function drawVotes(row) {
  const given = votesOf(row);
  const tallies = [...Map.groupBy(given, ([, label]) => label)].sort((a, b) => b[1].length - a[1].length);
  const lines = tallies.map(([label, votes]) => {
    const names = votes.map(([who]) => isolated(data.votes.annotators[who]));
    const top = element("p", "top", isolated(label), element("b", "", count(votes.length)));
    const line = element("div", "vote", top, element("p", "voters", ...names));
    line.style.setProperty("--share", `${(100 * votes.length) / given.length}%`);
    return line;
  });
  byId("votes").replaceChildren(...(given.length ? [caption(counted(given.length, "vote")), ...lines] : []));
}

function choice(label, key, ...text) {
  const button = element("button", "choice", ...(key ? [element("kbd", "", keyCap(key))] : []), element("span", "", ...text));
  button.dataset.label = label;
  return button;
}

// What Enter would choose from, in order. A new class comes last, and never by Enter alone.
function matches(typed) {
  const [known, added] = [classesLike(typed), newClass(typed)];
  return { names: added ? [...known, added] : known, added, first: known.length ? 0 : -1 };
}

let picked = null; // the match that the arrow keys have moved to

function drawChoices(row) {
  const [label, suggested, typed] = [labelOf(row), suggestionOf(row), byId("answer").value.trim()];
  const keep = choice(label, KEEP, ...(label ? ["Keep ", strong(spelt(label, row))] : ["No label to keep"]));
  const take = choice(suggested, SUGGEST, ...(suggested ? ["Suggested: ", strong(spelt(suggested, row))] : ["No suggestion"]));
  // Both keep their place from row to row, so that the classes do not move under the pointer.
  [keep.disabled, take.disabled] = [!label, !suggested];
  byId("quick").replaceChildren(...(labelled ? [keep] : []), ...(advice ? [take] : []));
  byId("quick").classList.toggle("blind", isBlind(row));
  if (!classes) return;
  const { names, added, first } = typed ? matches(typed) : { names: everyClass() };
  const buttons = names.map((name, place) => {
    const isPicked = typed && place === (picked ?? first);
    const text = name === added ? ["New class: ", strong(name)] : [isolated(name)];
    const button = choice(name, typed ? isPicked && "↵" : classKeys?.[place], ...text);
    button.ariaPressed = Boolean(typed ? isPicked : name === decisions.of(row));
    return button;
  });
  byId("choices").replaceChildren(...buttons);
  byId("choices").classList.toggle("many", !typed && names.length > 6);
  if (typed) buttons[picked ?? first]?.scrollIntoView({ block: "nearest" });
}

function drawEnd() {
  const open = queue.rows.filter(isOpen).length;
  const [title, text] = !queue.rows.length
    ? ["No such row", queue.search ? "No row holds that text. Escape clears the search." : "No row passes these filters."]
    : open
      ? ["That was the last row", `Still undecided: ${counted(open, "row")}.`]
      : decisions.ending;
  byId("done-title").textContent = title;
  byId("done-text").textContent = text;
  byId("resume").hidden = !open;
  byId("done-finish").hidden = !queue.rows.length;
}

let drawn; // the row on show

function drawCard() {
  const { row } = queue;
  byId("evidence").hidden = byId("panel").hidden = row === undefined;
  byId("done").hidden = row !== undefined;
  if (row === undefined) drawEnd();
  else for (const part of [drawEvidence, drawFacts, drawChoices, drawVotes]) part(row);
  if (row !== drawn) for (const id of ["evidence", "panel", "choices"]) byId(id).scrollTop = 0;
  drawn = row;
}
