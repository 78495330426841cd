// How a flow has done over time: in all, or by its version, its prompts' versions or the model.

import { get, path } from "../api.js";
import { h, redraw } from "../dom.js";
import { duration, moment, money, percent, TIME_ZONE } from "../format.js";
import { t } from "../i18n.js";
import { follow, hasEnded } from "../live.js";
import { choices } from "./forms.js";
import { meter, table } from "./layout.js";
import { linePlot } from "./plot.js";

/** @import { Figures, Group, Statistics } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

const COLOURS = 6;
const LEAST_GAP_MS = 5000;
const GROUPINGS = /** @type {const} */ ([
  ["", t("All runs")],
  ["version", t("By flow version")],
  ["prompt", t("By prompt version")],
  ["model", t("By model")],
]);
const RANGES = /** @type {const} */ ([
  ["1", t("24 hours")],
  ["7", t("7 days")],
  ["30", t("30 days")],
  ["90", t("90 days")],
]);

/** @param {number | null} rate */
export const rateCell = (rate) =>
  rate === null
    ? "–"
    : h("span", "line", meter(rate, rate >= 0.95 ? "ok" : rate >= 0.8 ? "waiting" : "failed"), percent(rate));

/**
 * @param {Group} group
 * @param {string} by
 */
function labelOf({ key }, by) {
  if (by === "version") return key === null ? t("From a file") : t("Version {version}", { version: key });
  return key ?? t("No model call");
}

/**
 * @param {Statistics} statistics
 * @param {string} by
 */
function plots({ periods, overall, groups, versions }, by) {
  const times = periods.map((start) => new Date(start));
  const changes = new Map(
    Object.entries(versions).map(([version, first_at]) => [
      times.findLastIndex((time) => time <= new Date(first_at)),
      `v${version}`,
    ]),
  );
  const shared = {
    times,
    changes: [...changes]
      .filter(([index]) => index >= 0)
      .slice(-5)
      .map(([index, label]) => ({ index, label })),
  };
  /**
   * @param {keyof Figures} figure
   * @param {string} label
   */
  const series = (figure, label) =>
    (by ? groups.slice(0, COLOURS) : [overall]).map((group, colour) => ({
      label: by ? labelOf(group, by) : label,
      colour,
      values: group.series.map((figures) => figures[figure]),
    }));
  const headline = (/** @type {string} */ figure, /** @type {string} */ aside) => [
    h("span", "figure", figure),
    h("span", "faint small", aside),
  ];
  const { total } = overall;
  const slowest = by ? [] : [{ ...series("p95_seconds", t("95th percentile"))[0], isDashed: true }];
  return [
    linePlot({
      ...shared,
      title: t("Success rate"),
      headline: headline(
        percent(total.success_rate),
        t("{ok} of {count} run|{ok} of {count} runs", { ok: total.ok.toLocaleString("en"), count: total.runs }),
      ),
      series: series("success_rate", t("Ended ok")),
      format: percent,
      top: 1,
      nothing: t("No runs"),
    }),
    linePlot({
      ...shared,
      title: t("Median duration"),
      headline: headline(
        duration(total.median_seconds),
        total.p95_seconds === null ? "" : t("95% within {time}", { time: duration(total.p95_seconds) }),
      ),
      series: [...series("median_seconds", t("Median")), ...slowest],
      format: duration,
      nothing: t("No run ended ok"),
    }),
    linePlot({
      ...shared,
      title: t("Model cost of a run"),
      headline: headline(money(total.mean_cost), total.cost ? t("{amount} in all", { amount: money(total.cost) }) : ""),
      series: total.cost ? series("mean_cost", t("Mean")) : [],
      format: money,
      nothing: total.cost === null && total.runs ? t("The price is not known") : t("No model cost"),
    }),
  ];
}

/**
 * @param {Group[]} groups
 * @param {string} by
 */
function comparison(groups, by) {
  const rows = groups.map((group, index) =>
    h(
      "tr",
      {},
      h(
        "td",
        "main",
        h(
          "div",
          `line series-${index}`,
          index < COLOURS && h("span", "swatch"),
          h("span", { class: "strong cut", title: group.key }, labelOf(group, by)),
        ),
      ),
      h("td", "faint", group.first_at && moment(group.first_at).slice(0, -3)),
      h("td", {}, rateCell(group.total.success_rate)),
      [
        group.total.runs.toLocaleString("en"),
        duration(group.total.median_seconds),
        duration(group.total.p95_seconds),
        money(group.total.mean_cost),
      ].map((figure) => h("td", "number", figure)),
    ),
  );
  const subject = { version: t("Flow version"), prompt: t("Prompt version") }[by] ?? t("Model");
  return h(
    "div",
    "card",
    table(
      t("Comparison"),
      [
        subject,
        t("First run"),
        t("Success rate"),
        `#${t("count::Runs")}`,
        `#${t("Median")}`,
        `#${t("95th percentile")}`,
        `#${t("Cost of a run")}`,
      ],
      h("tbody", {}, rows),
    ),
  );
}

/**
 * @param {Visit} visit
 * @param {string} flow
 */
export function figures(visit, flow) {
  const chosen = { by: visit.query.get("by") ?? "", days: visit.query.get("days") ?? "7" };
  const shown = h("div", "stack");
  const refresh = follow(
    visit,
    (news) => hasEnded(news) && news.data.flow === flow,
    async () => {
      const { by, days } = chosen;
      /** @type {Statistics} */
      const statistics = await get(path`flows/${flow}/statistics`, {
        by,
        days,
        timezone: TIME_ZONE,
      });
      redraw(shown, [statistics, by], () => [
        h("div", "plots", plots(statistics, by)),
        statistics.groups.length > 0 && comparison(statistics.groups, by),
      ]);
    },
    LEAST_GAP_MS,
  );
  const choose = (/** @type {"by" | "days"} */ name) => (/** @type {string} */ value) => {
    chosen[name] = value;
    visit.remember(chosen);
    refresh();
  };
  const bar = h(
    "div",
    "filters",
    choices(t("Grouping"), GROUPINGS, chosen.by, choose("by")),
    h("span", "grow"),
    choices(t("Range"), RANGES, chosen.days, choose("days")),
  );
  return [bar, shown];
}
