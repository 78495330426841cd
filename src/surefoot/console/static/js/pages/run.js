// One run: what became of it, what can be done about that, and its timeline or its rows.

import { get, orNull, path, send } from "../api.js";
import { fill, h, patch, redraw } from "../dom.js";
import { follow, isOfRun } from "../live.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action, field } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, card, head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { requestCard, verdicts } from "../parts/requests.js";
import { nameOf, runList } from "../parts/run-list.js";
import { asides, facts, failure } from "../parts/run-parts.js";
import { startDialog } from "../parts/starting.js";
import { timeline } from "../parts/timeline.js";
import { link } from "../visit.js";

/** @import { FlowVersion, InboxItem, RunDetails, RunStatus } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @typedef {(verb: string, body?: object) => Promise<unknown>} Order */

/**
 * @param {RunDetails} run
 * @param {Order} order
 */
async function resumeDialog(run, order) {
  /** @type {{versions: FlowVersion[]}} */
  const { versions } = await get(path`flows/${run.flow ?? ""}/versions`);
  const secrets = versions.find(({ version }) => version === run.version)?.inputs.filter((input) => input.secret) ?? [];
  const controls = secrets.map(({ name }) => h("input", { name, type: "password", autocomplete: "new-password" }));
  const given = () => Object.fromEntries(controls.filter(({ value }) => value).map(({ name, value }) => [name, value]));
  formDialog(
    { title: "Resume this run?", verb: "Resume" },
    [
      h(
        "p",
        {},
        `It goes on from its last checkpoint, with version ${run.version} of the flow. No irreversible step is sent twice.`,
      ),
      controls.map((control) => field(control.name, control, "Leave it empty to keep the one that it had.")),
    ],
    () => order("resume", { secrets: given() }),
  );
}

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
      beside: [badge(run.status), run.cancelled_at && h("span", "tag", isGoing ? "being cancelled" : "cancelled")],
    },
    isOurs && [
      (isGoing || run.status === "waiting") && !run.cancelled_at && action("Cancel", "danger", cancel),
      !isGoing && !run.chain_run && action("Start another", "", () => startDialog(run.flow ?? "", run.inputs)),
      ["failed", "invalid", "unknown"].includes(run.status) &&
        action([icon("play"), "Resume"], run.status === "unknown" ? "" : "primary", () => resumeDialog(run, order)),
    ],
  );
}

/** @param {Visit} visit */
function batchRows(visit) {
  let status = "";
  const list = runList(
    visit,
    () => ({ batch: visit.name, status }),
    () => h("p", "padded faint", "No such row."),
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
        redraw(counts, [run.rows, status], () =>
          Object.entries(run.rows ?? {}).map(([name, rows]) =>
            action(
              badge(/** @type {RunStatus} */ (name), `${rows} ${name}`),
              { class: "quiet", "aria-pressed": `${status === name}` },
              () => choose(name),
            ),
          ),
        );
      draw();
    },
  };
}

/** @param {Visit} visit */
export function runPage(visit) {
  const id = visit.name;
  const whole = id.split(".")[0];
  const [top, summary, ending, requests] = [h("div"), h("div"), h("div", "stack"), h("ul", "stack")];
  const [middle, side] = [h("div", "stack"), h("div", "stack")];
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
    if (run.rows) rows ??= batchRows(visit);
    const content = rows ?? steps;
    await content.update(run);
    if (!middle.contains(content.element)) fill(middle, content.element);
    const items = inbox.items.filter((item) => !run.row || item.row === run.row);
    const doubt = run.intents.find(({ outcome }) => outcome === "in_doubt");
    const isToSettle = run.status === "unknown" && !items.length && doubt?.number;
    const remedies = isToSettle && verdicts(run.inputs, (sent) => order("settle", { step: doubt?.number, sent }));
    const errors =
      run.error && !(run.status === "waiting" && items.length)
        ? [{ error: run.error, status: run.status, isToSettle }]
        : [];
    visit.entitle(`${nameOf(run)}: ${run.status}`);
    redraw(top, [run.status, run.cancelled_at], () => runHead(run, order));
    redraw(summary, [run.status, run.seconds, run.worker, run.model_calls], () => facts(run));
    patch(
      ending,
      errors,
      () => "",
      ({ error }) => failure(run, error, remedies),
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

  visit.show("Run", top, ending, requests, summary, h("div", "columns", middle, side));
  const refresh = follow(visit, (news) => isOfRun(news) && news.data.run === whole, load);
}
