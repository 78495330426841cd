// A run's steps under their stages. Each load fetches only what is new.

import { get, path } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { duration } from "../format.js";
import { t } from "../i18n.js";
import { action } from "./forms.js";
import { icon } from "./icons.js";
import { card } from "./layout.js";
import { intentTag, modelCall, stepItem } from "./step.js";

/** @import { Entry } from "./step.js" */
/** @import { ModelCall, RunDetails, Step } from "../shapes.js" */
/** @typedef {{stage: string | null, from: string | null, visit: number, steps: number, seconds: number, id: number}} Heading */

const STEPS_AT_ONCE = 500;

/** @param {number} count */
const stepCount = (count) => t("{count} step|{count} steps", { count });

/**
 * A resume is where the positions fall further behind the journal's numbers.
 * @param {Step} step
 * @param {Step | undefined} before
 */
const isResumed = (step, before) =>
  before !== undefined && before.position > 0 && step.number - step.position > before.number - before.position;

/** @param {Heading} heading */
const stageItem = ({ stage, from, visit, steps, seconds }) =>
  h(
    "li",
    "stage",
    from && [h("span", "faint small cut", from), icon("next")],
    h("h3", "cut", stage ?? t("Outside the stages")),
    visit > 1 && h("span", "tag", t("visit {number}", { number: visit })),
    h("span", "grow"),
    h("span", "faint small cut", `${stepCount(steps)} · ${duration(seconds)}`),
  );

/**
 * In the order in which they began. One such as `do` ends after the steps that it took, and includes their time.
 * @param {Step[]} steps In the order in which they ended.
 */
function nested(steps) {
  const entries = steps.map((step) => ({ step, isInner: false, ownSeconds: step.seconds }));
  /** @type {typeof entries} */
  const outermost = [];
  for (const entry of entries) {
    const first = 1 + outermost.findLastIndex(({ step }) => step.number <= entry.step.number);
    for (const inner of outermost.splice(first, outermost.length, entry)) {
      inner.isInner = true;
      entry.ownSeconds = Math.max(0, entry.ownSeconds - inner.step.seconds);
    }
  }
  return entries.sort((a, b) => a.step.number - b.step.number);
}

/**
 * @param {Entry[]} entries
 * @returns {(Entry | Heading)[]} With a heading wherever the stage changes.
 */
function staged(entries) {
  if (entries.every(({ step }) => !step.stage)) return entries;
  /** @type {Heading[]} */
  const headings = [];
  return entries.flatMap((entry) => {
    const [{ stage, id }, seconds] = [entry.step, entry.ownSeconds];
    const last = headings.at(-1);
    if (last?.stage === stage) {
      last.steps += 1;
      last.seconds += seconds;
      return [entry];
    }
    const visit = 1 + headings.filter((each) => stage && each.stage === stage).length;
    const heading = { stage, from: last?.stage ?? null, visit, steps: 1, seconds, id };
    headings.push(heading);
    return [heading, entry];
  });
}

/**
 * Lays the steps end to end, so that a night's wait for a person does not flatten the rest.
 * @param {Element} list
 * @param {Entry[]} entries
 */
function placeBars(list, entries) {
  const total = entries.reduce((sum, entry) => sum + entry.ownSeconds, 0) || 1;
  let before = 0;
  for (const [index, bar] of list.querySelectorAll(".span").entries()) {
    const { style } = /** @type {HTMLElement} */ (bar);
    style.setProperty("--from", `${before / total}`);
    style.setProperty("--share", `${entries[index].step.seconds / total}`);
    before += entries[index].ownSeconds;
  }
}

/**
 * @param {string} id
 * @param {() => unknown} refresh
 */
export function timeline(id, refresh) {
  /** @type {Step[]} */
  const steps = [];
  /** @type {ModelCall[]} */
  const calls = [];
  let [most, hasMore] = [STEPS_AT_ONCE, false];
  const [list, rest, total] = [h("ol", "timeline"), h("div"), h("span", "faint small")];
  const unfold = action(t("Open all"), "small", () => {
    const folds = /** @type {NodeListOf<HTMLDetailsElement>} */ (list.querySelectorAll(".step > details"));
    const opens = unfold.textContent === t("Open all");
    for (const each of folds) each.open = opens;
    unfold.textContent = opens ? t("Close all") : t("Open all");
  });

  /** @param {RunDetails} run */
  async function fetchNew(run) {
    if (steps.length < most) {
      steps.push(...(await get(path`runs/${id}/steps`, { after: steps.at(-1)?.id, limit: most - steps.length })).steps);
    }
    hasMore = steps.length < run.steps && steps.length >= most;
    for (let more = calls.length < run.model_calls; more; ) {
      const page = await get(path`runs/${id}/model-calls`, { after: calls.at(-1)?.id });
      calls.push(...page.model_calls);
      more = page.more && (calls.at(-1)?.step ?? 0) <= (steps.at(-1)?.number ?? 0);
    }
  }

  /** What has no finished step to stand under. @param {RunDetails} run */
  function ending(run) {
    if (hasMore) {
      const showMore = () => {
        most += STEPS_AT_ONCE;
        return refresh();
      };
      return h("div", "more", action(t("Show more of the {count} steps", { count: run.steps }), "small", showMore));
    }
    const numbers = new Set(steps.map((step) => step.number));
    const loose = calls.filter((call) => !numbers.has(call.step));
    const going = run.status === "queued" ? t("Waiting in the queue") : run.status === "running" && t("Running");
    const latest = run.events.at(-1);
    const words = going && latest?.kind === "limited" ? latest.text : going;
    return [
      run.intents.map(
        (intent) =>
          !numbers.has(intent.number) && h("div", "now actions", h("span", "verbatim", intent.step), intentTag(intent)),
      ),
      loose.length > 0 && h("div", "now stack close", loose.map(modelCall)),
      words
        ? h("div", `now line toned ${run.status}`, icon(run.status), words)
        : !steps.length && h("p", "padded faint", t("No step was taken.")),
    ];
  }

  return {
    element: card(t("Timeline"), [list, rest], total, unfold),
    /** @param {RunDetails} run */
    async update(run) {
      await fetchNew(run);
      const byStep = Map.groupBy(calls, (call) => call.step);
      const entries = nested(steps).map((entry, index, all) => ({
        ...entry,
        isResumed: isResumed(entry.step, all[index - 1]?.step),
        calls: byStep.get(entry.step.number) ?? [],
        intent: run.intents.findLast((intent) => intent.number === entry.step.number),
      }));
      patch(
        list,
        staged(entries),
        (item) => ("step" in item ? item.step.id : `stage ${item.id}`),
        (item) => ("step" in item ? stepItem(id, item) : stageItem(item)),
      );
      placeBars(list, entries);
      redraw(rest, [run.status, run.events.length, run.intents, steps.length, calls.length, hasMore], () =>
        ending(run),
      );
      total.textContent = stepCount(run.steps);
      unfold.hidden = !steps.length;
    },
  };
}
