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

const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** A site also makes anchors that its source does not spell out, from a heading's or a term's words. */
export function lineOfAnchor(anchor, { headings, anchors }, root) {
  const heading = headings.find((one) => one.anchor === anchor);
  if (heading || Object.hasOwn(anchors, anchor)) return heading?.line ?? anchors[anchor];
  const note = root.querySelector(`[data-anchor="${CSS.escape(anchor)}"] [data-first]`);
  const names = [anchor, anchor.replace(/^(term|param|index)-/, "")].map(letters).filter(Boolean);
  const isNamed = (text) => names.includes(letters(text));
  const terms = root.querySelectorAll("dt, td:first-child, :is(p, li) > :is(strong, code):first-child");
  const term = [...terms].find(({ textContent }) => isNamed(textContent))?.closest("[data-first]");
  const named = headings.find((one) => isNamed(one.anchor) || isNamed(one.text));
  return Number(note?.dataset.first ?? named?.line ?? term?.dataset.first) || null;
}
