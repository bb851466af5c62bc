// Numbers, times and line ranges in words.

import { language, t } from "./words.js";

/** For the admin page, which is in English. */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** The server gives a time as ISO 8601 text or as seconds since 1970. */
export const toDate = (time) => new Date(typeof time === "number" ? time * 1000 : time);

const relative = new Intl.RelativeTimeFormat(language);

export function ago(time) {
  const seconds = (Date.now() - toDate(time)) / 1000;
  for (const [unit, size] of Object.entries({ day: 86400, hour: 3600, minute: 60 })) {
    if (seconds >= size) return relative.format(-Math.floor(seconds / size), unit);
  }
  return t("just now");
}

/** "10:24" as [10, 24]. */
export function range(lines) {
  const [first, last = first] = lines.split(":").map(Number);
  return [first, last];
}

export const linesLabel = ([first, last]) =>
  first === last ? t("line {first}", { first }) : t("lines {first}–{last}", { first, last });
