// What the agent did: listed as it happens, and folded away once the answer begins.

import { fill, h, icon } from "../dom.js";
import { count } from "../format.js";

const TOOLS = {
  search: { symbol: "search", verb: "Searched", doing: "Searching the docs" },
  docs_bash: { symbol: "terminal", verb: "Ran", doing: "Looking through the docs" },
  read_file: { symbol: "file-text", verb: "Read", doing: "Reading the docs" },
  task: { symbol: "book-open", verb: "Researched", doing: "Researching" },
};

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
