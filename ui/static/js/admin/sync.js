// How the last sync went, and what each revision changed.

import { h, icon, notice } from "../dom.js";
import { renderLine } from "../markdown.js";
import { failure } from "./live.js";
import { rows, section, when } from "./parts.js";

const CHANGES = ["added", "changed", "removed"];
const LEVELS = ["error", "warning", "note"];
const LONG_MINUTES = 10;

const fact = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));

/** What `syncFacts` draws, for a status or the error in its place. It changes only when they do. */
export function syncState(status) {
  if (status instanceof Error) return { error: { message: status.message } };
  const { log, problems, findings, syncing_seconds: seconds, ...facts } = status;
  return { ...facts, minutes: seconds === null ? null : Math.floor(seconds / 60) };
}

function state({ progress, minutes, last_error: error, rolled_back: rolledBack, revision }) {
  if (progress?.total) {
    const share = Math.floor((100 * progress.done) / progress.total);
    return [
      `Indexing ${share}%`,
      h("progress", { "aria-label": "Indexing", max: 100, value: share }),
    ];
  }
  if (minutes !== null)
    return h("span.state.held", {}, minutes ? `Syncing for ${minutes} min` : "Syncing");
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

export const syncFacts = (status) => (status.error ? failure(status.error) : knownFacts(status));

const knownFacts = (status) => [
  status.minutes >= LONG_MINUTES &&
    notice(
      "warning",
      `This sync has run for ${status.minutes} minutes, and later changes wait for it. `,
      "If it gets no further, check its sources and the embedder, or restart the process that runs it.",
    ),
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
        renderLine(
          `And ${unlisted.toLocaleString("en")} more, which \`docshell check --all\` lists.`,
        ),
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
  status.checked && checkSection(status),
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
