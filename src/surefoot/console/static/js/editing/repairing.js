// The ways on from a run that did not end ok. None sends again what was sent, but for the one that says so.

import { get, path, send } from "../api.js";
import { may } from "../caller.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action, field, options } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { fold } from "../parts/layout.js";
import { inputFields } from "../starting/inputs.js";
import { rowsFile } from "../starting/rows-file.js";
import { MASK } from "../starting/starting.js";
import { link } from "../visit.js";

/** @import { FlowVersion, RunDetails } from "../shapes.js" */

/** @typedef {(body: object) => Promise<unknown>} Resume */

const NEVER_TWICE = t("Nothing that it has sent is sent again.");
const OTHER_ROWS = t("The batch is then resumed, and its other unfinished rows are tried again too.");

/**
 * @param {Record<string, string>} now
 * @param {Record<string, string>} before
 */
const changed = (now, before) => Object.fromEntries(Object.entries(now).filter(([name, it]) => it !== before[name]));

/**
 * With the newest chosen.
 * @param {RunDetails} run
 */
async function versionField(run) {
  /** @type {{versions: FlowVersion[]}} */
  const { versions } = await get(path`flows/${run.flow ?? ""}/versions`);
  const words = versions.map(({ version }, index) => {
    const marks = [index === 0 && t("the newest"), version === run.version && t("which it ran with")].filter(Boolean);
    return /** @type {const} */ ([`${version}`, [t("Version {version}", { version }), ...marks].join(" · ")]);
  });
  const picker = h("select", {}, options(words, words[0][0]));
  return { picker, element: field(t("Version of the flow"), picker), chosen: () => versions[picker.selectedIndex] };
}

/**
 * @param {RunDetails} run
 * @param {Resume} resume
 */
async function resumeDialog(run, resume) {
  const [version, fields] = [await versionField(run), h("div", "stack")];
  const kept = Object.fromEntries(Object.entries(run.inputs).filter(([, value]) => !MASK.test(value)));
  let inputs = inputFields([]);
  function showInputs() {
    inputs = inputFields(version.chosen().inputs, kept);
    inputs.insist(false);
    fill(
      fields,
      inputs.elements.length > 0 && h("p", "faint small", t("An empty field keeps the value that it had.")),
      inputs.elements,
    );
  }
  version.picker.addEventListener("change", showInputs);
  showInputs();
  formDialog(
    { title: t("Resume this run?"), verb: t("Resume") },
    [
      h("p", {}, t("It goes on from where it stopped."), " ", NEVER_TWICE),
      version.element,
      run.reading_options ? fold(t("Inputs that all rows share"), fields) : fields,
    ],
    () => resume({ version: version.chosen().version, inputs: changed(inputs.values(), kept) }),
  );
}

/**
 * @param {RunDetails} run
 * @param {() => unknown} refresh
 */
async function correctedFileDialog(run, refresh) {
  const version = await versionField(run);
  const file = rowsFile(
    t("The whole file, in any order. Rows that are done are known by their values, and do not run again."),
    (form) => form.set("request", JSON.stringify({ flow: run.flow, version: version.chosen().version })),
    run.reading_options,
  );
  formDialog({ title: t("Resume with a corrected file"), verb: t("Resume") }, [file.element, version.element], () => {
    const form = file.form();
    form.set("request", JSON.stringify({ version: version.chosen().version }));
    return send("POST", path`batches/${run.run}/resume`, form).finally(refresh);
  });
}

/**
 * @param {RunDetails} row
 * @param {Record<string, string>} cells
 * @param {Resume} resume
 */
