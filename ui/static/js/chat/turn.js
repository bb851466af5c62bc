// One question and its answer, from the first step to the last word.

import { linkToPage } from "../address.js";
import { highlight } from "../code.js";
import { fill, h, icon, notice } from "../dom.js";
import { linkOut, renderLine, renderMarkdown } from "../markdown.js";
import { serverText } from "../notices.js";
import { servedPage } from "../reader/links.js";
import { phrase, t } from "../words.js";
import { answerActions } from "./actions.js";
import { numberCitations, sourceList } from "./citations.js";
import { passageList } from "./passages.js";
import { questionBubble } from "./question.js";
import { Steps } from "./steps.js";
import { markUnsupported } from "./unsupported.js";

const said = (text) => renderLine(serverText(text));

/** The owner's link, for a question that the docs do not answer. */
function supportOffer({ status, notice: why, citations, withheld }) {
  const url = document.body.dataset.support;
  const hasNothing = status === "passages" && (!citations.length || why.includes("matches well"));
  if (!url || withheld || !(status === "not_found" || hasNothing)) return null;
  const link = linkOut(h("a.support", {}, t("Contact support")), url);
  return notice("info", phrase("Not what you need? {link}", { link }));
}

const essence = ({ answer, citations, changed = [], withheld = false }) =>
  JSON.stringify([answer, citations, changed, withheld]);

export class Turn {
  /** The answer's id, once the server has given one. */
  id = null;
  reply = null;
  steps = new Steps();
  #answer = h("div.prose.answer", { dir: "auto" });
  #foot = h("div.foot");
  #outdated = h("div");
  #text = "";
  #blocks = [];
  #frame = null;

  /** A turn of a shared chat has no `retry`, and no `question` if it is withheld. */
  constructor(question, retry) {
    this.question = question;
    this.retry = retry;
    const parts = [this.steps.element, this.#answer, this.#outdated, this.#foot];
    this.element = h("article.turn", {}, question && questionBubble(question), parts);
  }

  begin() {
    this.element.ariaBusy = "true";
    this.steps.clear();
    fill(this.#foot);
    this.restart({});
  }

  /** Says what is wrong while the answer is still awaited. */
  warn(problem) {
    fill(this.#foot, notice("error", problem));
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
    if (message) this.steps.note("refresh-cw", serverText(message));
    this.steps.working(reason === "fallback" ? t("Starting again") : t("Thinking"));
  }

  finish(reply) {
    this.id = reply.answer_id;
    this.element.ariaBusy = "false";
    this.#showSteps(reply);
    this.#show(reply);
  }

  /** Takes the answer as its reader may see it after a change to the docs. */
  update(reply) {
    if (!this.reply) return;
    this.#showSteps(reply);
    // Prose that is being read stays, under a warning. The docs' own lines go.
    if (reply.edited && !reply.notice && !this.reply.withheld) {
      const words = t("The text that this answer drew on has changed since. Ask again.");
      fill(this.#outdated, notice("warning", words));
    } else if (!reply.answer || essence(reply) !== essence(this.reply)) this.#show(reply);
    else this.#noteChanges(reply);
  }

  /** A turn without an answer is not stored, so only the list of pages can vouch for its text. */
  forgetUnlisted(titles) {
    if (this.reply || this.steps.files.every((file) => titles.has(file))) return;
    this.steps.clear();
    this.#text = "";
    this.#paint();
  }

  #showSteps({ steps }) {
    if (steps) this.steps.clear();
    for (const step of steps ?? []) this.steps.add(step);
    this.steps.fold();
  }

  #noteChanges({ changed, withheld }) {
    const words = t("A cited page has changed since this answer.");
    fill(this.#outdated, changed?.length > 0 && !withheld && notice("info", words));
  }

  #show(reply) {
    this.reply = reply;
    this.#blocks = [];
    this.#noteChanges(reply);
    if (!reply.answer) {
      const closed = t(
        "A question and its answer are left out: they draw on text that you cannot read.",
      );
      this.element.querySelector(".asked")?.remove();
      this.#text = "";
      this.#paint();
      return fill(this.#foot, notice("warning", closed));
    }
    const { citations, unsupported, citations_removed: n } = reply;
    // A notice says why no model answered. The answer repeats it, for clients that show only that.
    const passagesOnly = Boolean(reply.notice) && citations.length > 0;
    const answer = reply.answer.slice(reply.notice?.length ?? 0);
    this.#text = passagesOnly || reply.withheld ? "" : reply.model ? answer : serverText(answer);
    this.#paint();
    markUnsupported(this.#answer, unsupported);
    if (!reply.withheld) numberCitations(this.#answer, citations, reply.citation_order);
    const removed = t(
      "Removed {n} citation that could not be verified.|Removed {n} citations that could not be verified.",
      { n },
    );
    return fill(
      this.#foot,
      reply.notice && notice("info", said(reply.notice)),
      reply.withheld && notice("warning", said(answer.trim())),
      unsupported.length > 0 &&
        notice("warning", t("The docs do not support the marked text. Do not rely on it.")),
      citations.length > 0 && (passagesOnly ? passageList : sourceList)(citations),
      n > 0 && notice("warning", removed),
      supportOffer(reply),
      answerActions(reply, this.retry),
    );
  }

  /** Ends without an answer: with `problem`, or because the visitor stopped it. */
  abandon(problem) {
    this.steps.fold();
    this.#paint();
    this.element.ariaBusy = "false";
    const retry = h(
      "button.button.again",
      { onclick: this.retry },
      icon("rotate-ccw"),
      t("Try again"),
    );
    fill(
      this.#foot,
      problem ? notice("error", said(problem)) : h("p.muted", {}, t("Stopped.")),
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
