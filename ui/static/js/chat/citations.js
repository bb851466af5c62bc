// An answer's citations: numbered in its text, listed under it, and each opening the reader.

import { linkToPage } from "../address.js";
import { h } from "../dom.js";
import { linesLabel, range } from "../format.js";
import { asTarget, plainText } from "../markdown.js";

const open = (link, citations) =>
  linkToPage(link, { page: citations[0].file, lines: citations.map(({ lines }) => lines).join() }, citations);

const name = ({ title, file, lines }) => `${title || file}, ${linesLabel(range(lines))}`;

/** Turns the links in a rendered answer that are citations into numbered ones. */
export function numberCitations(root, citations) {
  const links = [...root.querySelectorAll("a")];
  for (const [target, cited] of Map.groupBy(citations, ({ url }) => asTarget(url))) {
    const citing = links.filter((link) => link.dataset.target === target);
    for (const [n, link] of citing.entries()) {
      // Ranges in one section share a URL. If the links cannot be told apart, each shows them all.
      const mine = citing.length === cited.length ? [cited[n]] : cited.filter(({ file }) => file === cited[0].file);
      if (/^\W*(\d{1,2}|source|\/\S+)\W*$/i.test(link.textContent)) link.replaceChildren();
      link.classList.add("citation");
      link.title = mine.map(name).join("\n");
      link.append(h("span.number", {}, mine.map((citation) => citations.indexOf(citation) + 1).join(", ")));
      open(link, mine);
    }
  }
}

export function sourceList(citations) {
  const source = (citation, n) =>
    h(
      "a.source",
      { title: citation.file },
      h("span.number", {}, n + 1),
      h("span.title", { dir: "auto" }, citation.title || citation.file),
      h("span.muted", {}, linesLabel(range(citation.lines))),
    );
  const items = citations.map((citation, n) => h("li", {}, open(source(citation, n), [citation])));
  return h("ol.sources", { "aria-label": "Sources" }, items);
}

/** With no model there is no prose, and the passages themselves are the answer. */
export function passageList(citations) {
  const passage = (citation) =>
    h(
      "a.passage",
      {},
      h("span.title", { dir: "auto" }, passageTitle(citation.title, citation.text)),
      h("span.excerpt", { dir: "auto" }, plainText(citation.text)),
      h("span.path", {}, `${citation.file} · ${linesLabel(range(citation.lines))}`),
    );
  const items = citations.map((citation) => h("li", {}, open(passage(citation), [citation])));
  return h("ol.passages", { "aria-label": "Passages" }, items);
}

/** The page's title, then the section's if the passage opens one. */
export function passageTitle(title, text) {
  const section = plainText(text.match(/^\s*#{2,6} +(.+)/)?.[1] ?? "");
  return section && section !== title ? `${title} › ${section}` : title;
}
