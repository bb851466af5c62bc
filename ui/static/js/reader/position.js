// How far a page has been read. A position is a line, with its fraction, and that line's distance
// from the top of the pane, so it holds in both views and at any width.

import { framed } from "../frame.js";
import { recall, remember } from "../storage.js";

const KEPT = 50;

const positions = new Map(framed ? [] : JSON.parse(recall("sessionStorage", "positions") ?? "[]"));

addEventListener("pagehide", () => {
  const latest = JSON.stringify([...positions].slice(-KEPT));
  if (!framed && positions.size) remember("sessionStorage", "positions", latest);
});

/** Names the current entry of the tab's history, which Back and a reload return to. */
export function currentVisit() {
  if (!history.state?.visit) history.replaceState({ ...history.state, visit: Math.random() }, "");
  return history.state.visit;
}

export const positionAt = (visit) => positions.get(visit);

const firstOf = (block) => Number(block.dataset.first);
const sizeOf = (block) => Number(block.dataset.last ?? block.dataset.first) - firstOf(block) + 1;

/** The first of the blocks that passes a test which all after it pass too, or else the last. */
function bisect(blocks, passes) {
  let [low, high] = [0, blocks.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(blocks[middle])) high = middle;
    else low = middle + 1;
  }
  return blocks[low];
}

/** Keeps the place in one drawing of a page, and remembers it for the visit. */
export class Scroller {
  #body;
  #blocks;
  #save;
  #position = null;
  #scrolledTo = 0;
  #resizing = new ResizeObserver(() => this.#position && this.moveTo(this.#position));

  constructor(body, visit, digest) {
    this.#body = body;
    this.#blocks = [...body.querySelectorAll("[data-first]")].filter(
      (block) => !block.querySelector("[data-first]"),
    );
    this.#save = (position) => positions.set(visit, { ...(this.#position = position), digest });
    body.onscroll = () => {
      if (body.scrollTop === this.#scrolledTo || !body.clientHeight) return;
      this.#scrolledTo = body.scrollTop;
      this.#save(this.here());
    };
    // A chat that opens beside the page, a font and a formula all move the text after it is drawn.
    this.#resizing.observe(body.firstElementChild);
  }

  stop() {
    this.#resizing.disconnect();
    this.#body.onscroll = null;
  }

  #top(element) {
    return element.getBoundingClientRect().top - this.#body.getBoundingClientRect().top;
  }

  #height = (block) => block.getBoundingClientRect().height;

  blockAt(line) {
    return bisect(this.#blocks, (block) => firstOf(block) + sizeOf(block) > line);
  }

  /** The position that has the top of `element` at `offset`, or else where it is now. */
  of(element, offset = this.#top(element)) {
    const top = this.#top(element);
    const { line, offset: gap } = this.#at(top);
    return { line, offset: offset + gap };
  }

  #at(top) {
    const block = bisect(this.#blocks, (one) => this.#top(one) + this.#height(one) > top + 0.5);
    if (!block) return { line: 0, offset: 0 };
    const above = top - this.#top(block);
    const share = Math.min(Math.max(above, 0) / (this.#height(block) || 1), 0.999);
    return { line: firstOf(block) + share * sizeOf(block), offset: Math.max(-above, 0) };
  }

  here() {
    return this.#body.scrollTop ? this.#at(0) : { line: 0, offset: 0 };
  }

  /** The first mark on the screen is what the visitor is looking at, if there is one. */
  inView() {
    const isShown = (mark) => this.#top(mark) >= 0 && this.#top(mark) < this.#body.clientHeight;
    const mark = [...this.#body.querySelectorAll(".marked")].find(isShown);
    return mark ? this.of(mark) : this.here();
  }

  moveTo({ line, offset }) {
    const block = line && this.blockAt(line);
    const share = block && Math.max(line - firstOf(block), 0) / sizeOf(block);
    const top = block && this.#top(block) + share * this.#height(block) - offset;
    this.#body.scrollTop = block ? Math.round(this.#body.scrollTop + top) : 0;
    this.#scrolledTo = this.#body.scrollTop;
    this.#save({ line, offset });
  }
}

/** The position in an edited page: at the nearest line with the same text, if there is one. */
export function carried({ line, offset }, before, after) {
  const old = before.split("\n");
  const from = old.findIndex((text, n) => n + 2 > line && text.trim());
  const moves = after.split("\n").flatMap((text, n) => (text === old[from] ? [n - from] : []));
  const [nearest = 0] = moves.sort((a, b) => Math.abs(a) - Math.abs(b));
  return { line: line && line + nearest, offset };
}
