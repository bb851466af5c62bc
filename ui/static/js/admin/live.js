// A part of the admin page that follows the server, without disturbing whoever is using it.

import { fill, h, notice } from "../dom.js";
import { renderLine } from "../markdown.js";

// After a load, the part rests this many times as long as the load took.
const REST = 5;
const FIELDS = "input:not([type=checkbox], [type=radio]), textarea";
const CONTROLS = "a, button, summary, input, textarea, select";

export const failure = (error) => notice("error", renderLine(error.message));

/** Gives a function that draws data in `element` if it is new, keeping what is open or focused. */
export function redrawer(element, draw) {
  let shown;
  return (data) => {
    if (shown === (shown = JSON.stringify(data))) return;
    const having = (selector, state) =>
      [...places(element, selector)].filter(([, one]) => one.matches(state)).map(([at]) => at);
    const [open, [focused]] = [having("details", "[open]"), having(CONTROLS, ":focus")];
    fill(element, data !== null && draw(data));
    for (const [at, details] of places(element, "details")) details.open ||= open.includes(at);
    places(element, CONTROLS).get(focused)?.focus({ preventScroll: true });
  };
}

export class Live {
  #load;
  #show;
  #signal;
  #problem = h("div.problem");
  #content = h("div.content", {}, h("p.muted", {}, "Loading…"));
  #showProblem = redrawer(this.#problem, (message) => failure({ message }));
  #hasLoaded = false;
  #stale = true;
  #latest = null;
  #restUntil = 0;
  element = h("div.live", { onstale: () => this.refresh() }, this.#problem, this.#content);

  constructor(load, draw, signal) {
    [this.#load, this.#show, this.#signal] = [load, redrawer(this.#content, draw), signal];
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
    this.#showProblem(failed ? data.message : null);
    if (!failed && (asked || !this.#isInUse())) this.#show(data);
    // What is shown would pass for the result that was asked for.
    if (failed && (asked || !this.#hasLoaded)) this.#show(null);
    this.#hasLoaded = true;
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
