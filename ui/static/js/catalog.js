// The caller's pages: their titles by path, and their places in the site's own navigation.

import { get } from "./api.js";

export const catalog = Object.assign(new EventTarget(), {
  titles: new Map(),
  positions: new Map(),
  revision: null,
});

let latest = null;

function replace(revision, listed) {
  const pages = listed
    .map(({ position = Infinity, ...page }) => ({ ...page, position }))
    .sort((a, b) => a.position - b.position);
  Object.assign(catalog, {
    revision,
    titles: new Map(pages.map(({ file, title }) => [file, title])),
    positions: new Map(pages.map(({ file, position }) => [file, position])),
  });
  catalog.dispatchEvent(new Event("change"));
}

export async function loadCatalog() {
  const mine = (latest = get("pages"));
  const { revision, pages } = await mine;
  if (mine === latest) replace(revision, pages);
}

export function clearCatalog() {
  latest = null;
  replace(null, []);
}
