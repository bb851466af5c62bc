// Charts of what was asked and what it cost, and the most and least useful pages.

import { get } from "../api.js";
import { h, icon } from "../dom.js";
import { count } from "../format.js";
import { chart } from "./chart.js";
import { compact, dollars, seconds, share } from "./figures.js";
import { Live } from "./live.js";
import { number, pageLink, select } from "./parts.js";

const DAY_MS = 86_400_000;
const PERIODS = [7, 30, 90, 365].map((days) => [days, `Last ${days} days`]);

const answered = (day) => day.statuses?.answered;
const total = (days, value) => days.reduce((sum, day) => sum + (value(day) ?? 0), 0);
const aboutDocs = ({ questions, statuses }) =>
  statuses && questions - statuses.small_talk - statuses.refused;
const one = (label, value) => [{ label, tone: "main", value }];

/** Tokens that cost nothing were of unknown price, unless every call had one. */
function withKnownCost(day) {
  const isKnown = day.cost > 0 || !day.tokens || (day.model_calls > 0 && !day.unpriced_calls);
  return isKnown ? day : { ...day, cost: null };
}

/** Oldest first, with the days on which nothing happened. */
function everyDay({ today, days, period }) {
  const known = new Map(days.map((day) => [day.day, day]));
  return Array.from({ length: period }, (_, n) => {
    const day = new Date(Date.parse(today) - (period - 1 - n) * DAY_MS).toISOString().slice(0, 10);
    return known.get(day) ?? { day };
  });
}

function charts(report) {
  const [days, limit] = [everyDay(report), report.tokens_per_day];
  const sum = (name) => total(days, (day) => day[name]);
  const [today, asked] = [days.at(-1), total(days, aboutDocs)];
  const timed = days.findLast((day) => day.median_seconds != null);
  const unpriced = sum("unpriced_calls");
  return [
    {
      title: "Questions",
      headline: number(sum("questions")),
      note: `${number(today.questions ?? 0)} today`,
      series: [
        { label: "Answered", tone: "main", value: answered },
        {
          label: "Other",
          tone: "faint",
          value: (day) => day.statuses && day.questions - answered(day),
        },
      ],
      format: number,
    },
    {
      title: "Share answered",
      headline: asked ? share(total(days, answered) / asked) : "–",
      note: "Without small talk and refusals",
      series: one("Answered", (day) => day.answered_share),
      format: share,
      top: 1,
    },
    {
      title: "Time to answer",
      headline: timed ? seconds(timed.median_seconds) : "–",
      note: timed ? `The median ${timed === today ? "today" : `on ${timed.day}`}` : "None yet",
      series: [
        { label: "Median", tone: "main", value: (day) => day.median_seconds },
        { label: "95th percentile", tone: "faint", value: (day) => day.p95_seconds },
      ],
      format: seconds,
      overlaid: true,
    },
    {
      title: "Tokens",
      headline: compact(sum("tokens")),
      note: limit
        ? `Today: ${share((today.tokens ?? 0) / limit)} of the limit of ${compact(limit)}`
        : "There is no daily limit",
      series: one("Tokens", (day) => day.tokens),
      format: compact,
      limit,
    },
    {
      title: "Cost",
      headline: sum("cost") || days.every((day) => day.cost !== null) ? dollars(sum("cost")) : "–",
      note: unpriced
        ? `Without ${count(unpriced, "call")} of unknown price`
        : `${dollars(today.cost ?? 0)} today`,
      series: one("Cost", (day) => day.cost),
      format: dollars,
    },
    {
      title: "Votes",
      headline: number(sum("thumbs_up") + sum("thumbs_down")),
      note: `${number(sum("thumbs_up"))} up, ${number(sum("thumbs_down"))} down`,
      series: [
        { label: "Up", tone: "main", value: (day) => day.thumbs_up },
        { label: "Down", tone: "faint", value: (day) => day.thumbs_down },
      ],
      format: number,
    },
  ].map((each) => chart({ ...each, days }));
}

const COLUMNS = [
  ["Questions", "questions", number],
  ["Answered", "answered_share", share],
  ["Median", "median_seconds", seconds],
  ["95th percentile", "p95_seconds", seconds],
  ["Tokens", "tokens", number],
  ["Cost", "cost", dollars],
  ["Up", "thumbs_up", number],
  ["Down", "thumbs_down", number],
];

function table(days) {
  const names = ["Day", ...COLUMNS.map(([name]) => name)];
  const row = (day) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, day.day),
      COLUMNS.map(([, key, format]) => h("td", {}, day[key] == null ? "–" : format(day[key]))),
    );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      names.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return h(
    "details.figures",
    {},
    h("summary", {}, "The figures by day", icon("chevron-right")),
    h("div.table", { tabindex: 0 }, h("table", {}, head, h("tbody", {}, days.map(row)))),
  );
}

function pageList(title, pages, facts, whenEmpty, showCiting) {
  const row = (page) => {
    const [onclick, title] = [
      () => showCiting(page.file),
      `List the conversations that cite ${page.file}`,
    ];
    const button = h("button.count", { onclick, title }, facts(page));
    return h("li", { "data-key": page.file }, pageLink(page.file), button);
  };
  const list = pages.length ? h("ol", {}, pages.map(row)) : h("p.muted", {}, whenEmpty);
  return h("div.card.ranking", { role: "group", "aria-label": title }, h("h3", {}, title), list);
}

const helped = ({ cited, gaps }) => `helped ${number(cited - gaps)} of ${number(cited)}`;
const failed = ({ cited, gaps }) => `fell short in ${number(gaps)} of ${number(cited)}`;

/** `showCiting` lists the conversations that cite a page. */
export function usageSection(signal, showCiting) {
  const period = Object.assign(select("days", PERIODS, 30), { ariaLabel: "Period" });
  async function load() {
    const days = Number(period.value);
    const report = await get(`admin/usage?days=${days}`, { signal });
    return { ...report, days: report.days.map(withKnownCost), period: days };
  }
  const draw = ({ pages, ...report }) => [
    h("div.charts", {}, charts(report)),
    report.days.length > 0 && table(report.days),
    h(
      "div.rankings",
      {},
      pageList("Most useful pages", pages.most_useful, helped, "None has helped yet.", showCiting),
      pageList(
        "Least useful pages",
        pages.least_useful,
        failed,
        "None has fallen short.",
        showCiting,
      ),
    ),
  ];
  const live = new Live(load, draw, signal);
  period.onchange = () => live.refresh(true);
  const title = h("div.title-row", {}, h("h2", {}, "Usage"), period);
  return { live, element: h("section.stack", { "aria-label": "Usage" }, title, live.element) };
}
