// Checks an answer's citations against the page as it is now.

import { h, notice } from "../dom.js";
import { range } from "../format.js";

/** Where the cited text stands now, nearest to where it stood; null if it is gone. */
function locate(citation, lines) {
  const cited = citation.text.replace(/\n$/, "").split("\n");
  const [was] = range(citation.lines);
  let best = null;
  for (let first = 1; first + cited.length - 1 <= lines.length; first += 1) {
    if (best && Math.abs(first - was) >= Math.abs(best[0] - was)) break;
    if (cited.every((line, n) => line === lines[first - 1 + n]))
      best = [first, first + cited.length - 1];
  }
  return best;
}

const asCited = (citations) =>
  citations.map(({ text }) => h("pre.as-cited", { tabindex: 0, dir: "auto" }, text.trim()));

/** The ranges to mark, and a warning if the page has changed since the answer. */
export function checkEvidence(citations, page) {
  if (citations.every(({ digest }) => digest === page.digest)) {
    return { ranges: citations.map(({ lines }) => range(lines)), warning: null };
  }
  const lines = page.text.split("\n");
  const found = citations.map((citation) => locate(citation, lines));
  const lost = citations.filter((_, n) => !found[n]);
  const warning = notice(
    "warning",
    h("strong", {}, "This page has changed since the answer. "),
    lost.length
      ? "The cited lines used to read:"
      : "The cited lines are still there, and are marked.",
    asCited(lost),
  );
  return { ranges: found.filter(Boolean), warning };
}

/** After a reload or in a new tab, only the address says what was cited. */
export function checkLink(lines, digest, page) {
  if (page.digest.startsWith(digest ?? "")) {
    return { ranges: lines?.match(/\d+(:\d+)?/g)?.map(range) ?? [], warning: null };
  }
  const changed = h("strong", {}, "This page has changed since the answer. ");
  return { ranges: [], warning: notice("warning", changed, "No lines are marked.") };
}
