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
const typesWords = Boolean(classes && !classKeys);

// A key has one meaning. So a letter that may name or begin an answer is never a command.
const unlessAnAnswer = (letter, spare) => (typesWords || classKeys?.includes(letter) || classes?.some((name) => name.toLowerCase() === letter) ? spare : letter);
const KEEP = unlessAnAnswer("k", "arrowleft");
const SUGGEST = unlessAnAnswer("s", "arrowright");
const UNDO = unlessAnAnswer("u", "ctrl+z");
const SEARCH = typesWords && classes.some((name) => name.startsWith("/")) ? null : "/";
const keyCap = (key) => ({ arrowleft: "←", arrowright: "→", "ctrl+z": "Ctrl Z" })[key] ?? key.toUpperCase();

// A Latin letter is itself, wherever the layout puts it. Other scripts, and the digit row
// of layouts such as the French one, go by the key's place.
function keyOf({ key, code, shiftKey }) {
  if (key.length === 1 && !/[a-z\d]/i.test(key)) {
    if (/^Digit\d$/.test(code) && !shiftKey) return code.at(-1);
    if (/^Key.$/.test(code) && /[^\p{ASCII}\p{Script=Latin}]/u.test(key)) return code.at(-1).toLowerCase();
  }
  return key.toLowerCase();
}

// The data's classes, then those that only reviewers have named.
const everyClass = () => [...new Set([...classes, ...decisions.answers.filter(Boolean)])];
const wordsOf = (text) => folded(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

// The classes that hold the text, from the closest. Accents and punctuation play no part.
function classesLike(text) {
  const [wanted, words] = [folded(text), wordsOf(text)];
  const distance = (name) => {
    const [whole, own] = [folded(name), wordsOf(name)];
    return [
      name === text,
      whole === wanted,
      words.length && own.join(" ") === words.join(" "),
      whole.startsWith(wanted),
      words.length && words.every((word) => own.some((part) => part.startsWith(word))),
      whole.includes(wanted) || (words.length && words.every((word) => whole.includes(word))),
    ].findIndex(Boolean);
  };
  return everyClass().filter((name) => distance(name) >= 0).sort((a, b) => distance(a) - distance(b));
}

// The text as a class of its own, unless it spells a known one, or would be read as no value.
function newClass(text) {
  const plain = (name) => folded(name).replace(/\s+/g, " ").replace(/^(-?\d+)[.,]0+$|(?<=\w)\.$/, "$1");
  return [...everyClass(), ...data.noValue].some((name) => plain(name) === plain(text)) ? null : text;
}

// Either { label } or { refusal }. The number is read as the file spells its own.
function readNumber(typed) {
  const other = spelling.mark === "." ? "," : ".";
  let text = typed.replace("−", "-").replace(/[$€£¥]\s?|\s?[$€£¥]/, "");
  if (spelling.percent) text = text.replace(/\s?%$/, "");
  const thousands = new RegExp(`^[+-]?[1-9]\\d{0,2}([${other}]\\d{3})+([${spelling.mark}]\\d+)?$`);
  if (thousands.test(text)) {
    const whole = text.replaceAll(other, "");
    if (!spelling.thousands && /^[^.,]+[.,]\d+$/.test(text)) {
      return { refusal: `That could be two numbers. Type ${whole} or ${text.replace(other, spelling.mark)}.` };
    }
    text = whole;
  }
  const number = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+([.,]\d+)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || Math.abs(number) > 1e30) {
    return { refusal: `Type a number with no unit, such as 1250 or -0${spelling.mark}5.` };
  }
  // In the decisions file, a fourth decimal shows that the point is no mark of thousands.
  const digits = spelling.mark === "," ? String(number).replace(/\.\d{3}$/, "$&0") : String(number);
  return { label: spelling.percent ? `${digits}%` : digits };
}
