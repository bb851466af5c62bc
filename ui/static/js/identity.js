// Who is asking: a token if there is one, else the visitor id that the server handed out.

import { framed } from "./frame.js";
import { recall, remember } from "./storage.js";

const VISITOR = "X-Docshell-Visitor";

// In the widget the site decides who is signed in, so its token is neither stored nor recalled.
let token = recall("sessionStorage", "token");

/** Sends "change" when the token changes; its `detail` is why, if the server refused the old one. */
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
