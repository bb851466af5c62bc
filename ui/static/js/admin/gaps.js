// What the docs lack: gaps, broken links and near-duplicate pages.

import { h, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { pageLink, rows, section, when } from "./parts.js";

const asking = ({ question, reason, time, comment }) =>
  h(
    "li",
    {},
    h("span", { dir: "auto" }, question),
    h("span.muted", {}, ` · ${reason} · `, when(time)),
    comment && h("blockquote", { dir: "auto" }, comment),
  );

function gap({ question, count: times, thumbs_down: down, last_asked: last, asked, nearest }) {
  const comments = asked.filter(({ comment }) => comment).length;
  const facts = [
    `Asked ${times === 1 ? "once" : `${times} times`}`,
    down && `${down} thumbs down`,
    comments && count(comments, "comment"),
  ];
  const pages = nearest.map(({ file, title }, n) => [n > 0 && ", ", pageLink(file, title)]);
  return h(
    "div.gap",
    {},
    h("span.times", { "aria-hidden": "true" }, times),
    h(
      "div",
      {},
      h("h3", { dir: "auto" }, question),
      h("p.muted", {}, pages.length ? ["Nearest: ", pages] : "No page comes near it."),
      h(
        "details",
        {},
        h(
          "summary",
          {},
          h("span", {}, `${facts.filter(Boolean).join(" · ")} · `, when(last)),
          icon("chevron-right"),
        ),
        h("ul", {}, asked.map(asking)),
      ),
    ),
  );
}

const brokenLink = ({ file, target }) => h("div.pair", {}, pageLink(file), h("code", {}, target));

const duplicates = ({ files, similarity }) =>
  h(
    "div.pair",
    {},
    h(
      "ul",
      {},
      files.map((file) => h("li", {}, pageLink(file))),
    ),
    h("span.muted", {}, `${Math.round(similarity * 100)}% alike`),
  );

export const gapSections = (report) => [
  section(
    "Gaps",
    report.total_gaps,
    "Questions that got no cited answer, or a thumbs-down, grouped by meaning.",
    report.notice && notice("info", report.notice),
    rows(report.gaps, gap, "No question has gone unanswered."),
  ),
  section(
    "Broken links",
    report.broken_links.length,
    "Links from one page to another that does not exist.",
    rows(report.broken_links, brokenLink, "No broken links."),
  ),
  section(
    "Near-duplicate pages",
    report.duplicates.length,
    "Pages that share most of their text.",
    rows(report.duplicates, duplicates, "No near-duplicate pages."),
  ),
];
