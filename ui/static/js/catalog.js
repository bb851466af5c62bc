// The caller's pages: their titles by path.

import { get } from "./api.js";

export const catalog = Object.assign(new EventTarget(), { titles: new Map(), revision: null });

let latest = null;

function replace(revision, pages) {
  Object.assign(catalog, {
    revision,
    titles: new Map(pages.map(({ file, title }) => [file, title])),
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
