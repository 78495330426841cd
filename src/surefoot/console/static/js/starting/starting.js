// The form that starts a run or a batch.

import { freshKey, get, path, send } from "../api.js";
import { may } from "../caller.js";
import { fill, h } from "../dom.js";
import { askForFirstFlow } from "../editing/publishing.js";
import { t } from "../i18n.js";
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
  ["once", t("Once")],
  ["batch", t("For each row of a file")],
]);

/** @param {() => object} request */
function batchFields(request) {
  const concurrency = h("input", { type: "number", required: true, min: 1, max: 16, value: 1 });
  const groups = h("input", { placeholder: t("A run for each row"), onchange: () => file.preview() });
  const skipSent = tick(t("Skip what was sent"), t("Leave out the rows that an earlier batch of this flow has sent."));
  /** @param {FormData} form */
  function complete(form) {
    form.set("request", JSON.stringify(request()));
    form.set("concurrency", concurrency.value || "1");
    form.set("skip_sent", `${skipSent.box.checked}`);
    for (const column of listIn(groups.value)) form.append("group_by", column);
    return form;
  }
  const file = rowsFile(
    t("A column gives the input of its name or label; the fields below give the others."),
    complete,
  );
  const element = h(
    "fieldset",
    { class: "stack", hidden: true, disabled: true },
    file.element,
    h("div", "pair", field(t("Group by columns"), groups), field(t("Rows at a time"), concurrency)),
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
  const lost = { default: null, required: true, description: t("It held a secret and was not kept") };
  const isLost = (/** @type {string} */ name) => Object.hasOwn(given, name) && !Object.hasOwn(whole, name);
  return inputFields(
    flow.inputs.map((input) => (isLost(input.name) ? { ...input, ...lost } : input)),
    whole,
  );
}

/**
 * @param {string} [name] The flow to begin with.
 * @param {{run: string, inputs: object}} [earlier] A run of it, whose given inputs are filled in.
 */
export async function startDialog(name, earlier) {
  /** @type {{flows: FlowVersion[]}} */
  const { flows } = await get("flows");
  if (!flows.length) return askForFirstFlow();
  if (name && !flows.some((flow) => flow.name === name))
    throw new Error(t("{name} is retired, or is not published.", { name }));
  const given = earlier ? (await get(path`runs/${earlier.run}/given-inputs`)).inputs : {};
  const picker = h(
    "select",
    { onchange: () => showFlow() },
    options(
      flows.map((flow) => [flow.name, flow.name]),
      name ?? "",
    ),
  );
  const [about, fields, batch] = [h("span"), h("div", "stack"), batchFields(request)];
  const snapshots = tick(t("Keep a screenshot of every step"), t("Otherwise only a step that fails has one."));
  const dryRun = tick(t("Dry run"), t("Stop at the first write, and show what it would send. Nothing is changed."));
  const trace = tick(t("Keep a Playwright trace"), t("It holds passwords and cookies in clear."));
  const again = tick(
    t("Send irreversible steps again"),
    t("Even if an earlier run with these inputs sent them, or may have."),
  );
  // One for the dialog, so that a second click after a lost answer starts no second run.
  const key = { "Idempotency-Key": freshKey() };
  let inputs = inputFields([]);

  function showFlow() {
    const flow = flows[picker.selectedIndex];
    inputs = flow.name === name ? fieldsLike(flow, given) : inputFields(flow.inputs);
    inputs.insist(batch.element.disabled);
    fill(about, [t("Version {version}", { version: flow.version }), flow.description].filter(Boolean).join(" · "));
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

  const firstMode = earlier && "--each" in earlier.inputs ? "batch" : "once";
  showFlow();
  showMode(firstMode);
  const more = fold(t("More options"), h("div", "stack close", may("admin") && trace.element, again.element));
  formDialog(
    { title: t("Start a run"), verb: t("Start") },
    [
      field(t("Flow"), picker, about),
      choices(t("How often"), MODES, firstMode, showMode),
      batch.element,
      fields,
      dryRun.element,
      snapshots.element,
      more,
    ],
    start,
  );
}
