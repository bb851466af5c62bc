// What the page remembers. Browsers often deny storage to a frame on another site, so in the
// widget the site keeps it.

import { framed, onHost, tellHost } from "./frame.js";

/** The site is told nothing else. The rest lasts as long as the frame. */
const KEPT_BY_SITE = ["visitor", "theme", "chat"];

const known = new Map();

if (framed)
  onHost("saved", ({ values }) => Object.entries(values).forEach((entry) => known.set(...entry)));

export function recall(area, key) {
  if (framed || known.has(key)) return known.get(key) ?? null;
  try {
    return window[area].getItem(`docshell.${key}`);
  } catch {
    return null;
  }
}

export function remember(area, key, value) {
  if (framed) {
    known.set(key, value);
    if (KEPT_BY_SITE.includes(key)) tellHost("save", { key, value });
    return;
  }
  try {
    if (value === null) window[area].removeItem(`docshell.${key}`);
    else window[area].setItem(`docshell.${key}`, value);
  } catch {
    // Storage is off, so the value lasts until the page is closed.
    known.set(key, value);
  }
}
