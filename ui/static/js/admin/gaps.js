// What the docs lack: gaps, broken links and near-duplicate pages.

import { send } from "../api.js";
import { fill, h, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { answerForm, changeCard, linkForm, reload, waiting } from "./changes.js";
import { actionButton, pageLink, rows, section, when } from "./parts.js";
import { patchSection } from "./patch.js";

const FIRST_QUESTIONS = 50;

const asking = ({ question, reason, time, comment, conversation }) =>
  h(
    "li",
    {},
    h("a", { dir: "auto", href: `#${new URLSearchParams({ conversation })}` }, question),
    h("span.muted", {}, ` · ${reason} · `, when(time)),
    comment && h("blockquote", { dir: "auto" }, comment),
  );

/** Every question of a gap, those with a comment first. */
function askings({ count: people, thumbs_down: down, last_asked: last, asked }) {
  const commented = asked.filter(({ comment }) => comment);
  const all = [...commented, ...asked.filter(({ comment }) => !comment)];
  const facts = [
    people === 1 ? "1 person" : `${people.toLocaleString("en")} people`,
    asked.length > people && count(asked.length, "question"),
    down && `${down} thumbs down`,
    commented.length && count(commented.length, "comment"),
  ];
  const list = h("ul", {}, all.slice(0, FIRST_QUESTIONS).map(asking));
  const onclick = () => (fill(list, all.map(asking)), more.remove());
  const more = h("button.link", { type: "button", onclick }, `Show all ${all.length}`);
  const summary = h("span", {}, `${facts.filter(Boolean).join(" · ")} · `, when(last));
  return h(
    "details",
    {},
    h("summary", {}, summary, icon("chevron-right")),
    list,
    all.length > FIRST_QUESTIONS && more,
  );
}

function about({ closed, nearest }) {
  if (closed) return [closed.why, closed.page && [": ", pageLink(closed.page)]];
  if (!nearest?.length) return nearest && "No page comes near it.";
  return ["Nearest: ", nearest.map(({ file, title }, n) => [n > 0 && ", ", pageLink(file, title)])];
}

const didNotClose = ({ page, readers }) =>
  notice(
    "info",
    ["An answer was added to ", pageLink(page), `, which is for ${readers}. `],
    "Some who asked cannot read it, or it was asked again, or the text has changed.",
  );

function gap(item) {
  const { id, question, closed, changes } = item;
  const [work, problem] = [h("div.work", {}, changes.map(changeCard)), h("div.problem")];
  const mark = actionButton(closed ? "Reopen" : "Mark as closed", problem, async () => {
    await send("PUT", `admin/gaps/${encodeURIComponent(id)}`, { closed: !closed });
    reload();
  });
  const onclick = () => {
    if (!work.querySelector("form")) work.append(answerForm({ question }));
    work.querySelector("form :is(textarea, input)").focus();
  };
  const label = [icon("square-pen"), "Answer"];
  const answer = h("button.button.answer", { type: "button", onclick }, label);
  return h(
    "div.gap",
    {},
    h("span.times", { "aria-hidden": "true" }, closed ? icon("check") : item.count),
    h(
      "div",
      {},
      h("h3", { dir: "auto" }, question),
      h("p.muted", {}, about(item)),
      askings(item),
      !closed && item.applied.map(didNotClose),
      work,
      problem,
    ),
    h("span.gap-actions", {}, !closed && answer, mark),
  );
}

function brokenLink({ file, target, changes }) {
  const work = h("div.work", {}, changes.map(changeCard));
  const onclick = () => {
    if (work.querySelector("form")) return;
    work.append(linkForm({ page: file, broken_link: target }));
    work.querySelector("form").requestSubmit();
  };
  return h(
    "div.broken-link",
    {},
    h("div.pair", {}, pageLink(file), h("code", {}, target)),
    h("button.button.answer", { type: "button", onclick }, "Propose a fix"),
    work,
  );
}

const duplicates = ({ files, similarity }) =>
  h(
    "div.pair",
    {},
    h(
      "ul",
      {},
      files.map((file) => h("li", {}, pageLink(file))),
    ),
    h("span.muted", {}, `${Math.round(similarity * 100)}% alike`),
  );

const closedGap = (item) => gap(item);

export function gapSections(report) {
  const changes = report.changes.filter(waiting);
  const withChanges = (item) => ({
    ...item,
    applied: report.changes.filter((one) => !waiting(one) && item.changes.includes(one.id)),
    changes: changes
      .filter(({ id }) => item.changes.includes(id))
      .map((change) => ({ ...change, question: item.question })),
  });
  const links = report.broken_links.map((link) => ({
    ...link,
    id: `${link.file} ${link.target}`,
    changes: changes.filter((one) => one.page === link.file && one.broken_link === link.target),
  }));
  return [
    section(
      "Gaps",
      report.total_gaps,
      "Questions that the docs did not answer, or only in part, and answers with a thumbs-down.",
      report.notice && notice("info", report.notice),
      rows(report.gaps.map(withChanges), gap, "No question is waiting for an answer."),
    ),
    section(
      "Broken links",
      links.length,
      "Links from one page to another that does not exist.",
      rows(links, brokenLink, "No broken links."),
    ),
    patchSection(changes.filter(({ state }) => state === "approved")),
    report.closed_gaps.length > 0 &&
      section(
        "Closed gaps",
        report.closed_gaps.length,
        "A gap opens again if someone asks it again and gets no answer.",
        rows(report.closed_gaps.map(withChanges), closedGap),
      ),
    section(
      "Near-duplicate pages",
      report.duplicates.length,
      "Pages that share most of their text.",
      rows(report.duplicates, duplicates, "No near-duplicate pages."),
    ),
  ];
}
