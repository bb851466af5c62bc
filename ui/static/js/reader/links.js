// Where the links in a page lead.

import { linkToPage } from "../address.js";
import { catalog } from "../catalog.js";
import { isWebLink, linkOut } from "../markdown.js";

const TREE = "https://tree.invalid";

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The page and lines that `/pages/a.md#L1-L5` names: a citation where there is no public site. */
export function servedPage(target) {
  const found = target.match(/^\/pages(\/[^#]+)(?:#L(\d+)(?:-L(\d+))?)?$/);
  return (
    found && { page: decode(found[1]), lines: found[2] && `${found[2]}:${found[3] ?? found[2]}` }
  );
}

/** A link to one of the caller's pages opens in the reader, any other on the public site. */
export function resolveLinks(root, page) {
  const base = TREE + page.file.split("/").map(encodeURIComponent).join("/");
  for (const link of root.querySelectorAll("a:not([href])")) {
    const url = URL.parse(link.dataset.target, base);
    if (!url) continue;
    const path = decode(url.pathname);
    if (url.origin === TREE && (path === page.file || catalog.titles.has(path))) {
      linkToPage(link, { page: path, anchor: decode(url.hash.slice(1)) });
    } else {
      const outside = URL.parse(link.dataset.target, page.url)?.href ?? "";
      if (isWebLink(outside)) linkOut(link, outside);
    }
  }
}
