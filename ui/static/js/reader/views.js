// A page's two views, formatted and as numbered lines, each with some ranges of lines marked.

import { highlight } from "../code.js";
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
  const lines = page.text.split("\n");
  for (const block of root.querySelectorAll("[data-first]")) {
    const first = Number(block.dataset.first);
    let last = Number(block.dataset.last);
    // The parser counts the blank lines after a list item as part of it.
    while (last > first && !lines[last - 1]?.trim()) last -= 1;
    const touching = overlapping(ranges, first, last);
    if (!touching.length) continue;
    if (block.matches(".code")) markCode(block, touching);
    else if (!block.querySelector("[data-first]")) block.classList.add("marked");
    else if (block.matches("li")) markItemText(block, touching);
  }
  return root;
}

/** An item of a tight list holds its text directly, above any block nested in it. */
function markItemText(item, ranges) {
  const first = Number(item.dataset.first);
  const nested = Number(item.querySelector("[data-first]").dataset.first);
  if (nested === first || !overlapping(ranges, first, nested - 1).length) return;
  const nodes = [...item.childNodes];
  const text = nodes.slice(
    0,
    nodes.findIndex((node) => node.matches?.("[data-first], .table")),
  );
  item.prepend(h("div.marked", {}, text));
}

/** Colours run across lines, so the mark is a band behind them rather than a tag around them. */
function markCode(block, ranges) {
  const pre = block.querySelector("pre");
  const top = Number(block.dataset.codeFrom);
  const bottom = top + pre.textContent.split("\n").length - 1;
  for (const [from, to] of overlapping(ranges, top, bottom)) {
    const band = h("span.marked.band");
    band.style.setProperty("--above", Math.max(from, top) - top);
    band.style.setProperty("--lines", Math.min(to, bottom) - Math.max(from, top) + 1);
    pre.before(band);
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
