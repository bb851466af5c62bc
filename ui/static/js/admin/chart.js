// A bar for each day. The table under the charts has the same figures for a screen reader.

import { h } from "../dom.js";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const dates = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayLabel = ({ day }) => dates.format(new Date(day));
const percent = (share) => `${100 * share}%`;

/** The next round number, so that the axis is easy to read. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= value * 0.999_999);
}

/**
 * Each of the `series` is `{label, tone, value(day)}`, and stands on the one before it unless they
 * are `overlaid`. A `limit` is drawn if that leaves the bars high enough to be seen.
 */
export function chart({ title, headline, note, days, series, format, limit, overlaid, top }) {
  const values = days.map((day) => series.map(({ value }) => value(day) ?? 0));
  const heights = values.map((own) => (overlaid ? Math.max(...own) : own.reduce((a, b) => a + b)));
  const highest = Math.max(...heights);
  const hasLimit = limit > 0 && highest >= limit / 10;
  top ??= roundUp(Math.max(highest, hasLimit ? limit : 0) || 1);

  function column(day, n) {
    const told = series.map(({ label, value }) => {
      return `${label}: ${value(day) == null ? "none" : format(value(day))}`;
    });
    let base = 0;
    const bars = series.map(({ tone }, k) => {
      const height = values[n][k] / top;
      base = overlaid ? height : base + height;
      const across = { x: percent((n + 0.12) / days.length), width: percent(0.76 / days.length) };
      return svg("rect", { class: tone, ...across, y: percent(1 - base), height: percent(height) });
    });
    const whole = { x: percent(n / days.length), width: percent(1 / days.length), height: "100%" };
    const tip = svg("title", {}, [dayLabel(day), ...told].join("\n"));
    return svg("g", {}, tip, svg("rect", { class: "column", ...whole }), ...bars.reverse());
  }

  const line = (kind, value) => {
    const y = percent(1 - value / top);
    return svg("line", { class: kind, x1: 0, x2: "100%", y1: y, y2: y });
  };
  const peak = `The highest is ${format(highest)}, on ${dayLabel(days[heights.indexOf(highest)])}.`;
  const plot = svg(
    "svg",
    { class: "plot", role: "img", "aria-label": `${title} by day. ${highest ? peak : "None."}` },
    ...[0, top / 2, top].map((value) => line("grid", value)),
    ...days.map(column),
    ...(hasLimit ? [line("limit", limit)] : []),
  );
  const keys = [...series, ...(hasLimit ? [{ label: "Daily limit", tone: "limit" }] : [])];
  const axis = (kind, ...labels) =>
    h(
      `div.axis.${kind}`,
      { "aria-hidden": "true" },
      labels.map((text) => h("span", {}, text)),
    );
  return h(
    "figure.card.chart",
    { "aria-label": title },
    h("figcaption", {}, h("h3", {}, title), h("strong", {}, headline), h("p.muted", {}, note)),
    h(
      "div.axes",
      {},
      axis("values", format(top), format(0)),
      plot,
      axis("days", dayLabel(days[0]), dayLabel(days.at(-1))),
    ),
    keys.length > 1 &&
      h(
        "div.legend",
        {},
        keys.map(({ label, tone }) => h("span", {}, h(`i.${tone}`), label)),
      ),
  );
}
