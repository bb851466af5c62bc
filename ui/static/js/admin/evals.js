// The questions that the owner has picked for `docshell eval`.

import { get, send } from "../api.js";
import { announce, h, icon } from "../dom.js";
import { Live } from "./live.js";
import { actionButton, download, field, rows, section, select } from "./parts.js";

const KINDS = {
  answerable: "An answer",
  unanswerable: "That the docs do not say",
  "off-topic": "A refusal",
};

const lines = (text) => text.split("\n").filter((line) => line.trim());
const area = (name, values) => h("textarea", { name, rows: 2, dir: "auto" }, values.join("\n"));

function picked({ id, question, kind, gold = [], answer = [] }) {
  const problem = h("div");
  async function change(method, body, done) {
    await send(method, `admin/evals/${id}`, body);
    announce(done);
    form.closest("details").open = false;
    form.dispatchEvent(new Event("evals", { bubbles: true }));
  }
  function edited() {
    const { question, kind, gold, answer } = Object.fromEntries(new FormData(form));
    return {
      question,
      kind,
      ...(kind === "answerable" && { gold: lines(gold), answer: lines(answer) }),
    };
  }
  const expected = h(
    "div.stack",
    { hidden: kind !== "answerable" },
    field("Pages that answer it, one a line", area("gold", gold)),
    field("Accepted answers, one a line", area("answer", answer)),
  );
  const form = h(
    "form.stack",
    { onchange: () => (expected.hidden = form.elements.kind.value !== "answerable") },
    field("Question", area("question", [question])),
    field("Expect", select("kind", Object.entries(KINDS), kind)),
    expected,
    problem,
    h(
      "div.buttons",
      {},
      actionButton("Remove", problem, () => change("DELETE", undefined, "Removed")),
      actionButton("Save", problem, () => change("PUT", edited(), "Saved")),
    ),
  );
  const expects = gold.length ? gold.join(", ") : KINDS[kind].toLowerCase();
  const about = [
    h("span.title", { dir: "auto" }, question),
    h("span.muted", {}, `Expects ${expects}`),
  ];
  const summary = h("summary.line", {}, h("span.about", {}, about), icon("chevron-right"));
  return h("details.conversation", {}, summary, form);
}

function draw(questions) {
  const problem = h("div");
  const save = () => download("admin/evals.jsonl", "questions.jsonl");
  return section(
    "Eval questions",
    questions.length,
    [
      "For ",
      h("code", {}, "docshell eval answers questions.jsonl"),
      ". Download them to keep them: each goes when its conversation expires or is deleted.",
    ],
    rows(questions, picked, "None yet. Open a conversation, and choose Add to evals."),
    questions.length > 0 &&
      h(
        "div.buttons",
        { "data-key": "file" },
        actionButton([icon("download"), "Download the questions"], problem, save),
      ),
    problem,
  );
}

export const evalsPart = (signal) => new Live(() => get("admin/evals", { signal }), draw, signal);
