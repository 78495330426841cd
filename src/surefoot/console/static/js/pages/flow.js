// One flow: how it has done, its latest runs, and its text.

import { get, orNull, path } from "../api.js";
import { h, redraw } from "../dom.js";
import { publishDialog } from "../editing/publishing.js";
import { sourceCard, textOf } from "../editing/source.js";
import { follow } from "../live.js";
import { figures } from "../parts/figures.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { card, head } from "../parts/layout.js";
import { onceKeys } from "../parts/once-keys.js";
import { runList } from "../parts/run-list.js";
import { scheduleDialog } from "../parts/scheduling.js";
import { startDialog } from "../starting/starting.js";
import { link } from "../visit.js";

/** @import { FlowVersion } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @param {FlowVersion} flow One of several files has to be uploaded whole. */
async function revise(flow) {
  const text = flow.files.length === 1 ? await textOf(flow, flow.entry) : null;
  publishDialog({ title: `A new version of ${flow.name}`, text: text ?? "", entry: flow.entry });
}

/**
 * @param {string} name
 * @param {FlowVersion} [flow]
 */
const flowHead = (name, flow) =>
  head(
    {
      title: name,
      back: ["Flows", link("flows")],
      beside: h("span", "tag", flow ? `v${flow.version}` : "not published"),
      below: flow
        ? flow.description
        : "No flow of this name is published. Its runs from the command line or Python show here.",
    },
    flow && [
      action("New version", "", () => revise(flow)),
      action("Schedule", "", () => scheduleDialog({ flow: name })),
      action([icon("play"), "Start"], "primary", () => startDialog(name)),
    ],
  );

/** @param {Visit} visit */
export function flowPage(visit) {
  const { name } = visit;
  const [top, source] = [h("div"), h("div")];
  const latest = runList(
    visit,
    () => ({ flow: name }),
    () => h("p", "padded faint", "It has not run yet."),
    5,
  );
  const all = h("a", { class: "small", href: link("runs", null, { flow: name }) }, "Search its runs");
  visit.show(name, top, figures(visit, name), card("Latest runs", latest.element, all), onceKeys(visit, name), source);
  follow(
    visit,
    () => false,
    async () => {
      /** @type {FlowVersion[]} */
      const versions = (await orNull(get(path`flows/${name}/versions`)))?.versions ?? [];
      redraw(top, versions, () => flowHead(name, versions[0]));
      redraw(source, versions, () => versions.length > 0 && sourceCard(versions, visit.query));
    },
  );
}
