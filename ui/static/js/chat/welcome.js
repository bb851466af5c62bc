// What an empty chat shows, and the small print under the question box.

import { catalog } from "../catalog.js";
import { byId, fill, h, icon } from "../dom.js";
import { count } from "../format.js";
import { starterQuestions } from "./starters.js";

export function showStarters(ask) {
  const configured = JSON.parse(document.body.dataset.starters);
  const questions = configured.length ? configured : starterQuestions(catalog.titles);
  const starter = (question) =>
    h(
      "button",
      { onclick: () => ask(question) },
      h("span", { dir: "auto" }, question),
      icon("arrow-right"),
    );
  const list = byId("starters");
  // Rebuilding the same list would take the focus from it.
  if (list.textContent !== questions.join(""))
    fill(
      list,
      questions.map((text) => h("li", {}, starter(text))),
    );
}

export function describeChat({ model, retention_days: days }) {
  byId("promise").textContent = model
    ? "Every answer cites the lines it comes from."
    : "Ask in your own words and get the passages that match best.";
  byId("chat").dataset.model = model ?? "";
  const kept = `Chats are kept for ${days < 1 ? count(days * 24, "hour") : count(days, "day")}.`;
  byId("small-print").textContent = model ? `AI answers can be wrong. ${kept}` : kept;
}
