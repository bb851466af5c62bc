// What the page remembers. Browsers often deny storage to a frame on another site, so in the
// widget the site keeps it.

import { framed, onHost, tellHost } from "./frame.js";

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
  known.set(key, value);
  try {
    if (framed) tellHost("save", { key, value });
    else if (value === null) window[area].removeItem(`docshell.${key}`);
    else window[area].setItem(`docshell.${key}`, value);
  } catch {
    // Storage is off, so the value lasts until the page is closed.
  }
}
