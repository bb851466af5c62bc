// The owner of the open page. It follows the address and the server's revisions, and alone fills
// the pane and names the tab.

import { NO_PAGE, go, record } from "../address.js";
import { get } from "../api.js";
import { catalog } from "../catalog.js";
import { copyButton } from "../copy.js";
import { announce, byId, fill, h, icon, iconButton, notice } from "../dom.js";
import { linesLabel } from "../format.js";
import { isWebLink, linkOut } from "../markdown.js";
import { t } from "../words.js";
import { checkEvidence } from "./evidence.js";
import { lineOfAnchor } from "./links.js";
import { markAt } from "./marks.js";
import { Scroller, carried, currentVisit, positionAt } from "./position.js";
import { formatted, numbered } from "./views.js";

const RETRY_MS = 3000;
const SITE_NAME = document.title;

const pane = byId("reader");
let open = null;
let opener = null;
let view = formatted;

export const readerIsOpen = () => !pane.hidden;
export const closeReader = () => go(NO_PAGE);

/** Shows the page that the address names, or hides the pane if it names none. */
export async function showPlace(where, citations = []) {
  open?.close();
  open = where.page ? new PageInReader(where, citations) : null;
  if (!open) return hide();
  if (!pane.contains(document.activeElement)) opener = document.activeElement;
  return open.load();
}

// With a new revision, the page may have been edited, hidden or brought back.
catalog.addEventListener("change", () => catalog.revision && open?.load());

class PageInReader {
  #visit = currentVisit();
  #loading = new AbortController();
  #where;
  #citations;
  #page = null;
  #ranges = [];
  #scroller = null;
  #isLaid = false;

  constructor(where, citations) {
    this.#where = where;
    this.#citations = citations;
  }

  close() {
    this.#loading.abort();
    this.#scroller?.stop();
  }

  async load() {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    let page;
    try {
      page = await get(`page?${new URLSearchParams({ path: this.#where.page })}`, { signal });
    } catch (error) {
      if (signal.aborted) return;
      const mayPass = !error.status || error.status === 429 || error.status >= 500;
      if (mayPass) setTimeout(() => signal.aborted || this.load(), RETRY_MS);
      if (!mayPass || !this.#isLaid) this.#refuse(error);
      return;
    }
    if (!signal.aborted && page.digest !== this.#page?.digest) this.#show(page);
  }

  #refuse({ status, message }) {
    let gone = t("There is no such page, or it is not open to you.");
    if (this.#scroller || this.#citations.length)
      gone = t("This page was moved or removed, or is no longer open to you.");
    this.#scroller?.stop();
    this.#page = null;
    document.title = SITE_NAME;
    const heading = h("div.heading", {}, h("span.path", {}, this.#where.page));
    this.#lay(heading, notice("error", status === 404 ? gone : message));
  }

  #show(page) {
    const before = this.#page;
    const reached = before && carried(this.#scroller.here(), before.text, page.text);
    const { ranges, warning } = checkEvidence(this.#where, this.#citations, page);
    this.#page = page;
    this.#ranges = ranges;
    if (!warning) this.#pin();
    document.title = `${page.title} · ${SITE_NAME}`;
    const note = warning ?? (before && notice("info", t("This page has just been updated.")));
    if (before) announce(note.textContent);
    const body = this.#lay(this.#header(), note);
    this.#draw(body);
    const target = this.#target(body);
    const saved = positionAt(this.#visit);
    const holds = saved && (saved.digest === page.digest || !target);
    this.#scroller.moveTo(reached ?? (holds ? saved : target) ?? { line: 0, offset: 0 });
  }

  /** Line numbers alone would mark other text after an edit, so the address says more. */
  #pin() {
    if (!this.#ranges.length) return;
    const marks = this.#ranges.map((range) => markAt(this.#page, range)).join(".");
    const pinned = { digest: this.#page.digest.slice(0, 8), marks };
    this.#where = { ...this.#where, ...pinned };
    record(pinned, { replace: true });
  }

  /** Where the address points to: its anchor, or else its first mark. */
  #target(body) {
    const { anchor } = this.#where;
    const line = anchor && lineOfAnchor(anchor, this.#page, body);
    if (line) return this.#scroller.of(this.#scroller.blockAt(line), 16);
    if (anchor && anchor !== "top")
      body.before(notice("info", t("The place that the link names was not found on this page.")));
    const mark = body.querySelector(".marked");
    return mark && this.#scroller.of(mark, body.clientHeight / 5);
  }

  #draw(body) {
    this.#scroller?.stop();
    fill(body, view(this.#page, this.#ranges));
    this.#scroller = new Scroller(body, this.#visit, this.#page.digest);
  }

  #header() {
    const { title, file, text } = this.#page;
    const toggle = iconButton("code", t("Show the lines"), () => {
      const position = this.#scroller.inView();
      view = view === formatted ? numbered : formatted;
      toggle.ariaPressed = view === numbered;
      this.#draw(pane.querySelector(".body"));
      this.#scroller.moveTo(position);
    });
    toggle.ariaPressed = view === numbered;
    const label = t("Open on the site");
    const site = h("a.icon-button", { "aria-label": label, title: label }, icon("external-link"));
    return [
      h(
        "div.heading",
        {},
        h("span.title", { dir: "auto" }, title),
        h("span.path", {}, [file, ...this.#ranges.map(linesLabel)].join(" · ")),
      ),
      toggle,
      copyButton(t("Copy the page as Markdown"), () => text),
      isWebLink(this.#page.url) && linkOut(site, this.#siteUrl()),
    ];
  }

  #siteUrl() {
    const { url, headings } = this.#page;
    const section = headings.findLast(({ line, anchor }) => anchor && line <= this.#ranges[0]?.[0]);
    const anchor = this.#where.anchor ?? section?.anchor;
    return anchor ? `${url.split("#")[0]}#${anchor}` : url;
  }

  /** An update takes the focus only from the text that it replaces. */
  #lay(header, note) {
    const takesFocus = !this.#isLaid || pane.contains(document.activeElement);
    const body = h("div.body", { tabindex: 0, role: "group", "aria-label": t("Page text") });
    const close = iconButton("x", t("Close the page"), closeReader);
    fill(pane, h("header", {}, header, close), note, body).hidden = false;
    if (takesFocus) body.focus({ preventScroll: true, focusVisible: false });
    this.#isLaid = true;
    return body;
  }
}

function hide() {
  document.title = SITE_NAME;
  if (pane.hidden) return;
  pane.hidden = true;
  fill(pane);
  if (opener?.checkVisibility()) opener.focus();
}
