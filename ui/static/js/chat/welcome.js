// What an empty chat shows, and the small print under the question box.

import { byId, fill, h, icon } from "../dom.js";
import { t } from "../words.js";
import { scope } from "./scope.js";
import { starterQuestions } from "./starters.js";

export function showStarters(ask) {
  const configured = JSON.parse(document.body.dataset.starters);
  const questions = configured.length ? configured : starterQuestions(scope.titles());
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
    ? t("Every answer cites the lines it comes from.")
    : t("Ask in your own words and get the passages that match best.");
  byId("chat").dataset.model = model ?? "";
  const kept =
    days < 1
      ? t("Chats are kept for {n} hour.|Chats are kept for {n} hours.", { n: days * 24 })
      : t("Chats are kept for {n} day.|Chats are kept for {n} days.", { n: days });
  byId("small-print").textContent = model ? `${t("AI answers can be wrong.")} ${kept}` : kept;
}
