// What people asked: a list to search, filter and export.

import { place, record } from "../address.js";
import { get } from "../api.js";
import { announce, h, icon } from "../dom.js";
import { count } from "../format.js";
import { Live } from "./live.js";
import { actionButton, download, field, number, rows, select, when } from "./parts.js";
import { STATUSES, badges, turnView } from "./turn.js";

const PAGE = 10;
const TYPING_MS = 250;
const STATUS_CHOICES = [["", "Any"], ["gap", "Any gap"], ...Object.entries(STATUSES)];
const VOTE_CHOICES = [
  ["", "Any"],
  ["1", "Thumbs up"],
  ["-1", "Thumbs down"],
  ["0", "No vote"],
];

const personLabel = (person) => person.replace(/^visitor:(.{0,6}).*/, "Visitor $1");

function conversation({ turns, open }) {
  const shown = turns.find((turn) => turn.matches) ?? turns[0];
  const about = [personLabel(shown.person), turns.length > 1 && count(turns.length, "question")];
  return h(
    "details.conversation",
    { open },
    h(
      "summary.line",
      {},
      h(
        "span.about",
        {},
        h("span.title", { dir: "auto" }, shown.question),
        h(
          "span.muted",
          {},
          about.map((fact) => fact && `${fact} · `),
          when(turns.at(-1).time),
        ),
      ),
      badges(shown),
      icon("chevron-right"),
    ),
    turns.map(turnView),
  );
}

const filterForm = () =>
  h(
    "form.filters",
    { role: "search", "aria-label": "Conversations" },
    field(
      "Search questions and comments",
      h("input", { name: "q", type: "search", maxlength: 2000 }),
    ),
    field("Cited page or folder", h("input", { name: "cited", list: "paths", maxlength: 2000 })),
    field("Status", select("status", STATUS_CHOICES)),
    field("Vote", select("vote", VOTE_CHOICES)),
    field("From (UTC)", h("input", { name: "since", type: "date", max: "9999-12-31" })),
    field("To (UTC)", h("input", { name: "until", type: "date", max: "9999-12-31" })),
  );

export function conversationsSection(signal) {
  const [form, problem] = [filterForm(), h("div")];
  let [offset, only, timer] = [0, null, null];

  const filters = () =>
    new URLSearchParams([...new FormData(form), ["conversation", only]].filter(([, v]) => v));

  async function load() {
    const [query, from, open] = [filters(), offset, Boolean(only)];
    const found = await get(`admin/conversations?${query}&limit=${PAGE}&offset=${from}`, {
      signal,
    });
    const listed = found.conversations.map((each) => ({ ...each, open }));
    return { total: found.total, listed, from, isFiltered: query.size > 0 };
  }

  async function turnTo(from) {
    offset = Math.max(0, from);
    // Else a reload would bring that conversation back, and a second link to it would do nothing.
    if (!only && place().conversation) record({ conversation: null }, { replace: true });
    await live.refresh(true);
    announce(live.element.querySelector(".pager p")?.textContent ?? "");
  }

  /** Sets all the filters, and brings the list into view. */
  function show(wanted) {
    form.reset();
    only = wanted.conversation ?? null;
    form.elements.cited.value = wanted.cited ?? "";
    return turnTo(0).then(() => element.scrollIntoView());
  }

  function draw({ total, listed, from, isFiltered }) {
    const button = (label, to, isOffered) =>
      h("button.button", { onclick: () => turnTo(to), disabled: !isOffered }, label);
    const span =
      total > PAGE &&
      listed.length > 0 &&
      `${number(from + 1)}–${number(from + listed.length)} of `;
    const none = only
      ? "That conversation has expired or been deleted."
      : isFiltered || from > 0
        ? "No conversation matches."
        : "Nobody has asked anything yet.";
    return [
      h(
        "div.line.pager",
        { "data-key": "pager" },
        h("p.muted", {}, span, count(total, "conversation")),
        isFiltered && h("button.button", { onclick: () => show({}) }, "Clear the filters"),
        (total > PAGE || from > 0) && [
          button("Newer", from - PAGE, from > 0),
          button("Older", from + PAGE, from + PAGE < total),
        ],
      ),
      rows(listed, conversation, none),
    ];
  }

  form.oninput = form.onsubmit = (event) => {
    event.preventDefault();
    only = null;
    clearTimeout(timer);
    timer = setTimeout(turnTo, TYPING_MS, 0);
  };
  const live = new Live(load, draw, signal);
  const exportButton = actionButton([icon("download"), "Export CSV"], problem, () =>
    download(`admin/conversations.csv?${filters()}`, "conversations.csv"),
  );
  const title = h("div.title-row", {}, h("h2", {}, "Conversations"), exportButton);
  const element = h(
    "section.stack",
    { "aria-label": "Conversations" },
    title,
    problem,
    form,
    live.element,
  );
  return { live, element, show };
}
