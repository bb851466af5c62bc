// TeX in Markdown. Docs are full of prices and shell variables, which the usual plugins take for
// formulas, so the delimiters count only around what can be nothing else.

import { h } from "../dom.js";

const BLOCK = /^(?:\$\$([^]+?)\$\$|\\\[([^]+?)\\\])\s*$/;
const INLINE = [
  /(?<![\w$])\$\$((?![\s,.)])[^$`\n]+?| [^$`\n]+? )\$\$(?![\w$])/y,
  /(?<![\w$])\$(?![\s,.;)])((?:[^$`\\\n]|\\.)*?(?:[^\s$`\\/:=,;("'-]|\\\W))\$(?![\w${(])/y,
  /\\\((.+?)\\\)/y,
  /\\\[(.+?)\\\]/y,
];
// Markdown also escapes brackets with a backslash.
const LIKE_TEX = /\\[A-Za-z]{2}|[\^=]|_\{|^ .* $|^[A-Za-z](?:_\w)?$/s;
const LIKE_PROSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。、]|\w,? [a-z]{2,} \w/u;
const LONGEST = 4000;

const isTex = (opening, tex) =>
  opening === "$" ? !LIKE_PROSE.test(tex) || tex.includes("\\") : LIKE_TEX.test(tex);

function inline(state, silent) {
  if (!"$\\".includes(state.src[state.pos])) return false;
  const text = state.src.slice(0, Math.min(state.posMax, state.pos + LONGEST));
  for (const pattern of INLINE) {
    pattern.lastIndex = state.pos;
    const found = pattern.exec(text);
    if (!found || !isTex(found[0][0], found[1])) continue;
    if (!silent) state.push("maths", "tex-maths", 0).content = found[1];
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}

function block(state, start, end, silent) {
  const opening = state.src.substr(state.bMarks[start] + state.tShift[start], 2);
  if (!["$$", "\\["].includes(opening) || state.sCount[start] - state.blkIndent > 3) return false;
  let text = "";
  for (let line = start; line < end && !state.isEmpty(line) && text.length < LONGEST; line += 1) {
    text += state.getLines(line, line + 1, state.blkIndent, true);
    const found = text.trim().match(BLOCK);
    if (!found) continue;
    if (found[1] ? found[1].includes("$$") : !LIKE_TEX.test(found[2])) return false;
    if (silent) return true;
    state.line = line + 1;
    const token = state.push("maths", "tex-maths", 0);
    Object.assign(token, { content: found[1] ?? found[2], map: [start, line + 1] });
    return true;
  }
  return false;
}

export function maths(parser) {
  parser.inline.ruler.before("escape", "maths", inline);
  parser.block.ruler.after("fence", "maths", block, { alt: ["paragraph", "list", "blockquote"] });
  parser.core.ruler.after("block", "maths", ({ tokens }) => {
    for (const token of tokens)
      if (token.type === "fence" && token.info.trim() === "math") token.type = "maths";
  });
  parser.renderer.rules.maths = (tokens, n, options, env, renderer) => {
    if (tokens[n].block) tokens[n].attrSet("class", "display");
    const tex = parser.utils.escapeHtml(tokens[n].content);
    return `<tex-maths${renderer.renderAttrs(tokens[n])}>${tex}</tex-maths>`;
  };
}

let library = null;

function loadLibrary() {
  const url = (name) => new URL(`../../vendor/temml/${name}`, import.meta.url);
  return new Promise((resolve) =>
    document.head.append(
      h("link", { rel: "stylesheet", href: url("Temml-Local.css") }),
      h("script", {
        src: url("temml.min.js"),
        onload: () => resolve(window.temml),
        onerror: () => resolve((library = null)),
      }),
    ),
  );
}

/** Shows its TeX until the library has come, and for good if that cannot read it. */
customElements.define(
  "tex-maths",
  class extends HTMLElement {
    async connectedCallback() {
      const temml = await (library ??= loadLibrary());
      if (!temml || this.children.length) return;
      const [tex, displayMode] = [this.textContent, this.matches(".display")];
      try {
        temml.render(tex, this, { displayMode, throwOnError: true, maxSize: [20, 300] });
      } catch {
        this.replaceChildren(h("code", {}, tex));
      }
    }
  },
);
