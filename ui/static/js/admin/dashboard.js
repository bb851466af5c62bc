// All that an admin sees, kept current by asking the server what has changed.

import { place } from "../address.js";
import { get, post } from "../api.js";
import { announce, byId, fill, h, icon, notice } from "../dom.js";
import { conversationsSection } from "./conversations.js";
import { evalsPart } from "./evals.js";
import { gapSections } from "./gaps.js";
import { Live } from "./live.js";
import { forgetPages, loadPages } from "./pages.js";
import { actionButton, forgetRows, updateTimes } from "./parts.js";
import { historySections, syncFacts, syncState } from "./sync.js";
import { usageSection } from "./usage.js";

const BUSY_MS = 1000;
const IDLE_MS = 3000;
const PATIENCE_MS = 8000;
const PARTS = ["sync", "usage", "conversations", "evals", "gaps", "history", "dialogs"];

export function clearDashboard() {
  for (const id of PARTS) fill(byId(id));
  byId("sections").hidden = true;
  forgetRows();
  forgetPages();
}

/** Runs `ask` now and after each pause that it returns, while the tab is in view. */
function poll(signal, ask) {
  let timer = null;
  async function again() {
    if (signal.aborted) return;
    const pause = await ask();
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(again, pause);
  }
  document.addEventListener("visibilitychange", () => document.hidden || again(), { signal });
  again();
  return again;
}

/** The reply, or the error in its place. */
function ask(path, signal) {
  const late = AbortSignal.timeout(PATIENCE_MS);
  const silent = new Error("The server is not answering. A sync may be holding the store.");
  return get(path, { signal: AbortSignal.any([signal, late]) }).catch((error) =>
    late.aborted ? silent : error,
  );
}

/** Calls `onServed` with the revision that is being served, each time that it has asked. */
function followSync(signal, onServed) {
  const warnings = new Live(null, (lines) => lines.map((line) => notice("warning", line)), signal);
  const [facts, history] = [syncFacts, historySections].map((draw) => new Live(null, draw, signal));
  const refusal = h("div");
  const again = poll(signal, async () => {
    const [status, lines] = await Promise.all(
      ["admin/status", "admin/warnings"].map((path) => ask(path, signal)),
    );
    if (signal.aborted) return IDLE_MS;
    warnings.show(lines instanceof Error ? [] : lines);
    facts.show(syncState(status));
    updateTimes();
    if (status instanceof Error) return IDLE_MS;
    const { log, problems, problem_count, findings, generators, last_success: success } = status;
    history.show({ log, problems, problem_count, findings, generators, checked: Boolean(success) });
    onServed(status.served);
    return status.syncing_seconds === null && status.revision ? IDLE_MS : BUSY_MS;
  });
  const button = actionButton([icon("refresh-cw"), "Sync now"], refusal, async () => {
    await post("admin/sync");
    announce("Sync started");
    await again();
  });
  warnings.show([]);
  const title = h("div.title-row", {}, h("h2", {}, "Sync"), button);
  const parts = [title, refusal, warnings.element, facts.element];
  fill(byId("sync"), h("section.stack", { "aria-label": "Sync" }, parts));
  fill(byId("history"), history.element);
}

/** Everything stops when `signal` aborts. */
export function showDashboard(signal) {
  const conversations = conversationsSection(signal);
  const usage = usageSection(signal, (cited) => conversations.show({ cited }));
  const evals = evalsPart(signal);
  const gaps = new Live(() => get("admin/gaps", { signal }), gapSections, signal);
  for (const [id, { element }] of Object.entries({ usage, conversations, evals, gaps }))
    fill(byId(id), element);
  byId("sections").hidden = false;

  let [served, activity, hasNewPages] = [undefined, undefined, false];
  followSync(signal, (revision) => {
    if (served === revision) return;
    hasNewPages ||= served !== undefined;
    served = revision;
    loadPages(signal).catch(() => (served = false));
  });
  poll(signal, async () => {
    const now = await ask("admin/activity", signal);
    const changed = hasNewPages || now !== activity;
    [activity, hasNewPages] = [now, false];
    for (const live of [usage.live, conversations.live, evals, gaps]) live.follow(changed);
    return IDLE_MS;
  });

  const showPicked = () => [conversations.live, evals].forEach((live) => live.refresh(true));
  document.addEventListener("evals", showPicked, { signal });
  const showLinked = () =>
    place().conversation && conversations.show({ conversation: place().conversation });
  addEventListener("hashchange", showLinked, { signal });
  showLinked();
}
