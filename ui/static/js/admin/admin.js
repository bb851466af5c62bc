// The admin page. It holds no data itself: everything comes from routes that need an admin token.

import { loadCaller, lockedCard, signInForm } from "../account.js";
import { byId, fill } from "../dom.js";
import { identity, takeTokenFromAddress } from "../identity.js";
import { clearDashboard, showDashboard } from "./dashboard.js";
import { failure } from "./live.js";

let showing = new AbortController();

const notAdmin = ({ via }) =>
  via === "token"
    ? "Your token is not an admin token."
    : "Your account is not in the group that [auth] admin_group names.";

async function load(reason) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  fill(byId("locked"));
  clearDashboard();
  try {
    const caller = await loadCaller();
    if (signal.aborted) return;
    if (caller.admin) showDashboard(signal);
    else lock(reason ?? (!caller.anonymous && notAdmin(caller)));
  } catch (error) {
    if (!signal.aborted) fill(byId("sync"), failure(error));
  }
}

function lock(reason) {
  const form = signInForm("docshell token --admin");
  fill(byId("locked"), lockedCard("Sign in as an admin", reason, form));
}

takeTokenFromAddress();
identity.addEventListener("change", ({ detail }) => load(detail));
load(null);
