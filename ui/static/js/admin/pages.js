// Links to pages. Being an admin adds no groups, so a link says when its page cannot be opened.

import { signInForm } from "../account.js";
import { href } from "../address.js";
import { get } from "../api.js";
import { byId, fill, h } from "../dom.js";

const SUGGESTED = 2000;

/** For each path, the groups that the admin lacks: one from each list. */
let lacking = null;

export async function loadPages(signal) {
  const pages = await get("admin/pages", { signal });
  if (signal.aborted) return;
  lacking = new Map(Object.entries(pages));
  const paths = [...lacking.keys()].slice(0, SUGGESTED);
  fill(
    byId("paths"),
    paths.map((value) => h("option", { value })),
  );
  document.querySelectorAll("[data-page]").forEach(draw);
}

export function forgetPages() {
  lacking = null;
  fill(byId("paths"));
}

export const pageLink = (file, label = file, lines = null) =>
  draw(h("span", { "data-page": file, "data-label": label, "data-lines": lines }));

function draw(holder) {
  const { page, label, lines } = holder.dataset;
  const groups = lacking ? lacking.get(page) : [];
  if (!groups) return fill(holder, label, h("span.tag", {}, "removed"));
  if (!groups.length)
    return fill(holder, h("a.link", { href: `./${href({ page, lines })}`, title: page }, label));
  const onclick = () => explain(page, groups);
  const button = h("button.link", { type: "button", title: page, onclick }, label);
  return fill(holder, button, h("span.tag", {}, "restricted"));
}

const quoted = (word) => (/^[\w.:@/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function explain(page, groups) {
  const dialog = h("dialog.sheet", {
    "aria-label": "Restricted page",
    onclose: () => dialog.remove(),
  });
  const needed = groups.map((any) => any.join(" or ")).join(", and ");
  const options = [...new Set(groups.flatMap((any) => any.slice(0, 1)))].map(quoted);
  const form = signInForm(["docshell token --admin", ...options].join(" --group "));
  for (const buttons of form.querySelectorAll(".buttons"))
    buttons.prepend(
      h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    );
  const reason = [" is only for ", h("strong", {}, needed), ". Being an admin adds no groups."];
  const body = h("div.stack", {}, h("p", {}, h("span", {}, page), reason), form);
  byId("dialogs").append(fill(dialog, h("h2", {}, "Restricted page"), body));
  dialog.showModal();
}
