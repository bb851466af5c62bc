// Code blocks: a label, a copy button and colours.

import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { t } from "./words.js";

const LONGEST_HIGHLIGHTED = 20_000;
const ALIASES = { mdx: "markdown", jsonc: "json", json5: "json", pycon: "python-repl", env: "ini" };

let library = null;

export function codeBlock(text, info) {
  const language = info.match(/^[\w+#-]+/)?.[0].toLowerCase() ?? "";
  const code = h("code", { "data-language": language }, text.replace(/\n$/, ""));
  return h(
    "div.code",
    {},
    h(
      "div.code-bar",
      {},
      h("span", {}, language || "text"),
      copyButton(t("Copy the code"), () => code.textContent),
    ),
    h("pre", { tabindex: 0, dir: "ltr" }, code),
  );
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
