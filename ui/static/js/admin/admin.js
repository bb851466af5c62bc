// The admin page. It holds no data itself: everything comes from routes that need an admin token.

import { loadCaller, lockedCard, signInForm } from "../account.js";
import { get, post } from "../api.js";
import { announce, byId, fill, h, icon, notice } from "../dom.js";
import { identity, takeTokenFromAddress } from "../identity.js";
import { renderLine } from "../markdown.js";
import { gapSections } from "./gaps.js";
import { historySections, syncFacts } from "./sync.js";

const BUSY_MS = 1000;
const IDLE_MS = 10_000;
const BUSY_AFTER_CLICK_MS = 15_000;

let showing = new AbortController();

const failure = (error) => notice("error", renderLine(error.message));

const notAdmin = ({ via }) =>
  via === "token"
    ? "Your token is not an admin token."
    : "Your account is not in the group that [auth] admin_group names.";

async function load(reason) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  for (const id of ["locked", "sync", "gaps", "history"]) fill(byId(id));
  try {
    const caller = await loadCaller();
    if (signal.aborted) return;
    if (caller.admin) showSync(signal);
    else lock(reason ?? (!caller.anonymous && notAdmin(caller)));
  } catch (error) {
    if (!signal.aborted) fill(byId("sync"), failure(error));
  }
}

function lock(reason) {
  const form = signInForm("docshell token --admin");
  fill(byId("locked"), lockedCard("Sign in as an admin", reason, form));
}

async function showGaps(signal) {
  if (!byId("gaps").firstChild)
    fill(byId("gaps"), h("section", {}, h("p.muted", {}, "Looking for gaps…")));
  const content = await get("admin/gaps", { signal }).then(gapSections, (error) =>
    h("section", {}, failure(error)),
  );
  if (!signal.aborted) fill(byId("gaps"), content);
}

function showSync(signal) {
  const [facts, warnings, refusal] = [h("div.stack"), h("div.stack"), h("div")];
  let timer = null;
  let clicked = 0;
  let [revision, history] = [undefined, undefined];

  async function poll() {
    const [status, lines] = await Promise.all([
      get("admin/status", { signal }).catch((error) => error),
      get("admin/warnings", { signal }).catch(() => []),
    ]);
    if (signal.aborted) return;
    fill(
      warnings,
      lines.map((line) => notice("warning", line)),
    );
    clearTimeout(timer);
    const busy =
      status.progress || status.revision === null || Date.now() - clicked < BUSY_AFTER_CLICK_MS;
    timer = setTimeout(poll, busy ? BUSY_MS : IDLE_MS);
    const failed = status instanceof Error;
    fill(facts, failed ? failure(status) : syncFacts(status));
    // Drawing the lists again would close whatever has been opened in them.
    if (!failed && history !== (history = JSON.stringify([status.log, status.problems]))) {
      fill(byId("history"), historySections(status));
    }
    if (revision !== (revision = status.revision ?? null)) showGaps(signal);
  }

  async function syncNow() {
    try {
      await post("admin/sync");
    } catch (error) {
      return fill(refusal, failure(error));
    }
    clicked = Date.now();
    fill(refusal);
    fill(button, icon("check"), "Sync started");
    announce("Sync started");
    setTimeout(() => fill(button, icon("refresh-cw"), "Sync now"), 2000);
    return poll();
  }

  const button = h("button.button", { onclick: syncNow }, icon("refresh-cw"), "Sync now");
  fill(
    byId("sync"),
    h(
      "section.stack",
      { "aria-label": "Sync" },
      h("div.title-row", {}, h("h2", {}, "Sync"), button),
      refusal,
      warnings,
      facts,
    ),
  );
  poll();
}

takeTokenFromAddress();
identity.addEventListener("change", ({ detail }) => load(detail));
load(null);
