// One run: what became of it, what can be done about that, and its timeline or its rows.

import { get, orNull, path, send } from "../api.js";
import { may } from "../caller.js";
import { fill, h, patch, redraw } from "../dom.js";
import { remedies } from "../editing/repairing.js";
import { t } from "../i18n.js";
import { follow, isOfRun } from "../live.js";
import { confirmThen } from "../parts/dialogs.js";
import { action } from "../parts/forms.js";
import { badge, card, head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { requestCard, verdicts, withoutClock } from "../parts/requests.js";
import { nameOf, runList } from "../parts/run-list.js";
import { asides, facts, failure, wouldSendCard } from "../parts/run-parts.js";
import { timeline } from "../parts/timeline.js";
import { startDialog } from "../starting/starting.js";
import { link, linkBack } from "../visit.js";
import { STATUSES } from "../words.js";

/** @import { InboxItem, RunDetails, RunStatus } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @typedef {(verb: string, body?: object) => Promise<unknown>} Order */

/**
 * @param {RunDetails} run
 * @param {Order} order
 */
function runHead(run, order) {
  const isOurs = run.version !== null && !run.batch;
  const isGoing = run.status === "queued" || run.status === "running";
  const cancel = () =>
    confirmThen(
      t("Cancel this run?"),
      t("It begins no further irreversible step. What it has sent stays sent."),
      t("Cancel the run"),
      () => order("cancel"),
    );
  return head(
    {
      title: run.row ? t("{flow}, row {row}", { flow: nameOf(run), row: run.row }) : nameOf(run),
      back: run.batch ? [t("Its batch"), linkBack("runs", run.batch)] : [t("Runs"), linkBack("runs")],
      beside: [
        badge(run.status),
        run.cancelled_at && h("span", "tag", isGoing ? t("being cancelled") : t("cancelled")),
        run.closed_at && h("span", "tag", t("closed")),
        run.dry_run && h("span", "tag", t("dry run")),
      ],
    },
    isOurs &&
      may("operator") && [
        (isGoing || run.status === "waiting") && !run.cancelled_at && action(t("run::Cancel"), "danger", cancel),
        !isGoing && !run.chain_run && action(t("Start another"), "", () => startDialog(run.flow ?? "", run)),
      ],
  );
}

/** @param {Visit} visit */
function batchRows(visit) {
  let status = visit.query.get("status") ?? "";
  const list = runList(
    visit,
    () => ({ batch: visit.name, status }),
    () => h("p", "padded faint", status ? t("No such row.") : t("No row has begun.")),
  );
  const counts = h("div", "actions");
  return {
    element: card(t("Rows"), list.element, counts),
    /** @param {RunDetails} run */
    update(run) {
      /** @param {string} chosen */
      function choose(chosen) {
        status = status === chosen ? "" : chosen;
        visit.remember({ status });
        list.restart();
        draw();
      }
      const draw = () =>
        redraw(counts, [run.rows, run.rows_not_run, status], () => [
          Object.entries(run.rows ?? {}).map(([name, rows]) =>
            action(
              badge(/** @type {RunStatus} */ (name), t("{count} {status}", { count: rows, status: STATUSES[name] })),
              { class: "quiet", "aria-pressed": `${status === name}` },
              () => choose(name),
            ),
          ),
          run.rows_not_run > 0 && h("span", "tag", t("{count} not run", { count: run.rows_not_run })),
        ]);
      draw();
    },
  };
}

/** @param {Visit} visit */
export function runPage(visit) {
  const id = visit.name;
  const whole = id.split(".")[0];
  const [top, summary, ending, requests] = [h("div"), h("div"), h("div", "stack"), h("ul", "stack")];
  const [middle, side, rehearsed] = [h("div", "stack"), h("div", "stack"), h("div", "contents")];
  const steps = timeline(id, () => refresh());
  /** @type {ReturnType<typeof batchRows> | undefined} */
  let rows;
  /**
   * @param {string} verb
   * @param {object} [body]
   */
  const order = (verb, body) => send("POST", path`runs/${id}/${verb}`, body).finally(refresh);

  async function load() {
    /** @type {[RunDetails | null, {items: InboxItem[]}]} */
    const [run, inbox] = await Promise.all([orNull(get(path`runs/${id}`)), get("inbox", { run: whole })]);
    if (!run)
      return visit.show(
        t("No such run"),
        empty(
          "search",
          t("There is no such run"),
          t("It may have been pruned, or be in another journal."),
          h("a", { class: "button", href: link("runs") }, t("Go to the runs")),
        ),
      );
    if (run.rows || run.reading_options) rows ??= batchRows(visit);
    const content = rows ?? steps;
    await content.update(run);
    if (!middle.contains(content.element)) fill(middle, content.element);
    const items = inbox.items.filter((item) => !run.row || item.row === run.row).map(withoutClock);
    const doubt = run.intents.find(({ outcome }) => outcome === "in_doubt");
    const isToSettle = run.status === "unknown" && !items.some(({ kind }) => kind === "unknown") && doubt?.number;
    const settling = isToSettle && verdicts(run.inputs, (sent) => order("settle", { step: doubt?.number, sent }));
    const ways = [
      run.status,
      isToSettle,
      doubt?.number,
      run.closed_at,
      run.held_by,
      run.version,
      run.cells,
      run.headline,
    ];
    const errors = run.error ? [{ error: run.error, ways }] : [];
    visit.entitle(`${nameOf(run)}: ${STATUSES[run.status]}`);
    redraw(top, [run.status, run.cancelled_at, run.closed_at, run.dry_run], () => runHead(run, order));
    redraw(summary, [run.status, run.seconds, run.worker, run.model_calls, run.version], () => facts(run));
    redraw(rehearsed, run.would_send, () => wouldSendCard(run));
    patch(
      ending,
      errors,
      () => "",
      ({ error }) => failure(run, error, may("operator") && [settling, remedies(run, refresh)]),
    );
    patch(
      requests,
      items,
      (item) => item.id,
      (item) => requestCard(item, refresh),
    );
    patch(
      side,
      asides(run),
      (part) => part.title,
      (part) => part.draw(),
    );
  }

  visit.show(t("Run"), top, ending, rehearsed, requests, summary, h("div", "columns", middle, side));
  const refresh = follow(visit, (news) => isOfRun(news) && news.data.run === whole, load);
}
