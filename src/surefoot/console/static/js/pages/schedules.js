// Schedules.

import { get, path, send } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { wallTime } from "../format.js";
import { alsoEvery, follow, isOfRun } from "../live.js";
import { confirmThen } from "../parts/dialogs.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, head, table, when } from "../parts/layout.js";
import { empty, toast } from "../parts/notices.js";
import { scheduleDialog, USUAL_TIMES } from "../parts/scheduling.js";
import { link } from "../visit.js";

/** @import { Schedule } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/**
 * @param {Schedule} schedule
 * @param {() => unknown} refresh
 */
function row(schedule, refresh) {
  const { name, flow, chain, cron, paused, last_run, last_status, note } = schedule;
  const address = path`schedules/${name}`;
  const order = (/** @type {string} */ verb) => send("POST", `${address}/${verb}`).finally(refresh);
  const remove = () =>
    confirmThen(`Delete ${name}?`, "Its runs are kept, and one that is going goes on.", "Delete", () =>
      send("DELETE", address).finally(refresh),
    );
  return h(
    "tr",
    {},
    h(
      "td",
      "wide",
      h("div", "strong cut", name),
      h("div", "cut small", h("a", { href: flow ? link("flows", flow) : link("chains") }, flow ?? `${chain} (chain)`)),
      note && h("div", "verbatim small toned waiting", note),
    ),
    h("td", {}, USUAL_TIMES.get(cron) ?? h("code", {}, cron), h("div", "faint small", schedule.timezone)),
    h(
      "td",
      {},
      paused
        ? badge("waiting", "paused")
        : [wallTime(schedule.next_times[0]), h("div", "faint small", when(schedule.next_times[0]))],
    ),
    h(
      "td",
      {},
      last_status
        ? h("a", { href: flow ? link("runs", last_run) : link("chains") }, badge(last_status))
        : h("span", "faint", "none yet"),
    ),
    h(
      "td",
      {},
      h(
        "div",
        "actions",
        action("Run now", "small", () => order("run").then(() => toast(`${name} is queued`))),
        action(paused ? "Resume" : "Pause", "small", () => order(paused ? "resume" : "pause")),
        action("Edit", "small", () => scheduleDialog(schedule, refresh)),
        action("Delete", "small danger", remove),
      ),
    ),
  );
}

/** @param {Visit} visit */
export function schedulesPage(visit) {
  const [body, shown] = [h("tbody"), h("div", "card")];
  const grid = table("Schedules", ["Schedule", "When", "Next", "Last run", "_Actions"], body);
  const add = () => scheduleDialog({}, refresh);
  const advice = () =>
    empty(
      "schedules",
      "No schedules yet",
      "A schedule starts a flow or a chain at set times, in your time zone, and never while its last run is still going.",
      action("Add the first schedule", "primary", add),
    );
  visit.show("Schedules", head({ title: "Schedules" }, action([icon("plus"), "Add a schedule"], "", add)), shown);
  const refresh = follow(
    visit,
    (news) => isOfRun(news) && news.data.schedule !== null,
    async () => {
      /** @type {{schedules: Schedule[]}} */
      const { schedules } = await get("schedules");
      patch(
        body,
        schedules,
        (schedule) => schedule.name,
        (schedule) => row(schedule, refresh),
      );
      redraw(shown, schedules.length > 0, (hasAny) => (hasAny ? grid : advice()));
    },
  );
  alsoEvery(visit.signal, 10_000, refresh);
}
