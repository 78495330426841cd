// The flows that are published, and those that have only run from a file.

import { get } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { firstFlowAdvice, publishDialog } from "../editing/publishing.js";
import { TIME_ZONE } from "../format.js";
import { follow, hasEnded } from "../live.js";
import { rateCell } from "../parts/figures.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { head, table, when } from "../parts/layout.js";
import { startDialog } from "../starting/starting.js";
import { link } from "../visit.js";

/** @import { FlowActivity, FlowVersion } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @param {{name: string, flow?: FlowVersion, activity?: FlowActivity}} entry */
const row = ({ name, flow, activity }) =>
  h(
    "tr",
    {},
    h(
      "td",
      "wide",
      h("div", "cut", h("a", { class: "whole", href: link("flows", name) }, name)),
      h("div", "cut faint small", flow?.description),
    ),
    h("td", {}, h("span", "tag", flow ? `v${flow.version}` : "not published")),
    h("td", {}, rateCell(activity?.runs ? activity.ok / activity.runs : null)),
    h("td", "number", (activity?.runs ?? 0).toLocaleString("en")),
    h("td", "faint", activity ? when(activity.last_started_at) : "never"),
    h(
      "td",
      {},
      h(
        "div",
        "actions",
        flow &&
          action([icon("play"), "Start"], { class: "small", "aria-label": `Start ${name}` }, () => startDialog(name)),
      ),
    ),
  );

/** @param {Visit} visit */
export function flowsPage(visit) {
  const [body, shown] = [h("tbody"), h("div", "card")];
  const grid = table(
    "Flows",
    ["Flow", "Version", "Success in 7 days", "#Runs in 7 days", "Last run", "_Actions"],
    body,
  );
  visit.show(
    "Flows",
    head(
      { title: "Flows" },
      action([icon("plus"), "Add a flow"], "", () => publishDialog()),
    ),
    shown,
  );
  follow(visit, hasEnded, async () => {
    /** @type {[{flows: FlowVersion[]}, {flows: FlowActivity[]}]} */
    const [published, active] = await Promise.all([get("flows"), get("activity", { timezone: TIME_ZONE })]);
    const flows = new Map(published.flows.map((flow) => [flow.name, flow]));
    const activities = new Map(active.flows.map((activity) => [activity.flow, activity]));
    const entries = [...new Set([...flows.keys(), ...activities.keys()])].map((name) => ({
      name,
      flow: flows.get(name),
      activity: activities.get(name),
    }));
    patch(body, entries, (entry) => entry.name, row);
    redraw(shown, entries.length > 0, (hasAny) => (hasAny ? grid : firstFlowAdvice()));
  });
}