async function correctionDialog(row, cells, resume) {
  const version = await versionField(row);
  const controls = Object.entries(cells).map(([name, value]) =>
    MASK.test(value)
      ? h("input", { name, type: "password", autocomplete: "new-password", placeholder: t("As it was") })
      : h("textarea", { name, class: "growing", rows: 1 }, value),
  );
  const typed = () => Object.fromEntries(controls.map(({ name, value }) => [name, value]));
  const before = typed();
  formDialog(
    { title: t("Correct row {row}", { row: row.row }), verb: t("Correct and resume") },
    [
      controls.map((control) => field(control.name, control)),
      version.element,
      h("p", "faint small", `${OTHER_ROWS} ${NEVER_TWICE}`),
    ],
    () => resume({ version: version.chosen().version, corrections: { [`${row.row}`]: changed(typed(), before) } }),
  );
}

/**
 * @param {RunDetails} row
 * @param {Resume} resumeBatch
 */
function rowRemedies(row, resumeBatch) {
  /** @type {Resume} */
  const resume = async (body) => {
    await resumeBatch(body);
    location.hash = link("runs", row.batch);
  };
  const { cells } = row;
  const skip = () =>
    confirmThen(
      t("Skip row {row}?", { row: row.row }),
      `${t("It is given up; what it has sent stays sent.")} ${OTHER_ROWS}`,
      t("Skip and resume"),
      () => resume({ skip_rows: [row.row] }),
    );
  return [
    cells && action(t("Correct this row"), "primary", () => correctionDialog(row, cells, resume)),
    action(t("Skip this row"), "", skip),
  ];
}

/**
 * For a run that an earlier one blocks.
 * @param {RunDetails} run
 * @param {Resume} resume
 */
function repeatChoices({ rows_sent_earlier: rows, held_by }, resume) {
  const what = rows.length ? t("repeated::{count} row|{count} rows", { count: rows.length }) : t("its writes");
  const again = () =>
    confirmThen(
      t("Send again?"),
      t("If the site has kept what the earlier run sent, it then has {what} twice.", { what }),
      t("Send again"),
      () => resume({ again: true }),
    );
  return [
    held_by
      ? h("a", { class: "button primary", href: link("runs", held_by) }, t("Open the earlier run"))
      : action(t("Skip what was sent"), "primary", () => resume({ skip_sent: true })),
    action(t("Send again"), "", again),
  ];
}

/**
 * @param {string} address Of a run, or of a chain's.
 * @param {() => unknown} refresh
 */
export const confirmClosing = (address, refresh) =>
  confirmThen(
    t("Close this run?"),
    t(
      "What it has not done is given up, and it cannot be resumed. It no longer holds other runs or its schedule back, so a new run with the same inputs sends its writes again, but for those with a once key.",
    ),
    t("Close the run"),
    () => send("POST", `${address}/close`).finally(refresh),
  );

/**
 * Buttons for what works in the run's state.
 * @param {RunDetails} run
 * @param {() => unknown} refresh
 */
export function remedies(run, refresh) {
  if (run.closed_at || run.dry_run || !may("operator")) return [];
  /** @type {Resume} */
  const resume = (body) => send("POST", path`runs/${run.batch ?? run.run}/resume`, body).finally(refresh);
  const isInDoubt = run.intents.some(({ outcome }) => outcome === "in_doubt");
  if (run.batch) return run.version && !isInDoubt ? rowRemedies(run, resume) : [];
  const close = action(t("Close the run"), "", () => confirmClosing(path`runs/${run.run}`, refresh));
  if (!run.version) return [close];
  if (run.held_by || run.rows_sent_earlier.length) return [repeatChoices(run, resume), close];
  return [
    action([icon("play"), t("Resume")], run.status === "unknown" ? "" : "primary", () => resumeDialog(run, resume)),
    run.reading_options && action(t("Give a corrected file"), "", () => correctedFileDialog(run, refresh)),
    close,
    run.reading_options && run.rows && h("span", "faint small", t("Or open a row below, to correct or skip it.")),
    run.error?.reason === "blocked" &&
      h("a", { class: "small", href: link("flows", run.flow) }, t("The flow's once keys")),
  ];
}
