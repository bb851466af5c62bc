// The pieces that the admin page's sections are made of.

import { send } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { ago, toDate } from "../format.js";
import { failure } from "./live.js";

export { pageLink } from "./pages.js";

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

/** For each list, known by its `row` and `whenEmpty`: its last rows, by their items' JSON. */
let drawn = new WeakMap();

export const forgetRows = () => (drawn = new WeakMap());

export const number = (n) => n.toLocaleString("en");

export const section = (title, total, about, ...body) =>
  h(
    "section",
    { "aria-label": title },
    h("h2", {}, title, total > 0 && h("span.total", {}, number(total))),
    h("p.muted", {}, about),
    body,
  );

/**
 * A list that shows its first rows, and the rest on request. When it is drawn again it is as long
 * as it was, and a row whose item is unchanged stays the same element.
 */
export function rows(items, row, whenEmpty) {
  const lists = drawn.get(row) ?? new Map();
  const [before, now] = [lists.get(whenEmpty) ?? new Map(), new Map()];
  drawn.set(row, lists.set(whenEmpty, now));
  if (!items.length) return h("p.card.none", {}, icon("check"), whenEmpty);
  const list = h("ul");
  const more = h("button.more", { onclick: () => add(MORE_ROWS) });
  function add(many) {
    const shown = list.children.length;
    for (const item of items.slice(shown, shown + many)) {
      const json = JSON.stringify(item);
      const key = item.id ?? item.question ?? item.revision ?? item.kind ?? item.file;
      now.set(
        json,
        (!now.has(json) && before.get(json)) || h("li", { "data-key": key }, row(item)),
      );
      list.append(now.get(json));
    }
    const left = items.length - list.children.length;
    more.textContent = `Show more (${number(left)})`;
    more.hidden = !left;
  }
  add(Math.max(FIRST_ROWS, before.size));
  return h("div.card", {}, list, more);
}

export const when = (time) =>
  h(
    "time",
    { datetime: toDate(time).toISOString(), title: toDate(time).toLocaleString() },
    ago(time),
  );

export function updateTimes() {
  for (const time of document.querySelectorAll("time[datetime]"))
    if (time.textContent !== ago(time.dateTime)) time.textContent = ago(time.dateTime);
}

/** A button that is busy while `act` runs, and puts its failure in `problem`. */
export function actionButton(label, problem, act) {
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(problem);
    await act().catch((error) => fill(problem, failure(error)));
    button.ariaBusy = null;
  }
  const button = h("button.button", { type: "button", onclick }, label);
  return button;
}

/** A plain link would not carry the token. */
export async function download(path, name) {
  const file = await (await send("GET", path)).blob();
  const link = h("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** Each of the `choices` is a value and its label. */
export const select = (name, choices, chosen) =>
  h(
    "select",
    { name },
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
