// Markdown to elements. Pages, questions and answers are not trusted: the parser's HTML is off,
// so tags come out as text; images are never fetched; and only web and mail links stay links.

import cjkFriendly from "../vendor/markdown-it-cjk-friendly/index.js";
import deflist from "../vendor/markdown-it-deflist/index.js";
import { tasklist } from "../vendor/markdown-it-tasklist/index.js";
import markdownit from "../vendor/markdown-it/markdown-it.min.js";
import { codeBlock } from "./code.js";
import { h } from "./dom.js";
import { withEmoji } from "./markdown/emoji.js";
import { readFence, withoutColours } from "./markdown/fence.js";
import { footnotes } from "./markdown/footnotes.js";
import { maths } from "./markdown/maths.js";
import { bareUrls } from "./markdown/urls.js";
import { t } from "./words.js";

const parser = markdownit({ html: false, linkify: true });
for (const plugin of [bareUrls, cjkFriendly, deflist, footnotes, maths]) parser.use(plugin);
parser.use(tasklist, { label: false });

const { escapeHtml, unescapeAll } = parser.utils;
const { rules } = parser.renderer;

// A table cell has no other way to break a line.
rules.text = (tokens, n) =>
  withEmoji(tokens[n].content)
    .split(/<br ?\/?>/i)
    .map(escapeHtml)
    .join("<br>");
rules.image = (tokens, n) =>
  `<span class="image">${escapeHtml(tokens[n].content || t("Image"))}</span>`;
rules.fence = rules.code_block = (tokens, n, options, env, renderer) => {
  tokens[n].attrSet("data-info", unescapeAll(tokens[n].info).trim());
  // The first line of a fenced block is the fence, not code.
  tokens[n].attrSet("data-code-from", String(tokens[n].map[0] + (tokens[n].markup ? 2 : 1)));
  return `<pre${renderer.renderAttrs(tokens[n])}><code>${escapeHtml(tokens[n].content)}</code></pre>`;
};

parser.core.ruler.push("attributes", ({ tokens }) => {
  for (const token of tokens) {
    if (token.map && token.type !== "inline") {
      token.attrSet("data-first", String(token.map[0] + 1));
      token.attrSet("data-last", String(Math.max(token.map[1], token.map[0] + 1)));
    }
    // The security policy forbids the style attribute with which the parser aligns a column.
    const style = token.attrs?.find(([name]) => name === "style");
    style?.splice(0, 2, "data-align", style[1].replace("text-align:", ""));
  }
});

// The parser takes a lone carriage return for a line break, and the server does not.
const parse = (text, env = {}) => parser.parse(text.replace(/\r(?!\n)/g, " "), env);

export const isWebLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

export function linkOut(link, url) {
  return Object.assign(link, { href: url, target: "_blank", rel: "noopener noreferrer" });
}

/**
 * Blocks carry their source lines as `data-first` and `data-last`, and links their target as
 * `data-target`. Only a web link has an `href`: the caller gives one to those it recognises.
 * Headings move down by `demote` levels, to fit the page's outline.
 */
export function renderMarkdown(text, demote = 1) {
  const env = {};
  const tokens = parse(text, env);
  for (const token of tokens) {
    if (!token.type.startsWith("heading_")) continue;
    if (token.nesting > 0) token.attrSet("data-level", token.tag[1]);
    token.tag = `h${Math.min(6, Number(token.tag[1]) + demote)}`;
  }
  const template = document.createElement("template");
  template.innerHTML = parser.renderer.render(tokens, parser.options, env);
  const root = document.adoptNode(template.content);

  for (const link of root.querySelectorAll("a")) {
    const target = (link.dataset.target = link.getAttribute("href"));
    if (isWebLink(target)) linkOut(link, target);
    else link.removeAttribute("href");
  }
  for (const pre of root.querySelectorAll("pre")) {
    const block = codeBlock(pre.textContent, pre.dataset.info);
    Object.assign(block.dataset, pre.dataset);
    pre.replaceWith(block);
  }
  for (const box of root.querySelectorAll("input")) {
    box.removeAttribute("id");
    box.ariaLabel = box.checked ? t("Done") : t("Not done");
  }
  for (const table of root.querySelectorAll("table")) {
    const scroller = h("div.table", { tabindex: 0 });
    Object.assign(scroller.dataset, table.dataset);
    table.replaceWith(scroller);
    scroller.append(table);
  }
  return root;
}

/** One line of Markdown, such as a notice with `code` in it. Links are left as text. */
export function renderLine(text) {
  return parser.parseInline(text, {})[0].children.map(({ type, content, markup }) => {
    if (type === "code_inline") return h("code", {}, content);
    return type.endsWith("break") ? " " : type.startsWith("link_") ? "" : content || markup;
  });
}

/** The words of some Markdown, without its markup or headings. */
export function plainText(text) {
  const tokens = parse(withoutColours(text));
  function words({ type, content, info, children }) {
    if (type === "fence") return readFence(content, info).rows.map((row) => row.text).join(" ");
    if (type === "inline") return children.map(words).join("");
    return type.endsWith("break") ? " " : type === "text" ? withEmoji(content) : content;
  }
  return tokens
    .filter((token, n) => tokens[n - 1]?.type !== "heading_open")
    .map(words)
    .join(" ")
    .replace(/\s+/g, " ")
    .trim();
}

/** The fence or the header row of the block that `line` is in the middle of, or "". */
export function openingLines(text, line) {
  const sizes = { fence: 1, table_open: 2 };
  const blocks = [];
  parser.block.parse(text.replaceAll("\r", " "), parser, {}, blocks);
  const block = blocks.find(
    ({ type, map }) => type in sizes && map[0] + sizes[type] < line && line <= map[1],
  );
  return block ? `${text.split("\n").splice(block.map[0], sizes[block.type]).join("\n")}\n` : "";
}

/** A URL as the parser writes it in a link. */
export const asTarget = (url) => parser.normalizeLink(url);
