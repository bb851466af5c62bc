// Finds marked lines again after their page has changed. The same words under another heading or
// tab say something else, so lines are known by their text and by their context.

const MOST_COPIES = 50;
const LABEL = /^[ \t>]*\*\*(?!Note|Tip|Info|Warning|Caution|Important|Danger).*\*\*[:：]?[ \t]*$/;

const TABLE = Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit += 1) byte = (byte >>> 1) ^ (byte & 1 ? 0xedb88320 : 0);
  return byte;
});

function crc32(text) {
  const step = (sum, byte) => (sum >>> 8) ^ TABLE[(sum ^ byte) & 255];
  return (~new TextEncoder().encode(text).reduce(step, -1) >>> 0).toString(16);
}

const isBlank = (line) => /^[ \t]*$/.test(line);
const indentOf = (line) => line.match(/^[ \t]*/)[0].length;

/** What a line stands under: less indented lines, the nearest label, and the headings. */
function above(lines, headings, first) {
  const earlier = headings.filter(({ line }) => line <= first);
  const found = [];
  let indent = indentOf(lines[first - 1]);
  for (const line of lines.slice(earlier.at(-1)?.line ?? 0, first - 1).reverse()) {
    if (!LABEL.test(line) && (isBlank(line) || indentOf(line) >= indent)) continue;
    found.push(line);
    indent = indentOf(line);
    if (LABEL.test(line)) break;
  }
  let level = Infinity;
  for (const heading of earlier.reverse()) {
    if (heading.level >= level || heading.line === 1) continue;
    found.push(heading.text);
    level = heading.level;
  }
  return found;
}

/**
 * The contexts of each copy of a text, as `context_of` in agent/grounding/context.py makes them.
 * The second, which counts the line before, is a copy's own if the first does not set it apart.
 */
function contexts({ text, headings }, firsts) {
  if (firsts.length > MOST_COPIES) return firsts.map(() => ({ all: [], own: "" }));
  const lines = text.split("\n");
  const before = (first) => lines.slice(0, first - 1).findLast((line) => !isBlank(line)) ?? "";
  const plain = firsts.map((first) => above(lines, headings, first).join("\n"));
  const closer = firsts.map((first, n) => `${plain[n]}\n\n${before(first)}`);
  const count = (keys, key) => keys.filter((other) => other === key).length;
  const name = (keys, n) =>
    crc32(`${keys[n]}\n${count(keys.slice(0, n), keys[n])}/${count(keys, keys[n])}`);
  return firsts.map((_, n) => {
    const all = [name(plain, n), name(closer, n)];
    return { all, own: all[count(plain, plain[n]) > 1 ? 1 : 0] };
  });
}

/** Each range of whole lines that has this length and checksum. */
function copies(text, length, sum) {
  const found = [];
  let at = 0;
  for (const [n, line] of text.split("\n").entries()) {
    const copy = text.slice(at, at + length);
    if (copy.length === length && (text[at + length] ?? "\n") === "\n" && crc32(copy) === sum)
      found.push([n + 1, n + copy.split("\n").length]);
    at += line.length + 1;
  }
  return found;
}

/** Names cited lines in an address, without giving their words away. */
export const markOf = ({ text, context }) =>
  context ? `${text.length}-${crc32(text)}-${context}` : "";

export function markAt(page, [first, last]) {
  const text = page.text.split("\n").slice(first - 1, last).join("\n");
  const firsts = copies(page.text, text.length, crc32(text)).map(([line]) => line);
  return markOf({ text, context: contexts(page, firsts)[firsts.indexOf(first)]?.own });
}

/** The range that the mark names in the page as it is now, if there is one. */
export function findMark(page, mark) {
  const [length, sum, context] = mark.split("-");
  const ranges = copies(page.text, Number(length), sum);
  const firsts = ranges.map(([first]) => first);
  return ranges[contexts(page, firsts).findIndex(({ all }) => all.includes(context))];
}
