// All runs, and the search among them.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { firstFlowAdvice } from "../editing/publishing.js";
import { follow } from "../live.js";
import { action, options } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { runList } from "../parts/run-list.js";
import { startDialog } from "../starting/starting.js";
import { REASONS, STATUSES } from "../words.js";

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
 * @param {string[]} values
 * @param {string} chosen It is on offer even if no run has it.
 */
function offer(select, any, values, chosen = select.value) {
  const all = [...new Set([...values, chosen])].filter(Boolean);
  fill(select, options([["", any], ...all.map((value) => /** @type {const} */ ([value, value]))], chosen));
}

/** @param {Visit} visit */
export function runsPage(visit) {
  const given = (/** @type {string} */ name) => visit.query.get(name) ?? "";
  const controls = {
    text: h("input", {
      type: "search",
      "aria-label": "Search",
      placeholder: "Search inputs, errors, pages",
      value: given("text"),
    }),
    flow: h("select", { "aria-label": "Flow" }),
    status: h("select", { "aria-label": "Status" }),
    reason: h("select", { "aria-label": "Reason" }),
    from: h("input", { type: "date", "aria-label": "From", max: "9999-12-30", value: given("from") }),
    to: h("input", { type: "date", "aria-label": "To", max: "9999-12-30", value: given("to") }),
  };
  offer(controls.flow, "Any flow", [], given("flow"));
  offer(controls.status, "Any status", STATUSES, given("status"));
  offer(controls.reason, "Any reason", Object.keys(REASONS), given("reason"));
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
        "No run matches",
        "Try fewer words, or a wider range of days.",
        action("Clear the search", "", clear),
      );
    }
    if (!(await get("flows")).flows.length) return firstFlowAdvice();
    return empty(
      "runs",
      "Nothing has run yet",
      "Runs appear here as they start, from every worker and from the command line.",
      action("Start the first run", "primary", () => startDialog()),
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
    h("div", "line", controls.from, h("span", "faint", "to"), controls.to),
  );
  visit.show("Runs", head({ title: "Runs" }), bar, h("div", "card", list.element));

  follow(
    visit,
    () => false,
    async () => {
      /** @type {{flows: FlowActivity[]}} */
      const { flows } = await get("activity", { days: 1 });
      offer(
        controls.flow,
        "Any flow",
        flows.map(({ flow }) => flow),
      );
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
