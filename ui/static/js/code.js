// Code blocks: a title, a copy button and colours.

import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { readFence } from "./markdown/fence.js";
import { t } from "./words.js";

const LONGEST_HIGHLIGHTED = 20_000;
const ALIASES = { mdx: "markdown", jsonc: "json", json5: "json", pycon: "python-repl", env: "ini" };

let library = null;

/** `data-offsets` says which of the written lines each row shows. */
export function codeBlock(text, info) {
  const { language, title, rows } = readFence(text, info);
  const code = h("code", { "data-language": language }, rows.map((row) => row.text).join("\n"));
  return h(
    "div.code",
    { "data-offsets": rows.map((row) => row.offset).join() },
    h(
      "div.code-bar",
      {},
      title && h("span.title", { title }, title),
      h("span", {}, language || "text"),
      copyButton(t("Copy the code"), () => code.textContent),
    ),
    rows.map(({ tone }, n) => tone && band(tone, n, 1)),
    h("pre", { tabindex: 0, dir: "ltr" }, code),
  );
}

/** Colours run across lines, so rows stand out by a band behind them rather than a tag around them. */
export function band(kind, above, rows) {
  const element = h(`span.band.${kind}`);
  element.style.setProperty("--above", above);
  element.style.setProperty("--lines", rows);
  return element;
}

/** The highlighter is the page's largest file, so it loads with the first code block. */
export async function highlight(code) {
  const language = ALIASES[code.dataset.language] ?? code.dataset.language;
  if (!language || code.textContent.length > LONGEST_HIGHLIGHTED) return;
  library ??= import("../vendor/highlight.js/highlight.min.js");
  const hljs = (await library).default;
  if (!hljs.getLanguage(language)) return;
  code.innerHTML = hljs.highlight(code.textContent, { language, ignoreIllegals: true }).value;
}
