// The pane that shows a page: beside the chat as evidence, or alone for reading.

import { NO_PAGE, go } from "../address.js";
import { get } from "../api.js";
import { copyButton } from "../copy.js";
import { byId, fill, h, icon, iconButton, notice } from "../dom.js";
import { linesLabel } from "../format.js";
import { isWebLink, linkOut } from "../markdown.js";
import { checkEvidence, checkLink } from "./evidence.js";
import { formatted, numbered } from "./views.js";

const pane = byId("reader");
let loading = new AbortController();
let opener = null;
let view = formatted;

export const readerIsOpen = () => !pane.hidden;
export const closeReader = () => go(NO_PAGE);

/** Shows the page that the address names, or hides the pane if it names none. */
export async function showPlace({ page: file, lines, anchor, digest }, citations) {
  loading.abort();
  if (!file) return hide();
  const { signal } = (loading = new AbortController());
  if (!pane.contains(document.activeElement)) opener = document.activeElement;
  try {
    const page = await get(`page?${new URLSearchParams({ path: file })}`, { signal });
    const marks = citations.length
      ? checkEvidence(citations, page)
      : checkLink(lines, digest, page);
    const line = page.headings.find((heading) => heading.anchor === anchor)?.line;
    const url = citations[0]?.url ?? (page.url && anchor ? `${page.url}#${anchor}` : page.url);
    return show(page, marks, line, url);
  } catch (error) {
    if (signal.aborted) return undefined;
    const gone = citations.length
      ? "This page has changed since the answer: it was moved or removed, or is no longer open to you."
      : "There is no such page, or it is not open to you.";
    return lay(
      [h("div.heading", {}, h("span.path", {}, file))],
      notice("error", error.status === 404 ? gone : error.message),
    );
  }
}

function show(page, { ranges, warning }, line, url) {
  const toggle = iconButton("code", "Show the lines", () => {
    view = view === formatted ? numbered : formatted;
    draw();
  });
  const site = h(
    "a.icon-button",
    { "aria-label": "Open on the site", title: "Open on the site" },
    icon("external-link"),
  );
  const body = lay(
    [
      h(
        "div.heading",
        {},
        h("span.title", { dir: "auto" }, page.title),
        h("span.path", {}, [page.file, ...ranges.map(linesLabel)].join(" · ")),
      ),
      toggle,
      copyButton("Copy the page as Markdown", () => page.text),
      isWebLink(url ?? "") && linkOut(site, url),
    ],
    warning,
  );

  function draw() {
    toggle.ariaPressed = view === numbered;
    fill(body, view(page, ranges));
    const target = body.querySelector(line ? `[data-first="${line}"]` : ".marked");
    const offset = target
      ? target.getBoundingClientRect().top - body.getBoundingClientRect().top
      : null;
    body.scrollTop = target ? body.scrollTop + offset - (line ? 16 : body.clientHeight / 5) : 0;
  }
  draw();
}

function lay(header, note) {
  const body = h("div.body", { tabindex: 0, role: "group", "aria-label": "Page text" });
  fill(pane, h("header", {}, header, iconButton("x", "Close the page", closeReader)), note, body);
  pane.hidden = false;
  body.focus({ preventScroll: true, focusVisible: false });
  return body;
}

function hide() {
  if (pane.hidden) return;
  pane.hidden = true;
  fill(pane);
  if (opener?.checkVisibility()) opener.focus();
}
