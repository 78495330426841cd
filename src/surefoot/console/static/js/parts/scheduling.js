// The form of a schedule.

import { get, orNull, path, send } from "../api.js";
import { fill, h } from "../dom.js";
import { publishDialog } from "../editing/publishing.js";
import { TIME_ZONE, wallTime } from "../format.js";
import { LANGUAGE, t } from "../i18n.js";
import { inputFields, inputsOfChain } from "../starting/inputs.js";
import { link } from "../visit.js";
import { formDialog } from "./dialogs.js";
import { field, freshId, options } from "./forms.js";
import { fold } from "./layout.js";
import { explain } from "./notices.js";

/** @import { Chain, FlowVersion, Schedule } from "../shapes.js" */

export const USUAL_TIMES = new Map([
  ["*/15 * * * *", t("Every 15 minutes")],
  ["0 * * * *", t("Every hour")],
  ["0 9 * * *", t("Every day at 09:00")],
  ["0 9 * * 1-5", t("Weekdays at 09:00")],
  ["0 9 * * 1", t("Mondays at 09:00")],
  ["0 9 1 * *", t("The 1st of each month at 09:00")],
]);
const MISSED = /** @type {const} */ ([
  ["skip", t("Skip them")],
  ["run_once", t("Run once for them all")],
]);

/**
 * A text field with suggestions.
 * @param {string} value
 * @param {Iterable<readonly [string, string]>} suggestions
 */
function suggesting(value, suggestions) {
  const list = h("datalist", { id: freshId() }, options([...suggestions], ""));
  return { input: h("input", { required: true, autocomplete: "off", list: list.id, value }), list };
}

/** @param {Partial<Schedule>} old */
function timeFields(old) {
  const cron = suggesting(old.cron ?? "0 9 * * 1-5", USUAL_TIMES);
  const zone = suggesting(
    old.timezone ?? TIME_ZONE,
    Intl.supportedValuesOf("timeZone").map((name) => [name, ""]),
  );
  const preview = h("p", { class: "faint small", role: "status" });
  const values = () => ({ cron: cron.input.value.trim(), timezone: zone.input.value.trim() });
  async function foresee() {
    const asked = values();
    const words = await get("cron", asked).then(
      ({ next_times }) => t("Next, in that zone: {times}", { times: next_times.map(wallTime).join(", ") }),
      explain,
    );
    if (JSON.stringify(asked) === JSON.stringify(values())) preview.textContent = words;
  }
  foresee();
  const pair = h(
    "div",
    { class: "pair", oninput: foresee },
    field(t("When"), cron.input, t("Cron: minute, hour, day, month, weekday")),
    field(t("Time zone"), zone.input),
  );
  return { element: h("div", "stack close", pair, preview, cron.list, zone.list), values };
}

/** @param {Partial<Schedule>} old */
function mishapFields(old) {
  const retries = h("input", { type: "number", required: true, min: 0, max: 20, value: old.retries ?? 0 });
  const backoff = h("input", { required: true, value: `${old.backoff ?? 30}s` });
  const missed = h("select", {}, options(MISSED, old.missed ?? "skip"));
  const notify = h(
    "textarea",
    { rows: 2, spellcheck: "false", placeholder: "dingtalk://TOKEN" },
    old.notify?.join("\n"),
  );
  const language = h(
    "select",
    {},
    options(
      [
        ["zh", "中文"],
        ["en", "English"],
      ],
      old.notify?.length ? (old.language ?? "en") : LANGUAGE,
    ),
  );
  const fields = h(
    "div",
    "stack",
    h(
      "div",
      "pair",
      field(t("Retries"), retries, t("Only where that is safe.")),
      field(t("First wait"), backoff, t("It doubles each time.")),
    ),
    field(t("Times that pass with no worker"), missed),
    field(t("Notify"), notify, t("Apprise addresses, one on each line. They hear of failure, recovery and waiting.")),
    field(t("Language of the notifications"), language),
  );
  return {
    element: fold(t("Retries, missed times and notifications"), fields),
    values: () => ({
      retries: retries.valueAsNumber,
      backoff: backoff.value,
      missed: missed.value,
      language: language.value,
      notify: notify.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    }),
  };
}

/**
 * @param {Partial<Schedule>} old With a name, the one to change.
 * @param {() => unknown} [saved]
 */
export async function scheduleDialog(old, saved) {
  /** @type {[{flows: FlowVersion[]}, {chains: Chain[]}]} */
  const [{ flows }, { chains }] = await Promise.all([get("flows"), get("chains")]);
  if (!flows.length) return publishDialog();
  /** @type {FlowVersion | undefined} */
  const pinned =
    old.version &&
    (await get(path`flows/${old.flow ?? ""}/versions`)).versions.find(
      (/** @type {FlowVersion} */ each) => each.version === old.version,
    );
  const subjects = [
    ...flows.map(({ name, inputs }) =>
      pinned?.name === name
        ? {
            label: t("{name}, version {version}", { name, version: pinned.version }),
            inputs: pinned.inputs,
            keys: { flow: name, version: pinned.version },
            isOld: true,
          }
        : { label: name, inputs, keys: { flow: name }, isOld: name === old.flow },
    ),
    ...chains.map((chain) => ({
      label: t("{name} (chain)", { name: chain.name }),
      inputs: inputsOfChain(chain),
      keys: { chain: chain.name },
      isOld: chain.name === old.chain,
    })),
  ];
  const name = h("input", {
    required: true,
    maxlength: 200,
    autocomplete: "off",
    value: old.name,
    readonly: Boolean(old.name),
  });
  const picker = h(
    "select",
    { onchange: () => showSubject() },
    subjects.map(({ label, isOld }) => h("option", { selected: isOld }, label)),
  );
  const [times, mishaps, fields] = [timeFields(old), mishapFields(old), h("div", "stack")];
  let inputs = inputFields([]);

  function showSubject() {
    const subject = subjects[picker.selectedIndex];
    inputs = inputFields(subject.inputs, subject.isOld ? old.inputs : {});
    fill(fields, inputs.elements);
  }

  async function save() {
    const address = path`schedules/${name.value.trim()}`;
    if (!old.name && (await orNull(get(address)))) throw new Error(t("another schedule has that name"));
    const { keys } = subjects[picker.selectedIndex];
    await send("PUT", address, {
      ...keys,
      ...times.values(),
      ...mishaps.values(),
      inputs: inputs.values(),
      settings: old.settings,
    });
    if (saved) saved();
    else location.hash = link("schedules");
  }

  showSubject();
  formDialog(
    { title: old.name ? t("Edit the schedule") : t("Add a schedule"), verb: t("Save") },
    [field(t("Name"), name), field(t("What to run"), picker), times.element, fields, mishaps.element],
    save,
  );
}
