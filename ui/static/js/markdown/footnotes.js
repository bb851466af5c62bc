// Footnotes. They stay where they are written, so that the page keeps the order of its lines, and a
// note that nothing refers to is still shown.

import footnote from "../../vendor/markdown-it-footnote/index.js";

// The server takes the colon from a note that other parsers would take for a link's definition.
const SHORT_NOTE = /^([ \t>]*(\[\^[^\]\s]+\]))(?= +\S+ *(?:$|["'(]))/gm;

export function footnotes(parser) {
  // `^[a-z]` in a sentence is a pattern far more often than a note.
  parser.use(footnote).disable(["footnote_inline", "footnote_tail"]);
  parser.core.ruler.before("block", "short_notes", (state) => {
    const { src } = state;
    state.src = src.replace(SHORT_NOTE, (all, start, name, at) => {
      const isReferred = src.indexOf(name) < at && !src.includes(`${name}:`);
      const inCode = () => src.slice(0, at).match(/^[ \t>]*(```|~~~)/gm)?.length % 2;
      return isReferred && !inCode() ? `${start}:` : all;
    });
  });
  const anchor = ({ meta }) => parser.utils.escapeHtml(`fn:${meta.label}`);
  Object.assign(parser.renderer.rules, {
    footnote_ref: (tokens, n) =>
      `<sup><a href="#${anchor(tokens[n])}">[${tokens[n].meta.id + 1}]</a></sup>`,
    footnote_reference_open(tokens, n, options, env) {
      const number = env.footnotes.refs[`:${tokens[n].meta.label}`] + 1 || "*";
      return `<div class="footnote" data-anchor="${anchor(tokens[n])}"><span>[${number}]</span>`;
    },
    footnote_reference_close: () => "</div>",
  });
}
