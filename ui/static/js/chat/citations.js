// An answer's citations: numbered in its text, listed under it, and each opening the reader.

import { linkToPage } from "../address.js";
import { fill, h } from "../dom.js";
import { linesLabel, range } from "../format.js";
import { asTarget } from "../markdown.js";
import { t } from "../words.js";

export function linkToEvidence(link, citations) {
  const [{ file, digest }] = citations;
  const lines = citations.map((citation) => citation.lines).join();
  return linkToPage(link, { page: file, lines, digest: digest.slice(0, 8) }, citations);
}

const name = ({ title, file, lines }) => `${title || file}, ${linesLabel(range(lines))}`;

/**
 * Turns the links in a rendered answer that are citations into numbered ones. Ranges in one section
 * share a URL, so the server gives the `order` in which the answer cites them.
 */
export function numberCitations(root, citations, order) {
  const links = [...root.querySelectorAll("a")];
  for (const [target, numbers] of Map.groupBy(order, (n) => asTarget(citations[n - 1].url))) {
    const citing = links.filter((link) => link.dataset.target === target);
    for (const [n, link] of citing.entries()) {
      // The server labels a mere marker with its citation's number. Any other label is wording.
      const label = link.textContent;
      const named = numbers.find((number) => `${number}` === label);
      const number = citing.length === numbers.length ? numbers[n] : (named ?? numbers[0]);
      const isMarker = number === named;
      fill(link, !isMarker && h("span.words", {}, [...link.childNodes]));
      // A number should not start a line by itself.
      const before = link.previousSibling;
      if (isMarker && before instanceof Text) before.data = before.data.replace(/ $/, "\u00a0");
      link.classList.add("citation");
      link.title = name(citations[number - 1]);
      // Beside a label such as "5", a number would read as part of it.
      if (isMarker || !/\d$/.test(label)) link.append(h("span.number", {}, number));
      linkToEvidence(link, [citations[number - 1]]);
    }
  }
}

const gone = (n) =>
  h("span.source", {}, h("span.number", {}, n + 1), h("span.muted", {}, t("No longer available")));

export function sourceList(citations) {
  const source = (citation, n) =>
    h(
      "a.source",
      { title: citation.file },
      h("span.number", {}, n + 1),
      h("span.title", { dir: "auto" }, citation.title || citation.file),
      h("span.muted", {}, linesLabel(range(citation.lines))),
    );
  const items = citations.map((citation, n) =>
    h("li", {}, citation.unavailable ? gone(n) : linkToEvidence(source(citation, n), [citation])),
  );
  return h("ol.sources", { "aria-label": t("Sources") }, items);
}
