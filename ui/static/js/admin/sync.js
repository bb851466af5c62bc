// How the last sync went, and what each revision changed.

import { h, icon, notice } from "../dom.js";
import { renderLine } from "../markdown.js";
import { rows, section, when } from "./parts.js";

const CHANGES = ["added", "changed", "removed"];
const LEVELS = ["error", "warning", "note"];

const fact = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));

function state({ progress, last_error: error, rolled_back: rolledBack, revision }) {
  if (progress?.total) {
    const share = Math.floor((100 * progress.done) / progress.total);
    return [
      `Indexing ${share}%`,
      h("progress", { "aria-label": "Indexing", max: 100, value: share }),
    ];
  }
  if (error) return h("span.state.failed", {}, "Failed");
  if (rolledBack) return h("span.state.held", {}, "Rolled back");
  return revision ? h("span.state", {}, "Synced") : h("span.state.held", {}, "First sync");
}

const source = ({ location, mount, version }) =>
  h(
    "div.pair",
    {},
    h("span", {}, location),
    h("span.muted", {}, version && `${version.slice(0, 12)} · `, `mounted at ${mount}`),
  );

const problem = ({ path, message }) =>
  h("div.pair", {}, h("code", {}, path), h("span.muted", {}, message));

export const syncFacts = (status) => [
  status.last_error &&
    notice(
      "error",
      h("strong", {}, "The sync failed ", when(status.last_error.time), ". "),
      renderLine(status.last_error.message),
    ),
  ...status.warnings.map((warning) => notice("warning", renderLine(warning))),
  h(
    "dl.card.facts",
    {},
    fact("State", state(status)),
    fact("Last success", status.last_success ? when(status.last_success) : "Never"),
    fact("Pages", status.pages.toLocaleString("en")),
    fact("Revision", h("code", {}, status.revision?.slice(0, 12) ?? "none")),
  ),
  status.sources.length > 0 && rows(status.sources, source),
];

function revision(entry) {
  const kinds = CHANGES.filter((kind) => entry.counts[kind]);
  const counts = kinds
    .map((kind) => `${entry.counts[kind].toLocaleString("en")} ${kind}`)
    .join(", ");
  const summary = [
    counts || "No page changed",
    entry.reason !== "sync" && h("span.muted", {}, ` · ${entry.reason}`),
  ];
  const paths = kinds.map((kind) => {
    const unlisted = entry.counts[kind] - entry[kind].length;
    const listed = [
      ...entry[kind],
      ...(unlisted > 0 ? [`and ${unlisted.toLocaleString("en")} more`] : []),
    ];
    return listed.map((path) => h("li", {}, h("span.muted", {}, kind), path));
  });
  return h(
    "details.revision",
    {},
    h(
      "summary",
      {},
      h("code", {}, entry.revision.slice(0, 12)),
      h("span", {}, summary),
      when(entry.time),
      icon("chevron-right"),
    ),
    h("ul", {}, paths),
  );
}

const place = ({ path, detail }) =>
  h("div.pair", {}, h("code", {}, path), h("span.muted", {}, detail));

function finding({ kind, level, title, fix, count, places }) {
  // Files that are no documents are listed by their extensions, not one by one.
  const unlisted = kind === "other-files" ? 0 : count - places.length;
  return h(
    "details.revision",
    {},
    h(
      "summary",
      {},
      h("code", {}, level),
      h("span", {}, `${title} (${count.toLocaleString("en")})`),
      icon("chevron-right"),
    ),
    h("p", {}, h("strong", {}, "Fix: "), renderLine(fix)),
    places.map(place),
    unlisted > 0 &&
      h(
        "p.muted",
        {},
        renderLine(`And ${unlisted.toLocaleString("en")} more, which \`docshell check --all\` lists.`),
      ),
  );
}

function checkSection({ generators, findings }) {
  const names = [...new Set(Object.values(generators))].join(", ") || "none found";
  const ordered = LEVELS.flatMap((level) => findings.filter((each) => each.level === level));
  return section(
    "Check",
    0,
    `What the last sync skipped, lost or left unlinked. Generator: ${names}.`,
    rows(ordered, finding, "Nothing to fix."),
  );
}

export const historySections = ({ problems, problem_count: total, log, ...status }) => [
  status.last_success && checkSection(status),
  total > 0 &&
    section(
      "Problems",
      total,
      "Pages that the last sync could not read in full.",
      rows(problems, problem),
    ),
  section(
    "History",
    0,
    "What each revision changed, newest first.",
    rows(log, revision, "Nothing is stored yet."),
  ),
];
