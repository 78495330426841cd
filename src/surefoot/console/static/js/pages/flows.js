// The flows that are published, and those that have only run from a file.

import { get } from "../api.js";
import { may } from "../caller.js";
import { h, patch, redraw } from "../dom.js";
import { firstFlowAdvice, publishDialog } from "../editing/publishing.js";
import { TIME_ZONE } from "../format.js";
import { t } from "../i18n.js";
import { follow, hasEnded } from "../live.js";
import { rateCell } from "../parts/figures.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { fold, head, table, when } from "../parts/layout.js";
import { startDialog } from "../starting/starting.js";
import { link } from "../visit.js";

/** @import { FlowActivity, FlowVersion } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

const COLUMNS = [
  t("Flow"),
  t("Version"),
  t("Success in 7 days"),
  `#${t("Runs in 7 days")}`,
  t("Last run"),
  `_${t("Actions")}`,
];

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
    h("td", {}, h("span", "tag", flow ? `v${flow.version}` : t("not published"))),
    h("td", {}, rateCell(activity?.runs ? activity.ok / activity.runs : null)),
    h("td", "number", (activity?.runs ?? 0).toLocaleString("en")),
    h("td", "faint", activity ? when(activity.last_started_at) : t("never")),
    h(
      "td",
      {},
      h(
        "div",
        "actions",
        flow &&
          !flow.is_retired &&
          may("operator") &&
          action([icon("play"), t("Start")], { class: "small", "aria-label": t("Start {name}", { name }) }, () =>
            startDialog(name),
          ),
      ),
    ),
  );

/** @param {Visit} visit */
export function flowsPage(visit) {
  const [body, shown] = [h("tbody"), h("div", "card")];
  const grid = table(t("Flows"), COLUMNS, body);
  const retiredBody = h("tbody");
  const retired = fold(t("Retired flows"), h("div", "card", table(t("Retired flows"), COLUMNS, retiredBody)));
  retired.hidden = true;
  visit.show(
    t("Flows"),
    head({ title: t("Flows") }, may("admin") && action([icon("plus"), t("Add a flow")], "", () => publishDialog())),
    shown,
    retired,
  );
  follow(visit, hasEnded, async () => {
    /** @type {[{flows: FlowVersion[]}, {flows: FlowActivity[]}]} */
    const [published, active] = await Promise.all([
      get("flows", { retired: true }),
      get("activity", { timezone: TIME_ZONE }),
    ]);
    const flows = new Map(published.flows.map((flow) => [flow.name, flow]));
    const activities = new Map(active.flows.map((activity) => [activity.flow, activity]));
    const entries = [...new Set([...flows.keys(), ...activities.keys()])].map((name) => ({
      name,
      flow: flows.get(name),
      activity: activities.get(name),
    }));
    const [inUse, gone] = [false, true].map((wanted) =>
      entries.filter(({ flow }) => Boolean(flow?.is_retired) === wanted),
    );
    patch(body, inUse, (entry) => entry.name, row);
    patch(retiredBody, gone, (entry) => entry.name, row);
    retired.hidden = !gone.length;
    redraw(shown, inUse.length > 0, (hasAny) => (hasAny ? grid : firstFlowAdvice()));
  });
}
