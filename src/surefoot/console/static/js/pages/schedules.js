// Schedules.

import { get, path, send } from "../api.js";
import { may } from "../caller.js";
import { h, patch, redraw } from "../dom.js";
import { wallTime } from "../format.js";
import { t } from "../i18n.js";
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
    confirmThen(
      t("Delete the schedule {name}?", { name }),
      t("Its runs are kept, and one that is going goes on."),
      t("Delete"),
      () => send("DELETE", address).finally(refresh),
    );
  return h(
    "tr",
    {},
    h(
      "td",
      "wide",
      h("div", "strong cut", name),
      h(
        "div",
        "cut small",
        h("a", { href: flow ? link("flows", flow) : link("chains") }, flow ?? t("{name} (chain)", { name: chain })),
      ),
      note && h("div", "verbatim small toned waiting", note),
    ),
    h("td", {}, USUAL_TIMES.get(cron) ?? h("code", {}, cron), h("div", "faint small", schedule.timezone)),
    h(
      "td",
      {},
      paused
        ? badge("waiting", t("paused"))
        : [wallTime(schedule.next_times[0]), h("div", "faint small", when(schedule.next_times[0]))],
    ),
    h(
      "td",
      {},
      last_status
        ? h("a", { href: flow ? link("runs", last_run) : link("chains") }, badge(last_status))
        : h("span", "faint", t("none yet")),
    ),
    h(
      "td",
      {},
      h(
        "div",
        "actions",
        may("operator") &&
          action(t("Run now"), "small", () => order("run").then(() => toast(t("{name} is queued", { name })))),
        may("admin") && [
          action(paused ? t("schedule::Resume") : t("Pause"), "small", () => order(paused ? "resume" : "pause")),
          action(t("Edit"), "small", () => scheduleDialog(schedule, refresh)),
          action(t("Delete"), "small danger", remove),
        ],
      ),
    ),
  );
}

/** @param {Visit} visit */
export function schedulesPage(visit) {
  const [body, shown] = [h("tbody"), h("div", "card")];
  const grid = table(
    t("Schedules"),
    [t("column::Schedule"), t("When"), t("column::Next"), t("Last run"), `_${t("Actions")}`],
    body,
  );
  const add = () => scheduleDialog({}, refresh);
  const advice = () =>
    empty(
      "schedules",
      t("No schedules yet"),
      t(
        "A schedule starts a flow or a chain at set times, in your time zone, and never while its last run is still going.",
      ),
      may("admin") && action(t("Add the first schedule"), "primary", add),
    );
  visit.show(
    t("Schedules"),
    head({ title: t("Schedules") }, may("admin") && action([icon("plus"), t("Add a schedule")], "", add)),
    shown,
  );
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
