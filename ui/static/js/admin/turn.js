// One question in a conversation: its answer, how that came about, and what the owner can do.

import { send } from "../api.js";
import { announce, h, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { asTarget, linkOut, renderMarkdown } from "../markdown.js";
import { dollars, seconds } from "./figures.js";
import { actionButton, pageLink, when } from "./parts.js";

export const STATUSES = {
  answered: "Answered",
  partial: "Partial",
  not_found: "Not found",
  passages: "Passages",
  refused: "Refused",
  small_talk: "Small talk",
};

const WITHHELD =
  "The answer and its steps are not shown. They drew on a page that you cannot read: " +
  "one that is restricted to a group which you are not in, or that has been removed.";

export const badges = ({ status, weak, vote }) => [
  vote !== 0 &&
    h(
      vote > 0 ? "span.vote" : "span.vote.down",
      { role: "img", "aria-label": vote > 0 ? "Thumbs up" : "Thumbs down" },
      icon(vote > 0 ? "thumbs-up" : "thumbs-down"),
    ),
  status === "passages" && weak
    ? h("span.tag.not_found", {}, "Weak passages")
    : h(`span.tag.${status}`, {}, STATUSES[status] ?? status),
];

function answerText({ answer, citations }) {
  const text = renderMarkdown(answer, 3);
  for (const link of text.querySelectorAll("a")) {
    const cited = citations.find(({ url }) => url && asTarget(url) === link.dataset.target);
    const label = link.textContent.replace(/^\d+$/, "[$&]");
    if (cited) link.replaceWith(pageLink(cited.file, label, cited.lines));
  }
  return h("div.prose", { dir: "auto" }, text);
}

const step = ({ tool, input }) => h("li", {}, h("span.muted", {}, tool), h("code", {}, input));

function evalButton({ id, in_evals: isPicked, vote }, problem) {
  const label = isPicked ? [icon("check"), "In the evals"] : [icon("plus"), "Add to evals"];
  const button = actionButton(label, problem, async () => {
    await send(isPicked ? "DELETE" : "PUT", `admin/evals/${id}`);
    announce(isPicked ? "Taken out of the eval questions" : "Added to the eval questions");
    button.dispatchEvent(new Event("evals", { bubbles: true }));
  });
  button.ariaPressed = isPicked;
  const doubt = "It expects the pages that were cited. If those were wrong, edit it below.";
  return [button, isPicked && vote < 0 && h("span.muted", {}, doubt)];
}

function traceLink({ trace, trace_project: project, id }) {
  if (trace) return linkOut(h("a.button", {}, icon("external-link"), "Trace in LangSmith"), trace);
  return (
    project && h("span.muted", {}, `Its trace is run ${id} in the LangSmith project ${project}.`)
  );
}

export function turnView(turn) {
  const problem = h("div");
  const facts = [
    turn.seconds !== null && seconds(turn.seconds),
    turn.tokens > 0 && count(turn.tokens, "token"),
    turn.cost > 0 && dollars(turn.cost),
    turn.model,
  ].filter(Boolean);
  return h(
    "article.asked.stack",
    {},
    h("h3", { dir: "auto" }, turn.question),
    h(
      "div.line",
      {},
      h(
        "p.muted",
        {},
        when(turn.time),
        facts.map((fact) => ` · ${fact}`),
      ),
      badges(turn),
    ),
    turn.steps.length > 0 && h("ol.steps", { "aria-label": "Steps" }, turn.steps.map(step)),
    turn.cause && notice("warning", turn.cause),
    turn.withheld ? notice("info", WITHHELD) : answerText(turn),
    turn.cited.length > 0 &&
      h(
        "p.muted",
        {},
        "Cited: ",
        turn.cited.map((file, n) => [n > 0 && ", ", pageLink(file)]),
      ),
    turn.comment && h("p.comment", { dir: "auto" }, h("span.muted", {}, "Comment: "), turn.comment),
    h(
      "div.line.actions",
      {},
      traceLink(turn),
      turn.status !== "small_talk" && evalButton(turn, problem),
    ),
    problem,
  );
}
