// The pieces that the admin page's sections are made of.

import { href } from "../address.js";
import { h, icon } from "../dom.js";
import { ago, toDate } from "../format.js";

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

export const section = (title, total, about, ...body) =>
  h(
    "section",
    { "aria-label": title },
    h("h2", {}, title, total > 0 && h("span.total", {}, total.toLocaleString("en"))),
    h("p.muted", {}, about),
    body,
  );

/** A list that shows its first rows, and the rest on request. */
export function rows(items, row, whenEmpty) {
  if (!items.length) return h("p.card.none", {}, icon("check"), whenEmpty);
  const list = h("ul");
  const more = h("button.more", { onclick: () => add(MORE_ROWS) });
  function add(many) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + many).map((item) => h("li", {}, row(item))));
    const left = items.length - list.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")})`;
    more.hidden = !left;
  }
  add(FIRST_ROWS);
  return h("div.card", {}, list, more);
}

export const pageLink = (file, label = file) =>
  h("a.link", { href: `./${href({ page: file })}`, title: file }, label);

export const when = (time) =>
  h("time", { datetime: time, title: toDate(time).toLocaleString() }, ago(time));
