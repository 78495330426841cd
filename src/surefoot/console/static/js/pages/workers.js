// The queue, the workers, and the limits of sites.

import { get, path, send } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { count } from "../format.js";
import { alsoEvery, follow, isOfRun } from "../live.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action, field } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, card, head, meter, table, when } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { link } from "../visit.js";

/** @import { SiteLimit, WorkerEntry } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

const TONES = /** @type {const} */ ({ running: "ok", draining: "waiting", stopped: "queued", lost: "failed" });

/** @param {Record<"queued" | "running" | "inbox" | "workers", number>} health */
function tiles({ queued, running, inbox, workers }) {
  /** @type {[string, number, string | null][]} */
  const figures = [
    ["Workers at work", workers, null],
    ["Running", running, link("runs", null, { status: "running" })],
    ["Queued", queued, link("runs", null, { status: "queued" })],
    ["Waiting for a person", inbox, link("inbox")],
  ];
  return h(
    "div",
    "tiles",
    figures.map(([title, figure, href]) =>
      h(href ? "a" : "div", { class: "card padded", href }, h("div", "faint small", title), h("div", "figure", figure)),
    ),
  );
}

/** @param {WorkerEntry} worker */
const workerRow = ({ id, host, pid, state, slots, runs, browser_megabytes, started_at, seen_at }) =>
  h(
    "tr",
    {},
    h("td", {}, badge(TONES[state], state)),
    h("td", "main", h("div", "strong cut", id), h("div", "faint small cut", `${host}, process ${pid}`)),
    h(
      "td",
      {},
      h(
        "span",
        { class: "line", title: "A run that waits for a person takes no slot" },
        meter(Math.min(1, runs.length / slots)),
        `${count(runs.length, "run")}, ${count(slots, "slot")}`,
      ),
    ),
    h(
      "td",
      {},
      runs.map((run) => h("div", {}, h("a", { class: "mono", href: link("runs", run) }, run))),
    ),
    h("td", "number", browser_megabytes === null ? "–" : `${browser_megabytes} MB`),
    h("td", "faint", when(started_at)),
    h("td", "faint", when(seen_at)),
  );

/**
 * @param {SiteLimit | null} old
 * @param {() => unknown} refresh
 */
function limitDialog(old, refresh) {
  const host = h("input", {
    required: true,
    value: old?.host,
    readonly: Boolean(old),
    placeholder: "shop.example.com",
  });
  const concurrency = h("input", {
    type: "number",
    min: 1,
    max: 200,
    value: old?.concurrency,
    placeholder: "Any number",
  });
  const rate = h("input", { value: old?.rate, placeholder: "Such as 30/m" });
  const fields = [
    field("Host", host, "On any port; *.example.com covers subdomains."),
    h("div", "pair", field("Runs at a time", concurrency), field("Rate", rate)),
  ];
  formDialog({ title: "Limit a site", verb: "Save" }, fields, () =>
    send("PUT", path`limits/${host.value.trim()}`, {
      concurrency: concurrency.valueAsNumber || null,
      rate: rate.value.trim() || null,
    }).finally(refresh),
  );
}

/**
 * @param {SiteLimit} limit
 * @param {() => unknown} refresh
 */
function limitRow(limit, refresh) {
  const lift = () =>
    confirmThen(
      `Lift the limit on ${limit.host}?`,
      "Runs then go as fast as the workers can take them.",
      "Lift it",
      () => send("DELETE", path`limits/${limit.host}`).finally(refresh),
    );
  const buttons = [action("Edit", "small", () => limitDialog(limit, refresh)), action("Lift", "small danger", lift)];
  return h(
    "tr",
    {},
    h("td", "wide strong cut", limit.host),
    h("td", {}, limit.concurrency ?? "any"),
    h("td", {}, limit.rate ?? "any"),
    h("td", {}, h("div", "actions", buttons)),
  );
}

/** @param {Visit} visit */
export function workersPage(visit) {
  const [figures, fleet, sites, workerRows, limitRows] = [h("div"), h("div", "card"), h("div"), h("tbody"), h("tbody")];
  const workerGrid = table(
    "Workers",
    ["State", "Worker", "Load", "Runs", "#Browser", "Started", "Last heard"],
    workerRows,
  );
  const limitGrid = table("Limits of sites", ["Host", "Runs at a time", "Rate", "_Actions"], limitRows);
  const noWorker = () =>
    empty("workers", "No worker is running", [
      "Runs stay queued until one starts. Run ",
      h("code", {}, "surefoot worker"),
      " with the same home and database.",
    ]);
  const add = action([icon("plus"), "Limit a site"], "small", () => limitDialog(null, refresh));
  visit.show("Workers", head({ title: "Workers" }), figures, fleet, card("Limits of sites", sites, add));
  const refresh = follow(visit, isOfRun, async () => {
    /** @type {[Parameters<typeof tiles>[0], {workers: WorkerEntry[]}, {limits: SiteLimit[]}]} */
    const [health, { workers }, { limits }] = await Promise.all([get("health"), get("workers"), get("limits")]);
    redraw(figures, health, tiles);
    patch(workerRows, workers, (worker) => worker.id, workerRow);
    redraw(fleet, [health.workers > 0, workers.length > 0], ([hasLive, hasAny]) => [
      !hasLive && noWorker(),
      hasAny && workerGrid,
    ]);
    patch(
      limitRows,
      limits,
      (limit) => limit.host,
      (limit) => limitRow(limit, refresh),
    );
    redraw(sites, limits.length > 0, (hasAny) =>
      hasAny ? limitGrid : h("p", "padded faint", "None. A limit holds for all workers together."),
    );
  });
  alsoEvery(visit.signal, 3000, refresh);
}
