// The form that starts a run or a batch.

import { freshKey, get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { publishDialog } from "../editing/publishing.js";
import { formDialog } from "../parts/dialogs.js";
import { choices, field, options, tick } from "../parts/forms.js";
import { fold } from "../parts/layout.js";
import { link } from "../visit.js";
import { inputFields } from "./inputs.js";
import { listIn, rowsFile } from "./rows-file.js";

/** @import { FlowVersion } from "../shapes.js" */

// Exactly three stars, so not a card's ****2200.
export const MASK = /(?<!\*)\*{3}(?!\*)/;
const MODES = /** @type {const} */ ([
  ["once", "Once"],
  ["batch", "For each row of a file"],
]);

/** @param {() => object} request */
function batchFields(request) {
  const concurrency = h("input", { type: "number", required: true, min: 1, max: 16, value: 1 });
  const groups = h("input", { placeholder: "A run for each row", onchange: () => file.preview() });
  const skipSent = tick("Skip what was sent", "Leave out the rows that an earlier batch of this flow has sent.");
  /** @param {FormData} form */
  function complete(form) {
    form.set("request", JSON.stringify(request()));
    form.set("concurrency", concurrency.value || "1");
    form.set("skip_sent", `${skipSent.box.checked}`);
    for (const column of listIn(groups.value)) form.append("group_by", column);
    return form;
  }
  const file = rowsFile("A column gives the input of its name; the fields below give the others.", complete);
  const element = h(
    "fieldset",
    { class: "stack", hidden: true, disabled: true },
    file.element,
    h("div", "pair", field("Group by columns", groups), field("Rows at a time", concurrency)),
    skipSent.element,
  );
  return { element, preview: file.preview, body: () => complete(file.form()) };
}

/**
 * With an earlier run's inputs, but for those that were stored masked: they would be typed into the site as they are.
 * @param {FlowVersion} flow
 * @param {Record<string, string>} given
 */
function fieldsLike(flow, given) {
  const whole = Object.fromEntries(Object.entries(given).filter(([, value]) => !MASK.test(value)));
  const lost = { default: null, required: true, description: "It held a secret and was not kept" };
  const isLost = (/** @type {string} */ name) => Object.hasOwn(given, name) && !Object.hasOwn(whole, name);
  return inputFields(
    flow.inputs.map((input) => (isLost(input.name) ? { ...input, ...lost } : input)),
    whole,
  );
}

/**
 * @param {string} [name] The flow to begin with.
 * @param {Record<string, string>} [given] Its inputs.
 */
export async function startDialog(name, given = {}) {
  /** @type {{flows: FlowVersion[]}} */
  const { flows } = await get("flows");
  if (!flows.length) return publishDialog();
  const picker = h(
    "select",
    { onchange: () => showFlow() },
    options(
      flows.map((flow) => [flow.name, flow.name]),
      name ?? "",
    ),
  );
  const [about, fields, batch] = [h("span"), h("div", "stack"), batchFields(request)];
  const snapshots = tick("Keep a screenshot of every step", "Otherwise only a step that fails has one.");
  const dryRun = tick("Dry run", "Stop at the first write, and show what it would send. Nothing is changed.");
  const trace = tick("Keep a Playwright trace", "It holds passwords and cookies in clear.");
  const again = tick(
    "Send irreversible steps again",
    "Even if an earlier run with these inputs sent them, or may have.",
  );
  // One for the dialog, so that a second click after a lost answer starts no second run.
  const key = { "Idempotency-Key": freshKey() };
  let inputs = inputFields([]);

  function showFlow() {
    const flow = flows[picker.selectedIndex];
    inputs = flow.name === name ? fieldsLike(flow, given) : inputFields(flow.inputs);
    inputs.insist(batch.element.disabled);
    fill(about, [`Version ${flow.version}`, flow.description].filter(Boolean).join(" · "));
    fill(fields, inputs.elements);
    batch.preview();
  }

  /** @param {string} mode */
  function showMode(mode) {
    batch.element.hidden = batch.element.disabled = mode === "once";
    inputs.insist(mode === "once");
  }

  function request() {
    const { name: flow, version } = flows[picker.selectedIndex];
    const settings = { snapshots: snapshots.box.checked, trace: trace.box.checked, dry_run: dryRun.box.checked };
    return { flow, version, inputs: inputs.values(), defaults: inputs.defaults(), settings, again: again.box.checked };
  }

  async function start() {
    const [address, body] = batch.element.disabled ? ["runs", request()] : ["batches", batch.body()];
    location.hash = link("runs", (await send("POST", address, body, key)).run);
  }

  const firstMode = "--each" in given ? "batch" : "once";
  showFlow();
  showMode(firstMode);
  const more = fold("More options", h("div", "stack close", trace.element, again.element));
  formDialog(
    { title: "Start a run", verb: "Start" },
    [
      field("Flow", picker, about),
      choices("How often", MODES, firstMode, showMode),
      batch.element,
      fields,
      dryRun.element,
      snapshots.element,
      more,
    ],
    start,
  );
}
