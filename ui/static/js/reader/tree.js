// The caller's pages as a tree. A folder's rows are made when it is first opened.

import { linkToPage, onPlace, place } from "../address.js";
import { catalog } from "../catalog.js";
import { byId, fill, h, icon } from "../dom.js";
import { language, t } from "../words.js";

const panel = byId("tree");
const opened = new Set();
const { compare } = new Intl.Collator(language, { numeric: true });

const isIndex = (name) => /^(_?index|readme)\.\w+$/i.test(name);

/** `files` are in the order of the site's navigation. What that does not list comes last, by name. */
function list(folder, files) {
  const nameOf = (file) => file.slice(folder.length).split("/")[0];
  const entries = [...Map.groupBy(files, nameOf)].map(([name, inside]) => ({
    name,
    inside,
    isPage: inside[0] === folder + name,
    position: catalog.positions.get(inside[0]),
  }));
  entries.sort(
    (a, b) =>
      isIndex(b.name) - isIndex(a.name) ||
      a.position - b.position ||
      b.isPage - a.isPage ||
      compare(a.name, b.name),
  );
  const row = ({ name, inside, isPage }) =>
    isPage ? pageRow(inside[0]) : folderRow(name, `${folder}${name}/`, inside);
  return h(
    "ul",
    {},
    entries.map((entry) => h("li", {}, row(entry))),
  );
}

function pageRow(file) {
  const attributes = { title: file, "aria-current": file === place().page && "page" };
  const link = h("a.row", attributes, h("span", { dir: "auto" }, catalog.titles.get(file)));
  return linkToPage(link, { page: file });
}

function folderRow(name, path, files) {
  const details = h(
    "details",
    {},
    h("summary.row", {}, h("span", {}, name), icon("chevron-right")),
  );
  function follow() {
    opened[details.open ? "add" : "delete"](path);
    if (details.open && details.children.length === 1) details.append(list(path, files));
  }
  details.open = opened.has(path);
  details.addEventListener("toggle", follow);
  follow();
  return details;
}

function draw() {
  const files = [...catalog.titles.keys()];
  fill(panel, files.length ? list("/", files) : h("p.empty", {}, t("No pages yet.")));
}

/** Opens the folders down to the page being read, and marks it. */
function reveal({ page = "" }) {
  const folders = [...page.matchAll(/\//g)].slice(1).map(({ index }) => page.slice(0, index + 1));
  if (folders.some((folder) => !opened.has(folder))) {
    for (const folder of folders) opened.add(folder);
    draw();
  }
  for (const link of panel.querySelectorAll("a"))
    link.ariaCurrent = link.title === page ? "page" : null;
  panel.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

catalog.addEventListener("change", () => (draw(), reveal(place())));
onPlace(reveal);
