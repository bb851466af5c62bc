// Checks the lines that an address marks against the page as it is now.

import { h, notice } from "../dom.js";
import { range } from "../format.js";
import { t } from "../words.js";
import { findMark } from "./marks.js";

const asCited = ({ text }) => h("pre.as-cited", { tabindex: 0, dir: "auto" }, text.trim());

/** Lines that were not found may still be there, where they cannot be told from a copy. */
function outcome(found, lost) {
  if (found.every(Boolean)) return t("The cited lines are still there, and are marked.");
  if (lost.length) return t("These cited lines could not be traced, and are not marked. They read:");
  return found.some(Boolean)
    ? t("Only the lines that could be traced are marked.")
    : t("No lines are marked.");
}

/**
 * The ranges to mark, and a warning if the page has changed since the address was made.
 * After a reload or Back there are no `citations`, and the address alone says what was cited.
 */
export function checkEvidence({ lines = "", digest = "", marks = "" }, citations, page) {
  const written = lines.match(/\d+(:\d+)?/g)?.map(range) ?? [];
  if (page.digest.startsWith(digest) || !written.length) return { ranges: written, warning: null };
  const found = written.map((_, n) => findMark(page, marks.split(".")[n] ?? ""));
  const lost = citations.filter((_, n) => !found[n]);
  const changed = citations.length
    ? t("This page has changed since the answer.")
    : t("This page has changed since the link was made.");
  const words = [h("strong", {}, changed), " ", outcome(found, lost), lost.map(asCited)];
  return { ranges: found.filter(Boolean), warning: notice("warning", words) };
}
