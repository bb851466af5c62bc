// Who is asking: a token if there is one, else a session or the visitor id from the server.

import { framed } from "./frame.js";
import { recall, remember } from "./storage.js";

const VISITOR = "X-Docshell-Visitor";
const SESSION = "X-Docshell-Session";

// In the widget the site decides who is signed in, so its token is neither stored nor recalled.
let token = recall("sessionStorage", "token");

// The session is in a cookie that scripts cannot read. The server's replies say if it counts.
let inSession = false;

/** Sends "change" when the caller changes; its `detail` is why, if they did not ask for it. */
export const identity = new EventTarget();

export function setToken(next, reason = null) {
  if (next === token) return;
  token = next;
  if (!framed) remember("sessionStorage", "token", token);
  identity.dispatchEvent(new CustomEvent("change", { detail: reason }));
}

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
    leaveSession("Your session has ended, so you are signed out.");
}

export function leaveSession(reason = null) {
  inSession = false;
  identity.dispatchEvent(new CustomEvent("change", { detail: reason }));
}
