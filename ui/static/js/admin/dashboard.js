// All that an admin sees, kept current by asking the server what has changed.

import { place } from "../address.js";
import { get, post } from "../api.js";
import { announce, byId, fill, h, icon, notice } from "../dom.js";
import { conversationsSection } from "./conversations.js";
import { evalsPart } from "./evals.js";
import { gapSections } from "./gaps.js";
import { Live, redrawer } from "./live.js";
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

/** Runs `check` now and after each pause that it returns, while the tab is in view. */
function poll(signal, check) {
  let timer = null;
  async function again() {
    if (signal.aborted) return;
    const pause = await check();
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
  const [facts, warnings, refusal] = [h("div.stack"), h("div.stack"), h("div")];
  const showWarnings = redrawer(warnings, (lines) => lines.map((line) => notice("warning", line)));
  const showFacts = redrawer(facts, syncFacts);
  const showHistory = redrawer(byId("history"), historySections);
  const again = poll(signal, async () => {
    const [status, lines] = await Promise.all(
      ["admin/status", "admin/warnings"].map((path) => ask(path, signal)),
    );
    if (signal.aborted) return IDLE_MS;
    showWarnings(lines instanceof Error ? [] : lines);
    showFacts(syncState(status));
    updateTimes();
    if (status instanceof Error) return IDLE_MS;
    const { log, problems, problem_count, findings, generators, last_success: success } = status;
    showHistory({ log, problems, problem_count, findings, generators, checked: Boolean(success) });
    onServed(status.served);
    return status.syncing_seconds === null && status.revision ? IDLE_MS : BUSY_MS;
  });
  const button = actionButton([icon("refresh-cw"), "Sync now"], refusal, async () => {
    await post("admin/sync");
    announce("Sync started");
    await again();
  });
  const title = h("div.title-row", {}, h("h2", {}, "Sync"), button);
  const parts = [title, refusal, warnings, facts];
  fill(byId("sync"), h("section.stack", { "aria-label": "Sync" }, parts));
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

  let [served, revisions, before] = [undefined, 0, {}];
  followSync(signal, (revision) => {
    if (served === revision) return;
    if (served !== undefined) revisions += 1;
    served = revision;
    loadPages(signal).catch(() => (served = false));
  });
  poll(signal, async () => {
    // Searches use tokens too, and days end, so the usage is also loaded each minute.
    const now = {
      ...(await ask("admin/activity", signal)),
      revisions,
      minute: new Date().getMinutes(),
    };
    const changed = (...names) => names.some((name) => now[name] !== before[name]);
    usage.live.follow(changed("questions", "minute"));
    conversations.live.follow(changed("questions", "evals", "revisions"));
    evals.follow(changed("evals"));
    gaps.follow(changed("gaps", "revisions"));
    before = now;
    return IDLE_MS;
  });

  const showPicked = () => [conversations.live, evals].forEach((live) => live.refresh(true));
  document.addEventListener("evals", showPicked, { signal });
  const showLinked = () =>
    place().conversation && conversations.show({ conversation: place().conversation });
  addEventListener("hashchange", showLinked, { signal });
  showLinked();
}
