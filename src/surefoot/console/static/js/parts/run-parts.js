// What stands above and beside a run's timeline.

import { h } from "../dom.js";
import { count, duration, inputName, moment, money, size } from "../format.js";
import { link } from "../visit.js";
import { REASONS } from "../words.js";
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
  if (run.batch) return h("a", { href: link("runs", run.batch) }, "its batch");
  if (run.chain_run) return h("a", { href: link("chains") }, "a chain");
  if (run.schedule) return h("a", { href: link("schedules") }, run.schedule);
  return run.version ? "the console or the API" : "the command line or Python";
}

/** @param {RunDetails} run */
export function facts(run) {
  const waited =
    run.queued_at && run.status !== "queued" ? (Date.parse(run.started_at) - Date.parse(run.queued_at)) / 1000 : 0;
  return terms("facts card padded", [
    [run.status === "queued" ? "Queued" : "Started", moment(run.started_at)],
    ["Took", run.seconds !== null && duration(run.seconds)],
    ["In the queue", waited >= 1 && duration(waited)],
    [
      "Flow",
      run.flow &&
        h(
          "a",
          { href: link("flows", run.flow, { version: run.version }) },
          run.version ? `version ${run.version}` : "from a file",
        ),
    ],
    ["Started by", startedBy(run)],
    ["Worker", run.worker],
    [
      "Model",
      run.model_calls > 0 &&
        `${count(run.model_calls, "call")}, ${run.cost === null ? "price not known" : money(run.cost)}`,
    ],
    ["Run", h("code", {}, run.run)],
  ]);
}

/**
 * @param {RunDetails} run
 * @param {RunError} error
 * @param {Child} remedies
 */
export function failure(run, { reason, message, step, candidates, file, line }, remedies) {
  const place = `${file?.split(/[\\/]/).pop()}, line ${line}`;
  const title = run.status === "unknown" ? "A step may have been sent" : (REASONS[reason] ?? reason);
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
        h("h2", {}, title),
        h("code", "toned", reason),
        step && h("span", "faint small", `step ${step}`),
        file &&
          line &&
          (run.version
            ? h("a", { class: "small", href: link("flows", run.flow, { version: run.version, file, line }) }, place)
            : h("span", "faint small", place)),
      ),
      h("p", "verbatim", message),
      candidates.length > 0 &&
        h("pre", { "aria-label": "Targets that can be pasted into the flow" }, candidates.join("\n")),
      remedies && h("div", "actions", remedies),
    ),
    run.screenshot && !run.needs_person && screenshot(run.run, run.screenshot, "The page where it stopped"),
  );
}

/** @param {RunDetails} run */
export const wouldSendCard = (run) =>
  run.would_send.length > 0 && card("What it would send", h("div", "padded stack close", wouldSend(run)));

/** @param {RunDetails} run */
function files({ run, files }) {
  // Screenshots are in the timeline.
  const listed = files.filter(({ name }) => !/^(step-\d+|asked-\w+|last)\.png$/.test(name));
  const warning = h(
    "p",
    "faint small",
    "It holds passwords and cookies in clear. Open it with ",
    h("code", {}, "playwright show-trace"),
    ".",
  );
  const item = (/** @type {RunDetails["files"][number]} */ { name, bytes }) =>
    h(
      "li",
      {},
      h("div", "line", h("div", "grow", fileButton(run, name)), h("span", "faint small", size(bytes))),
      name === "trace.zip" && warning,
    );
  const { own = [], copied = [] } = Object.groupBy(listed, ({ name }) => (name.startsWith("flow/") ? "copied" : "own"));
  const folder = h("li", {}, fold("Its copy of the flow's folder", h("ul", "stack close", copied.map(item))));
  return [...own.map(item), ...(copied.length ? [folder] : [])];
}

/**
 * Each with what it is drawn from.
 * @param {RunDetails} run
 */
export function asides(run) {
  const list = (/** @type {Child[]} */ items) => items.length > 0 && h("ul", "stack close", items);
  const named = (/** @type {Record<string, unknown>} */ values) =>
    Object.keys(values).length > 0 && namedValues(values, run.run);
  const history = run.events.map(({ text, at }) =>
    h(
      "li",
      "line event",
      h("span", { class: "faint small", title: moment(at) }, moment(at).slice(11)),
      h("span", "verbatim small grow", text),
    ),
  );
  /** @type {[string, unknown, Child][]} */
  const all = [
    [
      "Inputs",
      run.inputs,
      named(Object.fromEntries(Object.entries(run.inputs).map(([name, value]) => [inputName(name), value]))),
    ],
    ["Outputs", run.outputs, named(run.outputs)],
    ["Heals", run.heals, list(run.heals.map((heal) => h("li", {}, healLine(heal))))],
    ["Notes", run.notes, list(run.notes.map((note) => h("li", "verbatim small", note)))],
    ["Files", run.files, list(files(run))],
    ["History", run.events, list(history)],
  ];
  return all
    .filter(([, , content]) => content)
    .map(([title, data, content]) => ({ title, data, draw: () => card(title, h("div", "padded", content)) }));
}
