// What keys and typed answers mean.

// The first scheme in which no class's key could be taken for another class.
function keysOf(names) {
  const suggests = (key, name) => (/\d/.test(key) ? name.includes(key) : name.toLowerCase() === key);
  const isClear = (key, own, keys) =>
    /^[a-z\d]$/.test(key ?? "") &&
    keys.indexOf(key) === own &&
    names.every((name, other) => other === own || !suggests(key, name));
  const schemes = [
    (name) => name.toLowerCase(),
    (name) => name.replace(/\D/g, ""),
    (_, place) => "123456789"[place],
    (_, place) => "abcdefghi"[place],
  ];
  return schemes.map((scheme) => names.map(scheme)).find((keys) => keys.every(isClear));
}

const classKeys = classes && keysOf(classes); // Without them, the answer is typed.
const unlessAClass = (letter, spare) => (classes?.some((name) => name.toLowerCase() === letter) ? spare : letter);
const KEEP = unlessAClass("k", "=");
const SUGGEST = unlessAClass("s", "+");
const UNDO = unlessAClass("u", "backspace");
const keyCap = (key) => ({ backspace: "⌫" })[key] ?? key.toUpperCase();

// A Latin letter is itself, wherever the layout puts it. Other scripts, and the digit row
// of layouts such as the French one, go by the key's place.
function keyOf({ key, code, shiftKey }) {
  if (key.length === 1 && !/[a-z\d]/i.test(key)) {
    if (/^Digit\d$/.test(code) && !shiftKey) return code.at(-1);
    if (/^Key.$/.test(code) && /[^\p{ASCII}\p{Script=Latin}]/u.test(key)) return code.at(-1).toLowerCase();
  }
  return key.toLowerCase();
}

// The classes that hold the text, from the closest.
function classesLike(text) {
  const wanted = folded(text.trim());
  const distance = (name) => (name === text.trim() ? 0 : folded(name) === wanted ? 1 : folded(name).startsWith(wanted) ? 2 : 3);
  return classes.filter((name) => folded(name).includes(wanted)).sort((a, b) => distance(a) - distance(b));
}

// Either { label } or { refusal }.
function readAnswer(typed) {
  if (classes) {
    const [label] = classesLike(typed);
    return label ? { label } : { refusal: "No class has that name." };
  }
  const text = typed.trim().replace("−", "-");
  const number = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+([.,]\d+)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || Math.abs(number) > 1e30) {
    return { refusal: "Type a plain number, such as 1250 or -0.5, with no unit or thousands mark." };
  }
  const [, whole, mark, rest] = text.match(/^([+-]?[1-9]\d{0,2})([.,])(\d{3})$/) ?? [];
  if (mark === "," || (mark && data.decimalComma)) {
    return { refusal: `That could be two numbers. Type ${whole}${rest} or ${whole}${mark}${rest}0.` };
  }
  return { label: String(number) };
}
