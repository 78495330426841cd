// One run: what became of it, what can be done about that, and its timeline or its rows.

import { get, orNull, path, send } from "../api.js";
import { fill, h, patch, redraw } from "../dom.js";
import { remedies } from "../editing/repairing.js";
import { follow, isOfRun } from "../live.js";
import { confirmThen } from "../parts/dialogs.js";
import { action } from "../parts/forms.js";
import { badge, card, head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { requestCard, verdicts } from "../parts/requests.js";
import { nameOf, runList } from "../parts/run-list.js";
import { asides, facts, failure, wouldSendCard } from "../parts/run-parts.js";
import { timeline } from "../parts/timeline.js";
import { startDialog } from "../starting/starting.js";
import { link } from "../visit.js";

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
      "Cancel this run?",
      "It begins no further irreversible step. What it has sent stays sent.",
      "Cancel the run",
      () => order("cancel"),
    );
  return head(
    {
      title: run.row ? `${nameOf(run)}, row ${run.row}` : nameOf(run),
      back: run.batch ? ["Its batch", link("runs", run.batch)] : ["Runs", link("runs")],
      beside: [
        badge(run.status),
        run.cancelled_at && h("span", "tag", isGoing ? "being cancelled" : "cancelled"),
        run.closed_at && h("span", "tag", "closed"),
        run.dry_run && h("span", "tag", "dry run"),
      ],
    },
    isOurs && [
      (isGoing || run.status === "waiting") && !run.cancelled_at && action("Cancel", "danger", cancel),
      !isGoing && !run.chain_run && action("Start another", "", () => startDialog(run.flow ?? "", run)),
    ],
  );
}

/** @param {Visit} visit */
function batchRows(visit) {
  let status = "";
  const list = runList(
    visit,
    () => ({ batch: visit.name, status }),
    () => h("p", "padded faint", status ? "No such row." : "No row has begun."),
  );
  const counts = h("div", "actions");
  return {
    element: card("Rows", list.element, counts),
    /** @param {RunDetails} run */
    update(run) {
      /** @param {string} chosen */
      function choose(chosen) {
        status = status === chosen ? "" : chosen;
        list.restart();
        draw();
      }
      const draw = () =>
        redraw(counts, [run.rows, run.rows_not_run, status], () => [
          Object.entries(run.rows ?? {}).map(([name, rows]) =>
            action(
              badge(/** @type {RunStatus} */ (name), `${rows} ${name}`),
              { class: "quiet", "aria-pressed": `${status === name}` },
              () => choose(name),
            ),
          ),
          run.rows_not_run > 0 && h("span", "tag", `${run.rows_not_run} not run`),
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
        "No such run",
        empty(
          "search",
          "There is no such run",
          "It may have been pruned, or be in another journal.",
          h("a", { class: "button", href: link("runs") }, "Go to the runs"),
        ),
      );
    if (run.rows || run.reading_options) rows ??= batchRows(visit);
    const content = rows ?? steps;
    await content.update(run);
    if (!middle.contains(content.element)) fill(middle, content.element);
    const items = inbox.items.filter((item) => !run.row || item.row === run.row);
    const doubt = run.intents.find(({ outcome }) => outcome === "in_doubt");
    const isToSettle = run.status === "unknown" && !items.some(({ kind }) => kind === "unknown") && doubt?.number;
    const settling = isToSettle && verdicts(run.inputs, (sent) => order("settle", { step: doubt?.number, sent }));
    const ways = [run.status, isToSettle, doubt?.number, run.closed_at, run.held_by, run.version, run.cells];
    const errors = run.error ? [{ error: run.error, ways }] : [];
    visit.entitle(`${nameOf(run)}: ${run.status}`);
    redraw(top, [run.status, run.cancelled_at, run.closed_at, run.dry_run], () => runHead(run, order));
    redraw(summary, [run.status, run.seconds, run.worker, run.model_calls, run.version], () => facts(run));
    redraw(rehearsed, run.would_send, () => wouldSendCard(run));
    patch(
      ending,
      errors,
      () => "",
      ({ error }) => failure(run, error, [settling, remedies(run, refresh)]),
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

  visit.show("Run", top, ending, rehearsed, requests, summary, h("div", "columns", middle, side));
  const refresh = follow(visit, (news) => isOfRun(news) && news.data.run === whole, load);
}
