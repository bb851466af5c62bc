// With no model there is no prose, and the passages themselves are the answer.

import { get } from "../api.js";
import { highlight } from "../code.js";
import { fill, h } from "../dom.js";
import { linesLabel, range } from "../format.js";
import { openingLines, plainText, renderMarkdown } from "../markdown.js";
import { resolveLinks } from "../reader/links.js";
import { t } from "../words.js";
import { linkToEvidence } from "./citations.js";

const HEADING = /^\s*#{1,6} +(.+)/;

/** The page's title, then the section's if the passage opens one. */
export function passageTitle(title, text) {
  const section = plainText(text.match(HEADING)?.[1] ?? "");
  return section && section !== title ? `${title} › ${section}` : title;
}

function passage(citation) {
  if (citation.unavailable)
    return h("li", {}, h("span.passage.muted", {}, t("No longer available")));
  const { file, lines, title, text } = citation;
  const body = h("div.prose", { dir: "auto" });
  function draw(markdown) {
    // A passage from inside a list is indented, which by itself would mean code.
    const indent = markdown.match(/^ *(?=\S)/m)?.[0] ?? "";
    fill(body, renderMarkdown(markdown.replace(new RegExp(`^${indent}`, "gm"), ""), 2));
    resolveLinks(body, citation);
    body.querySelectorAll("pre code").forEach(highlight);
  }
  draw(text.replace(HEADING, ""));
  // Only its page shows whether a passage starts inside a code block or a table.
  get(`page?${new URLSearchParams({ path: file })}`).then(
    (page) => {
      const opening = page.digest === citation.digest && openingLines(page.text, range(lines)[0]);
      if (opening) draw(opening + text);
    },
    () => {}, // The passage stands as it is; opening it says what is wrong with its page.
  );
  const link = h(
    "a.passage",
    {},
    h("span.title", { dir: "auto" }, passageTitle(title, text)),
    h("span.path", {}, `${file} · ${linesLabel(range(lines))}`),
  );
  return h("li", {}, linkToEvidence(link, [citation]), body);
}

export const passageList = (citations) =>
  h("ol.passages", { "aria-label": t("Passages") }, citations.map(passage));
