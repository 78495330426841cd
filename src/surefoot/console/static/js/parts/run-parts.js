// What stands above and beside a run's timeline.

import { may } from "../caller.js";
import { h } from "../dom.js";
import { duration, inputName, moment, money, size } from "../format.js";
import { t, tNodes } from "../i18n.js";
import { link } from "../visit.js";
import { fileButton, screenshot } from "./files.js";
import { icon } from "./icons.js";
import { card, fold, terms } from "./layout.js";
import { wouldSend } from "./run-list.js";
import { healLine } from "./step.js";
import { namedValues } from "./values.js";

/** @import { Child } from "../dom.js" */
/** @import { RunDetails, RunError } from "../shapes.js" */

/** @param {RunDetails} run */
function startedBy(run) {
  const origin = originOf(run);
  if (!run.started_by) return origin ?? (run.version ? t("the console or the API") : t("the command line or Python"));
  return [run.started_by, origin && [" · ", origin]];
}

/** @param {RunDetails} run */
function originOf(run) {
  if (run.batch) return h("a", { href: link("runs", run.batch) }, t("its batch"));
  if (run.chain_run) return h("a", { href: link("chains") }, t("a chain"));
  return run.schedule ? h("a", { href: link("schedules") }, run.schedule) : null;
}

/** @param {RunDetails} run */
export function facts(run) {
  const waited =
    run.queued_at && run.status !== "queued" ? (Date.parse(run.started_at) - Date.parse(run.queued_at)) / 1000 : 0;
  return terms("facts card padded", [
    [run.status === "queued" ? t("time::Queued") : t("Started"), moment(run.started_at)],
    [t("Took"), run.seconds !== null && duration(run.seconds)],
    [t("In the queue"), waited >= 1 && duration(waited)],
    [
      t("Flow"),
      run.flow &&
        h(
          "a",
          { href: link("flows", run.flow, { version: run.version }) },
          run.version ? t("version {version}", { version: run.version }) : t("from a file"),
        ),
    ],
    [t("Started by"), startedBy(run)],
    [t("Worker"), run.worker],
    [
      t("Model"),
      run.model_calls > 0 &&
        t("{count} call, {cost}|{count} calls, {cost}", {
          count: run.model_calls,
          cost: run.cost === null ? t("price not known") : money(run.cost),
        }),
    ],
    [t("id::Run"), h("code", {}, run.run)],
  ]);
}

/**
 * @param {RunDetails} run
 * @param {RunError} error
 * @param {Child} remedies
 */
export function failure(run, { reason, message, candidates, file, line }, remedies) {
  const place = t("{file}, line {line}", { file: file?.split(/[\\/]/).pop(), line });
  return h(
    "div",
    `notice ${run.status}`,
    icon(run.status),
    h(
      "div",
      "stack close grow",
      h(
        "div",
        "actions",
        h("h2", {}, run.headline),
        h("code", "toned", reason),
        Boolean(run.failed_position) && h("span", "faint small", t("step {number}", { number: run.failed_position })),
        file &&
          line &&
          (run.version
            ? h("a", { class: "small", href: link("flows", run.flow, { version: run.version, file, line }) }, place)
            : h("span", "faint small", place)),
      ),
      h("p", "verbatim", message),
      !run.closed_at && h("p", "faint", run.advice),
      candidates.length > 0 &&
        h("pre", { "aria-label": t("Targets that can be pasted into the flow") }, candidates.join("\n")),
      remedies && h("div", "actions", remedies),
    ),
    run.screenshot && !run.needs_person && screenshot(run.run, run.screenshot, t("The page where it stopped")),
  );
}

/** @param {RunDetails} run */
export const wouldSendCard = (run) =>
  run.would_send.length > 0 && card(t("What it would send"), h("div", "padded stack close", wouldSend(run)));

/** @param {RunDetails} run */
function files({ run, files }) {
  // Screenshots are in the timeline.
  const listed = files.filter(
    ({ name }) => !/^(step-\d+|asked-\w+|last)\.png$/.test(name) && (name !== "trace.zip" || may("admin")),
  );
  const warning = h(
    "p",
    "faint small",
    tNodes("It holds passwords and cookies in clear. Open it with {command}.", {
      command: h("code", {}, "playwright show-trace"),
    }),
  );
  const item = (/** @type {RunDetails["files"][number]} */ { name, bytes }) =>
    h(
      "li",
      {},
      h("div", "line", h("div", "grow", fileButton(run, name)), h("span", "faint small", size(bytes))),
      name === "trace.zip" && warning,
    );
  const { own = [], copied = [] } = Object.groupBy(listed, ({ name }) => (name.startsWith("flow/") ? "copied" : "own"));
  const folder = h("li", {}, fold(t("Its copy of the flow's folder"), h("ul", "stack close", copied.map(item))));
  return [...own.map(item), ...(copied.length ? [folder] : [])];
}

/**
 * Each with what it is drawn from.
 * @param {RunDetails} run
 */
export function asides(run) {
  const list = (/** @type {Child[]} */ items) => items.length > 0 && h("ul", "stack close", items);
  const named = (/** @type {Record<string, unknown>} */ values, areOutputs = false) =>
    Object.keys(values).length > 0 && namedValues(values, run.run, areOutputs);
  const history = run.events.map(({ text, at, actor }) =>
    h(
      "li",
      "line event",
      h("span", { class: "faint small", title: moment(at) }, moment(at).slice(11)),
      h("span", "verbatim small grow", text, actor && [" ", h("span", "tag", actor)]),
    ),
  );
  /** @type {[string, unknown, Child][]} */
  const all = [
    [t("Inputs"), run.inputs, named(labelledInputs(run))],
    [t("Outputs"), run.outputs, named(run.outputs, true)],
    [t("Heals"), run.heals, list(run.heals.map((heal) => h("li", {}, healLine(heal))))],
    [t("Notes"), run.notes, list(run.notes.map((note) => h("li", "verbatim small", note)))],
    [t("Files"), run.files, list(files(run))],
    [t("History"), run.events, list(history)],
  ];
  return all
    .filter(([, , content]) => content)
    .map(([title, data, content]) => ({ title, data, draw: () => card(title, h("div", "padded", content)) }));
}

/**
 * In the words of the form that started it.
 * @param {RunDetails} run
 */
function labelledInputs({ inputs, form }) {
  const entries = Object.entries(inputs).map(([name, value]) => {
    const { label, choices } = form.find((it) => it.name === name) ?? {};
    const isUnique = label && !form.some((it) => it.name !== name && [it.name, it.label].includes(label));
    return [isUnique ? label : inputName(name), new Map(choices).get(value) ?? value];
  });
  return Object.fromEntries(entries);
}
