// The parts of an answer that the docs do not support. The server follows each with a bold warning.

import { h } from "../dom.js";
import { renderMarkdown } from "../markdown.js";
import { t } from "../words.js";

const WARNING = "⚠ Not found in the docs.";

/** Highlights each part of a rendered answer up to its warning. */
export function markUnsupported(root, parts) {
  const warnings = [...root.querySelectorAll("strong")].filter((b) => b.textContent === WARNING);
  for (const [n, warning] of warnings.entries()) {
    warning.classList.add("warning-label");
    warning.textContent = t("⚠ Not found in the docs.");
    if (!warning.previousSibling) {
      warning.parentElement.previousElementSibling?.classList.add("unsupported");
      continue;
    }
    const mark = h("mark.unsupported");
    let left = renderMarkdown(parts[n] ?? "").textContent.trim().length + 1;
    for (let node; left > 0 && (node = warning.previousSibling);) {
      if (node instanceof Text && node.length > left) node = node.splitText(node.length - left);
      left -= node.textContent.length;
      mark.prepend(node);
    }
    warning.before(mark);
  }
}
