// The owner of who is asking: a token if there is one, else a session or the server's visitor id.

import { framed } from "./frame.js";
import { recall, remember } from "./storage.js";
import { t } from "./words.js";

const VISITOR = "X-Docshell-Visitor";
const SESSION = "X-Docshell-Session";

// In the widget the site decides who is signed in, so its token is neither stored nor recalled.
let token = recall("sessionStorage", "token");

// The session is in a cookie that scripts cannot read. The server's replies say if it counts.
let inSession = false;

/**
 * Sends "change" when the server must be asked who is calling; its `detail` is why, if the caller
 * did not ask for it. Sends "leave" when the screen holds what belongs to someone else, with the
 * `detail` {wasVisitor, expired}.
 */
export const identity = new EventTarget();

/** The server's last word on who is calling. */
export let caller = { anonymous: true };

export const keyOf = ({ id, groups }) => JSON.stringify([id, groups]);

// Whom the page was filled for. Back or a reload brings its address back, so this outlives it.
const SHOWN = `shown.${location.pathname}`;
const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
let shown = isReturn ? JSON.parse(recall("sessionStorage", SHOWN)) : null;

let isInDoubt = false;

export const isShown = (someone) => shown?.key === keyOf(someone);

/** Null if the server could not say. A site may renew a token, so only a new caller leaves. */
export function setCaller(next) {
  // Without the server's word, a page stays only as long as nothing says that it is another's.
  if (next ? !isShown(next) : isInDoubt) leave();
  isInDoubt = false;
  if (next) {
    caller = next;
    shown = { key: keyOf(next), anonymous: next.anonymous };
    remember("sessionStorage", SHOWN, JSON.stringify(shown));
  }
  document.documentElement.hidden = false;
}

function leave(reason = null) {
  if (!shown) return;
  const detail = { wasVisitor: shown.anonymous, expired: Boolean(reason) };
  shown = null;
  identity.dispatchEvent(new CustomEvent("leave", { detail }));
}

export function recheck(reason = null) {
  isInDoubt = true;
  identity.dispatchEvent(new CustomEvent("change", { detail: reason }));
}

export function setToken(next, reason = null) {
  if (next === token) return;
  token = next;
  if (!framed) remember("sessionStorage", "token", token);
  if (!token) leave(reason);
  recheck(reason);
}

// The browser may keep the page whole for Back, while someone signs out on another one. So it is
// put away hidden, and shown again once the server has said who is calling.
addEventListener("pagehide", ({ persisted }) => (document.documentElement.hidden = persisted));
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  const stored = framed ? token : recall("sessionStorage", "token");
  if (stored === token) recheck();
  else setToken(stored);
});

/** Signs in with `#token=...`, and takes it out of the address bar and the tab's history. */
export function takeTokenFromAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const given = fragment.get("token");
  if (given === null) return;
  fragment.delete("token");
  const rest = fragment.size ? `#${fragment}` : "";
  history.replaceState(null, "", location.pathname + location.search + rest);
  setToken(tokenText(given) || null);
}

/** A token has no spaces, but one copied from a terminal often does. A header must be ASCII. */
export const tokenText = (text) => text.replace(/^\s*Bearer\s|\s/gi, "").replace(/[^!-~]/g, "?");

export function credentials() {
  if (token) return { Authorization: `Bearer ${token}` };
  const visitor = recall("localStorage", "visitor");
  return visitor ? { [VISITOR]: visitor } : {};
}

export function noteVisitor(response) {
  if (response.headers.has(VISITOR))
    remember("localStorage", "visitor", response.headers.get(VISITOR));
}

/** For the reply to a request that had no token. */
export function noteSession(response) {
  if (response.headers.has(SESSION)) inSession = true;
  else if (inSession && (response.ok || response.status === 401))
    leaveSession(t("Your session has ended, so you are signed out."));
}

export function leaveSession(reason = null) {
  inSession = false;
  leave(reason);
  recheck(reason);
}
