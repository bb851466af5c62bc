// One question and its answer, from the first step to the last word.

import { linkToPage } from "../address.js";
import { highlight } from "../code.js";
import { fill, h, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { renderLine, renderMarkdown } from "../markdown.js";
import { servedPage } from "../reader/links.js";
import { answerActions } from "./actions.js";
import { numberCitations, sourceList } from "./citations.js";
import { passageList } from "./passages.js";
import { Steps } from "./steps.js";
import { markUnsupported } from "./unsupported.js";

export class Turn {
  steps = new Steps();
  #answer = h("div.prose.answer", { dir: "auto" });
  #foot = h("div.foot");
  #text = "";
  #blocks = [];
  #frame = null;

  constructor(question, retry) {
    this.retry = retry;
    const asked = h("h2.question", { dir: "auto" }, question);
    this.element = h("article.turn", {}, asked, this.steps.element, this.#answer, this.#foot);
  }

  write(text) {
    this.steps.fold();
    this.#text += text;
    this.#frame ??= requestAnimationFrame(() => this.#paint());
  }

  /** The text so far was no answer: its model failed, or went on to use a tool or to correct it. */
  restart({ reason, message }) {
    this.#text = "";
    this.#paint();
    if (message) this.steps.note("refresh-cw", message);
    this.steps.working(reason === "fallback" ? "Starting again" : "Thinking");
  }

  finish(reply) {
    const { citations, unsupported, citations_removed: removed } = reply;
    // A notice says why no model answered. The answer repeats it, for clients that show only that.
    const passagesOnly = Boolean(reply.notice) && citations.length > 0;
    const answer = reply.answer.slice(reply.notice?.length ?? 0);
    this.steps.fold();
    this.#text = passagesOnly || reply.withheld ? "" : answer;
    this.#blocks = [];
    this.#paint();
    markUnsupported(this.#answer, unsupported);
    if (!reply.withheld) numberCitations(this.#answer, citations);
    fill(
      this.#foot,
      reply.notice && notice("info", renderLine(reply.notice)),
      reply.withheld && notice("warning", answer.trim()),
      unsupported.length > 0 &&
        notice("warning", "The docs do not support the marked text. Do not rely on it."),
      citations.length > 0 && (passagesOnly ? passageList : sourceList)(citations),
      removed > 0 &&
        notice("warning", `Removed ${count(removed, "citation")} that could not be verified.`),
      answerActions(reply, this.retry),
    );
  }

  /** Ends without an answer: with `problem`, or because the visitor stopped it. */
  abandon(problem) {
    this.steps.fold();
    this.#paint();
    this.element.classList.add("abandoned");
    const retry = h(
      "button.button.again",
      { onclick: this.retry },
      icon("rotate-ccw"),
      "Try again",
    );
    fill(
      this.#foot,
      problem ? notice("error", renderLine(problem)) : h("p.muted", {}, "Stopped."),
      retry,
    );
  }

  /** Replaces only the blocks that changed, so a selection or a click in an earlier one survives. */
  #paint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    const blocks = [...renderMarkdown(this.#text, 2).children];
    const markup = blocks.map((block) => block.outerHTML);
    let same = 0;
    while (same < blocks.length && markup[same] === this.#blocks[same]) same += 1;
    while (this.#answer.children.length > same) this.#answer.lastElementChild.remove();
    for (const block of blocks.slice(same)) {
      this.#answer.append(block);
      block.querySelectorAll("pre code").forEach(highlight);
      for (const link of block.querySelectorAll("a")) {
        const where = servedPage(link.dataset.target);
        if (where) linkToPage(link, where);
      }
    }
    this.#blocks = markup;
  }
}
