// All runs, and the search among them.

import { get } from "../api.js";
import { may } from "../caller.js";
import { fill, h } from "../dom.js";
import { firstFlowAdvice } from "../editing/publishing.js";
import { REASONS, t } from "../i18n.js";
import { follow } from "../live.js";
import { action, options } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { runList } from "../parts/run-list.js";
import { startDialog } from "../starting/starting.js";
import { STATUSES } from "../words.js";

/** @import { FlowActivity } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/**
 * Midnight in the reader's time zone, some days after a date.
 * @param {string} date
 * @param {number} days
 */
function midnight(date, days) {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + days);
  return start.toJSON();
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} any
 * @param {Record<string, string>} values With their words.
 * @param {string} chosen It is on offer even if no run has it.
 */
function offer(select, any, values, chosen = select.value) {
  const all = Object.entries(values);
  if (chosen && !Object.hasOwn(values, chosen)) all.push([chosen, chosen]);
  fill(select, options([["", any], ...all], chosen));
}

/** @param {Visit} visit */
export function runsPage(visit) {
  const given = (/** @type {string} */ name) => visit.query.get(name) ?? "";
  const controls = {
    text: h("input", {
      type: "search",
      "aria-label": t("Search"),
      placeholder: t("Search inputs, errors, pages"),
      value: given("text"),
    }),
    flow: h("select", { "aria-label": t("Flow") }),
    status: h("select", { "aria-label": t("Status") }),
    reason: h("select", { "aria-label": t("Reason") }),
    from: h("input", { type: "date", "aria-label": t("date::From"), max: "9999-12-30", value: given("from") }),
    to: h("input", { type: "date", "aria-label": t("date::To"), max: "9999-12-30", value: given("to") }),
  };
  offer(controls.flow, t("Any flow"), {}, given("flow"));
  offer(controls.status, t("Any status"), STATUSES, given("status"));
  offer(controls.reason, t("Any reason"), REASONS, given("reason"));
  const chosen = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim()]));

  function filters() {
    const { from, to, ...rest } = chosen();
    return { ...rest, since: from && midnight(from, 0), until: to && midnight(to, 1) };
  }

  function search() {
    visit.remember(chosen());
    list.restart();
  }

  function clear() {
    for (const control of Object.values(controls)) control.value = "";
    search();
    controls.text.focus();
  }

  async function nothing() {
    if (Object.values(chosen()).some(Boolean)) {
      return empty(
        "search",
        t("No run matches"),
        t("Try fewer words, or a wider range of days."),
        action(t("Clear the search"), "", clear),
      );
    }
    if (may("admin") && !(await get("flows")).flows.length) return firstFlowAdvice();
    return empty(
      "runs",
      t("Nothing has run yet"),
      t("Runs appear here as they start, from every worker and from the command line."),
      may("operator") && action(t("Start the first run"), "primary", () => startDialog()),
    );
  }

  const list = runList(visit, filters, nothing);
  const bar = h(
    "search",
    {
      class: "filters",
      oninput: (/** @type {InputEvent} */ event) => event.isComposing || search(),
      oncompositionend: search,
    },
    h("div", "search", icon("search"), controls.text),
    [controls.flow, controls.status, controls.reason],
    h("div", "line", controls.from, h("span", "faint", t("range::to")), controls.to),
  );
  visit.show(t("Runs"), head({ title: t("Runs") }), bar, h("div", "card", list.element));

  follow(
    visit,
    () => false,
    async () => {
      /** @type {{flows: FlowActivity[]}} */
      const { flows } = await get("activity", { days: 1 });
      offer(controls.flow, t("Any flow"), Object.fromEntries(flows.map(({ flow }) => [flow, flow])));
    },
  );
  /** @param {KeyboardEvent} event */
  function onSlash(event) {
    if (event.key !== "/" || (event.target instanceof Element && event.target.closest("input, select, dialog"))) return;
    event.preventDefault();
    controls.text.focus();
  }
  addEventListener("keydown", onSlash, { signal: visit.signal });
}
