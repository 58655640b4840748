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
  groups.forEach((rows, place) => rows.has(row) && head.append(isolated(advice.groups[place].name, "chip")));
  const [parts, fields] = [[head], element("dl", "")];
  const note = (text) => parts.push(element("p", "muted", text));
  if (data.pictures?.[row]) parts.push(enlargeable(row));
  else if (data.pictures) note("This picture did not fit in the page. Open its file.");
  for (const { name, cells, prose, path } of data.columns) {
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
  byId("evidence").scrollTop = 0;
}

function rangeOf(row) {
  const [[low, high], value] = [advice.plausible[row], Number(data.labels[row])];
  if (low === null || high === null) return [];
  const digits = Math.max(3, 2 + Math.ceil(Math.log10(Math.max(-low, high) / (high - low) || 1)));
  const rounded = (number) => String(Number(number.toPrecision(Math.min(digits, 15))));
  const [least, most] = [Math.min(low, value), Math.max(high, value)];
  const scale = element("div", "scale", element("i", "span"), element("i", "dot"));
  for (const [name, number] of Object.entries({ low, high, value })) {
    scale.style.setProperty(`--${name}`, `${(100 * (number - least)) / (most - least || 1)}%`);
  }
  return [element("p", "", "Plausible: ", element("b", "", `${rounded(low)} to ${rounded(high)}`)), scale];
}

function drawFacts(row) {
  const facts = labelled
    ? [caption(isolated(data.target)), element("p", "label", isolated(data.labels[row]))]
    : [element("h2", "", "What is the true ", isolated(data.target), "?")];
  if (advice) {
    const line = element("p", advice.rarity ? "advice two-lines" : "advice", verdictTag(row));
    const [wrong, rarity] = [advice.wrong[row], advice.rarity?.[row]];
    const chance = wrong > 0.99 ? "over 99" : wrong < 0.01 ? "under 1" : Math.round(100 * wrong);
    if (verdictOf(row) !== "not judged" && wrong !== null) {
      line.append(element("span", "", `${chance}% chance it is wrong`));
      if (rarity >= 0.5) line.append(element("span", "muted", `rarity ${rarity.toFixed(2)}`));
    }
    facts.push(line, ...(advice.plausible ? rangeOf(row) : []));
    if (advice.slips?.[row]) facts.push(element("p", "", "Likely slip: ", element("b", "", advice.slips[row])));
  }
  const [label, filed, overruled] = [decisions.of(row), decisions.inFile(row), decisions.overruled(row)];
  const remark = (kind, text, name) => facts.push(element("p", kind, text, element("b", "", isolated(name))));
  if (label) remark("decided", label === filed ? "The file's decision: " : "Your decision: ", label);
  if (overruled) remark("caution", "This browser had: ", overruled);
  if (filed && filed !== label) remark("caution", "The file had: ", filed);
  byId("facts").replaceChildren(...facts);
}

function drawVotes(row) {
  const given = data.votes?.rows[row] ?? [];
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

function drawChoices(row) {
  const [label, suggested, typed] = [data.labels[row], suggestionOf(row), byId("answer").value.trim()];
  const keep = choice(label, KEEP, "Keep ", element("b", "", isolated(label)));
  const take = choice(suggested, SUGGEST, ...(suggested ? ["Suggested: ", element("b", "", isolated(suggested))] : ["No suggestion"]));
  // Both keep their place from row to row, so that the classes do not move under the pointer.
  [keep.disabled, take.disabled] = [!label, !suggested];
  byId("quick").replaceChildren(...(labelled ? [keep] : []), ...(advice ? [take] : []));
  const names = !classes ? [] : typed ? classesLike(typed) : classes;
  const buttons = names.map((name, place) => {
    const button = choice(name, typed ? !place && "↵" : classKeys?.[place], isolated(name));
    button.ariaPressed = name === decisions.of(row);
    return button;
  });
  byId("choices").replaceChildren(...buttons);
}

function drawEnd() {
  const open = queue.rows.filter((row) => decisions.isOpen(row)).length;
  const [title, text] = !queue.rows.length
    ? ["No such row", queue.search ? "No row holds that text. Escape clears the search." : "No row passes these filters."]
    : open
      ? ["That was the last row", `Still undecided: ${counted(open, "row")}.`]
      : ["This list is done", "Download your decisions, and give the file to endebias as --decisions."];
  byId("done-title").textContent = title;
  byId("done-text").textContent = text;
  byId("resume").hidden = !open;
  byId("done-download").hidden = !queue.rows.length;
}

function drawCard() {
  const { row } = queue;
  byId("evidence").hidden = byId("panel").hidden = row === undefined;
  byId("done").hidden = row !== undefined;
  if (row === undefined) return drawEnd();
  for (const part of [drawEvidence, drawFacts, drawChoices, drawVotes]) part(row);
}
