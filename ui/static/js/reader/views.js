// A page's two views, formatted and as numbered lines, each with some ranges of lines marked.

import { band, highlight } from "../code.js";
import { h } from "../dom.js";
import { renderMarkdown } from "../markdown.js";
import { resolveLinks } from "./links.js";

// A long page has hundreds of code blocks, so each is coloured as it nears the screen.
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearing.unobserve(target);
      highlight(target);
    }
  },
  { rootMargin: "400px" },
);

const overlapping = (ranges, first, last) =>
  ranges.filter(([from, to]) => from <= last && to >= first);

export function formatted(page, ranges) {
  const root = h(
    "article.prose.page",
    { lang: page.language, dir: "auto" },
    renderMarkdown(page.text),
  );
  resolveLinks(root, page);
  nearing.disconnect();
  for (const code of root.querySelectorAll("pre code")) nearing.observe(code);
  markBlocks(root, page.text.split("\n"), ranges);
  for (const box of page.boxes) frame(root, box);
  return root;
}

/** Puts a frame around a warning or a tab, which the text only starts with a label. */
function frame(root, { first, last, tone }) {
  const label = root.querySelector(`p[data-first="${first}"]`);
  if (!label) return;
  const box = h(`div.box.${tone}`);
  label.before(box);
  const startOf = (block) => (block.dataset.first ? block : block.lastElementChild)?.dataset.first;
  while (box.nextElementSibling && startOf(box.nextElementSibling) <= last)
    box.append(box.nextElementSibling);
}

function markBlocks(root, lines, ranges) {
  const isBlank = (number) => /^[\s>]*$/.test(lines[number - 1] ?? "");
  const shown = new Set();
  const blocks = [...root.querySelectorAll("[data-first]")];
  for (const block of blocks) {
    const first = Number(block.dataset.first);
    // The row of dashes belongs to a table's header.
    let last = Number(block.dataset.last) + block.matches("thead > tr");
    if (!overlapping(ranges, first, last).length) continue;
    const nested = block.querySelector("[data-first]");
    if (nested && !block.matches("li, dd")) continue;
    if (nested) last = nested.dataset.first - 1;
    // The parser counts the blank lines after a list item as part of it.
    while (last >= first && isBlank(last)) last -= 1;
    const touching = last < first ? [] : overlapping(ranges, first, last);
    if (!touching.length) continue;
    for (let number = first; number <= last; number += 1) shown.add(number);
    if (block.matches(".code")) markCode(block, touching);
    else if (nested) markItemText(block);
    else block.classList.add("marked");
  }
  // What has no form of its own, such as a link's definition, is shown as it is written.
  for (const [index, text] of lines.entries()) {
    const number = index + 1;
    if (shown.has(number) || isBlank(number) || !overlapping(ranges, number, number).length) continue;
    const next = [...root.children].find((block) => block.dataset.first > number);
    const line = h("pre.written.marked", { "data-first": number, "data-last": number }, text);
    root.insertBefore(line, next ?? null);
  }
}

/** An item of a tight list holds its text directly, above any block nested in it. */
function markItemText(item) {
  const nodes = [...item.childNodes];
  const end = nodes.findIndex((node) => node.matches?.("[data-first]"));
  item.prepend(h("div.marked", {}, nodes.slice(0, end)));
}

/** The bar stands for the lines of a block that are no rows: its fences and its directives. */
function markCode(block, ranges) {
  const { first, codeFrom, offsets } = block.dataset;
  const numbers = offsets.split(",").map((offset) => Number(codeFrom) + Number(offset));
  for (const [from, to] of ranges) {
    const rows = numbers.filter((number) => from <= number && number <= to);
    if (rows.length)
      block.querySelector("pre").before(band("marked", numbers.indexOf(rows[0]), rows.length));
    if (!rows.length || (from <= first && block.querySelector(".title")))
      block.querySelector(".code-bar").classList.add("marked");
  }
}

export function numbered(page, ranges) {
  const lines = page.text.replace(/\n$/, "").split("\n");
  const line = (text, number) =>
    h(
      overlapping(ranges, number, number).length ? "div.marked" : "div",
      { "data-first": number },
      text,
    );
  return h(
    "div.numbered",
    { lang: page.language },
    lines.map((text, n) => line(text, n + 1)),
  );
}
