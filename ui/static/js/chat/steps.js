// What the agent did: listed as it happens, and folded away once the answer begins.

import { fill, h, icon } from "../dom.js";
import { linesLabel, range } from "../format.js";
import { t } from "../words.js";
import { linkToEvidence } from "./citations.js";

const TOOLS = {
  search: { symbol: "search", verb: t("Searched"), doing: t("Searching the docs") },
  docs_bash: { symbol: "terminal", verb: t("Ran"), doing: t("Looking through the docs") },
  read_file: { symbol: "file-text", verb: t("Read"), doing: t("Reading the docs") },
  task: { symbol: "book-open", verb: t("Researched"), doing: t("Researching") },
  check: { symbol: "check", verb: t("Checked"), doing: t("Correcting the answer") },
};

const SHOWN_PASSAGES = 5;

export class Steps {
  #label = h("span");
  #list = h("ol");
  element = h(
    "details.steps",
    { hidden: true },
    h("summary", {}, this.#label, icon("chevron-right")),
    this.#list,
  );

  /** The pages whose passages are listed. */
  files = [];

  clear() {
    this.files = [];
    fill(this.#list);
    this.element.hidden = true;
  }

  working(label) {
    this.element.hidden = false;
    this.element.classList.add("working");
    fill(this.#label, `${label}…`);
  }

  add({ tool, input }) {
    const { symbol, verb, doing } = TOOLS[tool] ?? {
      symbol: "code",
      verb: tool,
      doing: t("Working"),
    };
    this.note(symbol, h("b", {}, verb), h(tool === "docs_bash" ? "code" : "span", {}, input));
    this.working(doing);
  }

  /** The best passages, which the visitor can open while the model reads them. */
  found(passages) {
    this.files = passages.map(({ file }) => file);
    const links = passages.slice(0, SHOWN_PASSAGES).map((passage) => {
      const lines = h("span.muted", {}, linesLabel(range(passage.lines)));
      const link = h(
        "a.found",
        {},
        h("span.title", { dir: "auto" }, passage.trail.join(" › ")),
        lines,
      );
      return linkToEvidence(link, [passage]);
    });
    this.#list.lastElementChild?.append(h("div.found-list", {}, links));
    this.working(t("Reading the passages"));
  }

  note(symbol, ...words) {
    this.#list.append(h("li", {}, icon(symbol), words));
    this.element.open = true;
  }

  fold() {
    if (!this.element.classList.contains("working")) return;
    const steps = this.#list.children.length;
    this.element.classList.remove("working");
    Object.assign(this.element, { open: false, hidden: !steps });
    fill(
      this.#label,
      t("Checked the docs in {n} step|Checked the docs in {n} steps", { n: steps }),
    );
  }
}
