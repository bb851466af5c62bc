// What is open, kept in the URL's fragment so that links, reloading and Back work:
// #chat=ID&page=/guide/a.md&lines=10:24&anchor=install
// With `lines`, `digest` says of which version of the page, and `marks` finds them in a later one.

import { framed } from "./frame.js";
import { takeTokenFromAddress } from "./identity.js";
import { markOf } from "./reader/marks.js";
import { remember } from "./storage.js";

export const NO_PAGE = { page: null, lines: null, anchor: null, digest: null, marks: null };

const listeners = [];

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function href(where) {
  const fragment = new URLSearchParams(Object.entries(where).filter(([, value]) => value));
  return `#${fragment}`.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/** Changes the address and nothing else. A frame's history is its host's, so it adds no entries. */
export function record(changes, { replace = false } = {}) {
  const url =
    location.pathname + location.search + href({ ...place(), ...changes }).replace(/^#$/, "");
  const same = new URL(url, location).href === location.href;
  // The reader keeps its place by the entry's state, until a page is asked for anew.
  const state = "page" in changes ? null : history.state;
  history[replace || framed || same ? "replaceState" : "pushState"](state, "", url);
  // The frame is new on each page of its site, and the conversation should follow the visitor.
  if (framed && "chat" in changes) remember("sessionStorage", "chat", changes.chat);
}

/** Goes somewhere. `citations` are what the reader should check the page against. */
export function go(changes, citations = []) {
  record(changes);
  for (const listener of listeners) listener(place(), citations);
}

export const onPlace = (listener) => listeners.push(listener);

/** A click with a modifier key asks for a new tab or window, which is the browser's job. */
export const plainClick = (event) =>
  !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

/** Makes `link` open a page in the reader. */
export function linkToPage(link, to, citations = []) {
  const where = { ...to, marks: citations.map(markOf).join(".") };
  link.href = href(where);
  link.removeAttribute("target");
  link.onclick = (event) => {
    if (!plainClick(event)) return;
    event.preventDefault();
    go({ ...NO_PAGE, ...where }, citations);
  };
  return link;
}

addEventListener("hashchange", () => {
  takeTokenFromAddress();
  for (const listener of listeners) listener(place(), []);
});
