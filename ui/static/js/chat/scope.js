// What a question is about: the folder to which it is limited, and the page that is being read.

import { catalog } from "../catalog.js";
import { byId, fill, h } from "../dom.js";
import { t } from "../words.js";

const VERSION = /^(?:(?:v|version[-_]?)\d+(?:\.(?:\d+|x))*|\d+(?:\.(?:\d+|x))+)$/i;

const picker = byId("scope");
const { compare } = new Intl.Collator("en", { numeric: true });
/** What the widget's site has set. */
let site = { path: "/", page: null };
let chosen = "/";

const isUnder = (path, folder) => `${path}/`.startsWith(folder === "/" ? "/" : `${folder}/`);

/** The folders at which the pages first part, which are often products, and each version. */
function folders(files) {
  const split = files.map((file) => file.split("/").slice(0, -1));
  let depth = 1;
  while (split[0]?.[depth] && split.every((parts) => parts[depth] === split[0][depth])) depth += 1;
  const found = split.flatMap((parts) =>
    parts.flatMap((name, n) =>
      n === depth || (n > depth && VERSION.test(name)) ? [parts.slice(0, n + 1).join("/")] : [],
    ),
  );
  return [...new Set(found)];
}

function draw() {
  const files = [...catalog.titles.keys()].filter((file) => isUnder(file, site.path));
  const offered = [...new Set([...folders(files), chosen])].filter((path) => path !== site.path);
  const option = (path) => h("option", { value: path }, path === "/" ? t("All docs") : path);
  fill(picker, [site.path, ...offered.sort(compare)].map(option)).value = chosen;
  picker.hidden = !offered.length && chosen === "/";
  byId("query").placeholder =
    chosen === "/" ? t("Search the docs…") : t("Search {path}…", { path: chosen });
  scope.dispatchEvent(new Event("change"));
}

export const scope = Object.assign(new EventTarget(), {
  /** A folder outside the site's own cannot be chosen. */
  choose(path) {
    chosen = path && isUnder(path, site.path) ? path : site.path;
    draw();
  },

  followSite({ path, page }) {
    const before = site.path;
    site = { path: `/${(path ?? "").split("/").filter(Boolean).join("/")}`, page };
    if (site.path !== before) scope.choose(null);
  },

  path: () => chosen,
  titles: () => new Map([...catalog.titles].filter(([file]) => isUnder(file, chosen))),
  forQuestion: () => ({ path: chosen, page: site.page }),
});

picker.addEventListener("change", () => scope.choose(picker.value));
catalog.addEventListener("change", draw);
