// The queue, the workers, and the limits of sites.

import { get, path, send } from "../api.js";
import { may } from "../caller.js";
import { h, patch, redraw } from "../dom.js";
import { t, tNodes } from "../i18n.js";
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
const STATES = {
  running: t("worker::running"),
  draining: t("worker::draining"),
  stopped: t("worker::stopped"),
  lost: t("worker::lost"),
};

/** @param {Record<"queued" | "running" | "inbox" | "workers", number>} health */
function tiles({ queued, running, inbox, workers }) {
  /** @type {[string, number, string | null][]} */
  const figures = [
    [t("Workers at work"), workers, null],
    [t("Running"), running, link("runs", null, { status: "running" })],
    [t("Queued"), queued, link("runs", null, { status: "queued" })],
    [t("Waiting for a person"), inbox, link("inbox")],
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
const workerRow = ({ id, host, pid, state, problem, slots, runs, browser_megabytes, started_at, seen_at }) =>
  h(
    "tr",
    {},
    h(
      "td",
      { title: problem },
      problem && state === "running" ? badge("failed", t("takes no runs")) : badge(TONES[state], STATES[state]),
    ),
    h("td", "main", h("div", "strong cut", id), h("div", "faint small cut", t("{host}, process {pid}", { host, pid }))),
    h(
      "td",
      {},
      h(
        "span",
        { class: "line", title: t("A run that waits for a person takes no slot") },
        meter(Math.min(1, runs.length / slots)),
        t("{runs} of {count} slot|{runs} of {count} slots", { runs: runs.length, count: slots }),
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

/** @param {string} host Equal for two spellings of a host, such as in capitals or in Punycode. */
function hostKey(host) {
  const name = host.trim().replace(/\.$/, "").toLowerCase();
  return URL.canParse(`http://${name}`) ? new URL(`http://${name}`).hostname : name;
}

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
    placeholder: t("Any number"),
  });
  const rate = h("input", { value: old?.rate, placeholder: t("Such as 30/m") });
  const fields = [
    field(t("Host"), host, t("On any port; *.example.com covers subdomains.")),
    h("div", "pair", field(t("Runs at a time"), concurrency), field(t("Rate"), rate)),
  ];
  formDialog({ title: t("Limit a site"), verb: t("Save") }, fields, async () => {
    // Only "Edit" shows what a host has, so only there does an empty field lift a part of its limit.
    /** @type {{limits: SiteLimit[]}} */
    const { limits } = old ? { limits: [] } : await get("limits");
    const kept = limits.find((limit) => hostKey(limit.host) === hostKey(host.value));
    return send("PUT", path`limits/${host.value.trim()}`, {
      concurrency: concurrency.valueAsNumber || (kept?.concurrency ?? null),
      rate: rate.value.trim() || (kept?.rate ?? null),
    }).finally(refresh);
  });
}

/**
 * @param {SiteLimit} limit
 * @param {() => unknown} refresh
 */
function limitRow(limit, refresh) {
  const lift = () =>
    confirmThen(
      t("Lift the limit on {host}?", { host: limit.host }),
      t("Runs then go as fast as the workers can take them."),
      t("Lift it"),
      () => send("DELETE", path`limits/${limit.host}`).finally(refresh),
    );
  const buttons = [
    action(t("Edit"), "small", () => limitDialog(limit, refresh)),
    action(t("Lift"), "small danger", lift),
  ];
  return h(
    "tr",
    {},
    h("td", "wide strong cut", limit.host),
    h("td", {}, limit.concurrency ?? t("any")),
    h("td", {}, limit.rate ?? t("any")),
    h("td", {}, h("div", "actions", may("admin") && buttons)),
  );
}

/** @param {Visit} visit */
export function workersPage(visit) {
  const [figures, fleet, sites, workerRows, limitRows] = [h("div"), h("div", "card"), h("div"), h("tbody"), h("tbody")];
  const workerGrid = table(
    t("Workers"),
    [t("State"), t("Worker"), t("Load"), t("worker::Runs"), `#${t("Browser")}`, t("Started"), t("Last heard")],
    workerRows,
  );
  const limitGrid = table(
    t("Limits of sites"),
    [t("Host"), t("Runs at a time"), t("Rate"), `_${t("Actions")}`],
    limitRows,
  );
  const noWorker = () =>
    empty(
      "workers",
      t("No worker is running"),
      tNodes("Runs stay queued until one starts. Run {command} with the same home and database.", {
        command: h("code", {}, "surefoot worker"),
      }),
    );
  const add = may("admin") && action([icon("plus"), t("Limit a site")], "small", () => limitDialog(null, refresh));
  visit.show(t("Workers"), head({ title: t("Workers") }), figures, fleet, card(t("Limits of sites"), sites, add));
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
      hasAny ? limitGrid : h("p", "padded faint", t("None. A limit holds for all workers together.")),
    );
  });
  alsoEvery(visit.signal, 3000, refresh);
}
