// How the estimates have moved from round to round: small beside the list, and large on their own tab.
const percent = (share) => `${Math.round(100 * share)}%`;
const figure = (number) => Number(number.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
const CHARTS = [
  { name: "wrong", title: classes ? "Wrong labels" : "Wrong values", format: percent },
  { name: "score", rival: "plain", title: classes ? "Model's score" : "Model's error", format: classes ? percent : figure },
  { name: "changed", title: "Predictions changed", format: (number) => count(Math.round(number)) },
];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function chart({ name, rival, title, format }, history, isLarge) {
  const [width, height, left, bottom] = isLarge ? [340, 190, 46, 26] : [70, 26, 3, 3];
  const pointsOf = (series) => history.filter((round) => Number.isFinite(round[series])).map((round) => [round.checks, round[series]]);
  const lines = [...(isLarge && rival ? [rival] : []), name].map((series) => [series === name ? "ours" : "plain", pointsOf(series)]);
  const values = lines.flatMap(([, points]) => points.map(([, value]) => value));
  // A share's axis spans 20 points at least, so that chance does not look like a trend.
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [low, high] = format === percent ? [Math.max(0, least - 0.1), Math.min(1, most + 0.1)] : [0, most || 1];
  const [first, last] = [history[0].checks, history.at(-1).checks];
  const x = (checks) => left + ((width - left - (isLarge ? 14 : 3)) * (checks - first)) / (last - first || 1);
  const y = (value) => height - bottom - ((height - bottom - (isLarge ? 10 : 3)) * (value - low)) / (high - low);
  const parts = [];
  if (isLarge && values.length) {
    for (const value of [low, (low + high) / 2, high]) {
      parts.push(shape("path", { class: "grid", d: `M${left} ${y(value)}H${width - 14}` }));
      parts.push(shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)));
    }
    parts.push(shape("text", { x: left, y: height - 6 }, count(first)));
    parts.push(shape("text", { x: width - 14, y: height - 6, "text-anchor": "end" }, counted(last, "check")));
  }
  for (const [kind, points] of lines) {
    parts.push(shape("polyline", { class: kind, points: points.map(([checks, value]) => `${x(checks)},${y(value)}`).join(" ") }));
    for (const [checks, value] of isLarge ? points : points.slice(-1)) {
      parts.push(shape("circle", { class: kind, cx: x(checks), cy: y(value), r: isLarge ? 3 : 2.5 }, shape("title", {}, `${format(value)} after ${counted(checks, "check")}`)));
    }
  }
  const now = history.at(-1)[name];
  const drawing = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, by the number of checks` }, ...parts);
  const tile = element(isLarge ? "section" : "span", "chart", element("span", "muted", title), element("b", "", Number.isFinite(now) ? format(now) : "–"), drawing);
  if (isLarge && !values.length) tile.append(element("p", "muted", "This comes with the next rounds."));
  else if (isLarge && rival) tile.append(element("p", "legend", element("i", "ours"), "With your checks", element("i", "plain"), "The plain model"));
  return tile;
}

function drawProgress(history) {
  byId("guide").replaceChildren(...CHARTS.map((each) => chart(each, history, false)));
  byId("charts").replaceChildren(...CHARTS.map((each) => chart(each, history, true)));
}
