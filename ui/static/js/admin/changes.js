// A proposed change to the docs: the form that asks for one, and the card that shows it.

import { post, send } from "../api.js";
import { announce, byId, fill, h, icon, notice } from "../dom.js";
import { failure } from "./live.js";
import { actionButton, field, pageLink } from "./parts.js";

const STATES = { proposed: "Proposed", approved: "Approved", rejected: "Rejected" };

export const waiting = ({ state }) => state !== "applied";

/** Loads the report again. */
export const reload = () => byId("gaps").firstChild?.dispatchEvent(new Event("stale"));

export async function decide(id, state) {
  await send("PUT", `admin/gaps/changes/${encodeURIComponent(id)}`, { state });
  announce(STATES[state]);
}

function show(card, instead) {
  instead.replaceWith(card);
  card.querySelector("button.button").focus();
  reload();
}

/** `wish()` gives the request, and `earlier` is the change that it would replace. */
function form(earlier, wish, ...fields) {
  const problem = h("div.problem");
  const submit = h("button.button.primary", {}, "Propose a change");
  const cancel = () => (earlier.id ? element.replaceWith(changeCard(earlier)) : element.remove());
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    fill(problem);
    try {
      const change = await post("admin/gaps/changes", { ...wish(), replaces: earlier.id });
      show(changeCard({ ...change, question: earlier.question }), element);
      announce(`Proposed a change to ${change.file}`);
    } catch (error) {
      fill(problem, failure(error));
    }
    submit.ariaBusy = null;
  }
  const buttons = [h("button.button", { type: "button", onclick: cancel }, "Cancel"), submit];
  const element = h("form.stack", { onsubmit }, fields, problem, h("div.buttons", {}, buttons));
  return element;
}

const pageInput = (value) =>
  h("input", { list: "paths", value, placeholder: "Leave it empty for the likeliest page" });

export function answerForm(earlier) {
  const answer = h("textarea", { rows: 3, required: true, dir: "auto" }, earlier.answer);
  const page = pageInput(earlier.page);
  const wish = () => ({
    question: earlier.question,
    answer: answer.value,
    page: page.value,
    section: page.value === earlier.page ? earlier.place.section : null,
  });
  const label = "The answer, in whole sentences. Put code in `backticks`";
  return form(earlier, wish, field(label, answer), field("Page", page));
}

export function linkForm(earlier) {
  const to = pageInput(earlier.place?.page);
  const wish = () => ({ page: earlier.page, broken_link: earlier.broken_link, link_to: to.value });
  return form(earlier, wish, field("The page that it should lead to", to));
}

function diff(text) {
  const lines = text.slice(text.indexOf("\n@@") + 1, -1).split("\n");
  const tag = (line) => ({ "+": "ins", "-": "del", " ": "span" })[line[0]] ?? "span.muted";
  return h(
    "pre.diff",
    {},
    lines.map((line) => h(tag(line), {}, line.replace("\r", ""))),
  );
}

/** Choosing another place proposes the change again there. */
function places(change, problem, card) {
  const all = [change.place, ...change.other_places];
  const option = ({ label, page }, n) => h("option", { value: n }, `${label} (${page})`);
  async function onchange() {
    const { page, section } = all[choice.value];
    const wish = change.broken_link
      ? { page: change.page, broken_link: change.broken_link, link_to: page }
      : { question: change.question, answer: change.answer, page, section };
    choice.disabled = true;
    try {
      const moved = await post("admin/gaps/changes", { ...wish, replaces: change.id });
      show(changeCard({ ...moved, question: change.question }), card());
    } catch (error) {
      [choice.value, choice.disabled] = [0, false];
      fill(problem, failure(error));
    }
  }
  const choice = h("select", { onchange }, all.map(option));
  return field(change.broken_link ? "Leads to" : "Place", choice);
}

export function changeCard(change) {
  const { id, state, warnings } = change;
  const problem = h("div.problem");
  const decision = (label, to) =>
    actionButton(label, problem, async () => {
      await decide(id, to);
      show(changeCard({ ...change, state: to }), card);
    });
  const edit = () => {
    const editing = (change.broken_link ? linkForm : answerForm)(change);
    card.replaceWith(editing);
    editing.querySelector("textarea, input").focus();
  };
  const buttons = [h("button.button", { type: "button", onclick: edit }, "Edit")];
  if (state === "proposed") {
    buttons.push(decision("Reject", "rejected"), decision([icon("check"), "Approve"], "approved"));
    buttons.at(-1).classList.add("primary");
  } else buttons.push(decision("Undo", "proposed"));
  const readers = h("span.muted", {}, ` · for ${change.readers}`);
  const card = h(
    `div.change.stack.${state}`,
    { role: "group", "aria-label": `Change to ${change.file}` },
    h("div.line", {}, h("p", {}, pageLink(change.page, change.file), readers), h("span.tag", {}, STATES[state])),
    state !== "rejected" && [warnings.map((text) => notice("warning", text)), diff(change.diff)],
    state === "proposed" && places(change, problem, () => card),
    problem,
    h("div.buttons", {}, buttons),
  );
  return card;
}
