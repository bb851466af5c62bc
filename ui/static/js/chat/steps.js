// What the agent did: listed as it happens, and folded away once the answer begins.

import { fill, h, icon } from "../dom.js";
import { count, linesLabel, range } from "../format.js";
import { linkToEvidence } from "./citations.js";

const TOOLS = {
  search: { symbol: "search", verb: "Searched", doing: "Searching the docs" },
  docs_bash: { symbol: "terminal", verb: "Ran", doing: "Looking through the docs" },
  read_file: { symbol: "file-text", verb: "Read", doing: "Reading the docs" },
  task: { symbol: "book-open", verb: "Researched", doing: "Researching" },
  check: { symbol: "check", verb: "Checked", doing: "Correcting the answer" },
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

  working(label) {
    this.element.hidden = false;
    this.element.classList.add("working");
    fill(this.#label, `${label}…`);
  }

  add({ tool, input }) {
    const { symbol, verb, doing } = TOOLS[tool] ?? { symbol: "code", verb: tool, doing: "Working" };
    this.note(symbol, h("b", {}, verb), h(tool === "docs_bash" ? "code" : "span", {}, input));
    this.working(doing);
  }

  /** The best passages, which the visitor can open while the model reads them. */
  found(passages) {
    const links = passages.slice(0, SHOWN_PASSAGES).map((passage) => {
      const lines = h("span.muted", {}, linesLabel(range(passage.lines)));
      const link = h("a.found", {}, h("span.title", { dir: "auto" }, passage.trail.join(" › ")), lines);
      return linkToEvidence(link, [passage]);
    });
    this.#list.lastElementChild?.append(h("div.found-list", {}, links));
    this.working("Reading the passages");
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
    fill(this.#label, `Checked the docs in ${count(steps, "step")}`);
  }
}
