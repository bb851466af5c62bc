// A part of the admin page that follows the server, without disturbing whoever is using it.

import { fill, h, notice } from "../dom.js";
import { renderLine } from "../markdown.js";

// After a load, the part rests this many times as long as the load took.
const REST = 5;
const FIELDS = "input:not([type=checkbox], [type=radio]), textarea";
const CONTROLS = "a, button, summary, input, textarea, select";

export const failure = (error) => notice("error", renderLine(error.message));

export class Live {
  #load;
  #draw;
  #signal;
  #problem = h("div.problem");
  #content = h("div.content", {}, h("p.muted.loading", {}, "Loading…"));
  #shown = null;
  #stale = true;
  #latest = null;
  #restUntil = 0;
  element = h("div.live", { onstale: () => this.refresh() }, this.#problem, this.#content);

  constructor(load, draw, signal) {
    [this.#load, this.#draw, this.#signal] = [load, draw, signal];
  }

  /** Loads again if `changed` is true, or was on a call that came too early. */
  follow(changed) {
    this.#stale ||= changed;
    if (this.#stale && Date.now() >= this.#restUntil && !this.#isInUse()) this.refresh();
  }

  /** Loads at once. `asked` says that the owner is waiting to see the result. */
  async refresh(asked = false) {
    const start = Date.now();
    [this.#stale, this.#restUntil] = [false, Infinity];
    const mine = (this.#latest = this.#load().catch((error) => error));
    const data = await mine;
    if (mine !== this.#latest || this.#signal.aborted) return;
    this.#restUntil = Date.now() + REST * (Date.now() - start);
    const failed = data instanceof Error;
    this.#stale ||= failed || (!asked && this.#isInUse());
    if (failed) return this.#fail(data, asked);
    fill(this.#problem);
    if (asked || !this.#isInUse()) this.show(data);
  }

  show(data) {
    if (this.#shown === (this.#shown = JSON.stringify(data))) return;
    const content = this.#content;
    const open = new Set([...places(content, "details")].filter(([, d]) => d.open).map(([p]) => p));
    const [focused] = [...places(content, CONTROLS)].find(([, c]) => c.matches(":focus")) ?? [];
    fill(content, this.#draw(data));
    for (const [place, details] of places(content, "details")) details.open ||= open.has(place);
    places(content, CONTROLS).get(focused)?.focus({ preventScroll: true });
  }

  #fail(error, asked) {
    // An alert is read aloud each time that it is drawn.
    if (this.#problem.title !== error.message || !this.#problem.firstChild)
      fill(this.#problem, failure(error)).title = error.message;
    // What is shown would pass for the result that was asked for.
    if (asked || !this.#shown) [this.#shown] = [null, fill(this.#content)];
  }

  #isInUse() {
    const isEdited = (field) =>
      field.matches(":focus") || (field.value !== field.defaultValue && field.checkVisibility());
    const selection = getSelection();
    const hasSelection = !selection.isCollapsed && this.#content.contains(selection.anchorNode);
    return hasSelection || [...this.#content.querySelectorAll(FIELDS)].some(isEdited);
  }
}

/** The elements that match, each by its row and its number in that row. */
function places(root, selector) {
  const [found, counts] = [new Map(), new Map()];
  for (const element of root.querySelectorAll(selector)) {
    const row = element.closest("[data-key]")?.dataset.key;
    counts.set(row, (counts.get(row) ?? 0) + 1);
    found.set(`${row} ${counts.get(row)}`, element);
  }
  return found;
}
