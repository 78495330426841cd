// One link in the form of a chain: its flow, and where each of its inputs comes from.

import { get, path } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { field, options, tick } from "../parts/forms.js";
import { fold } from "../parts/layout.js";

/** @import { FlowInput, FlowOutput, FlowVersion, Link } from "../shapes.js" */

/** @typedef {{name: string, group: string, kind: FlowOutput["kind"] | "any", columns: string[]}} Offer */
/** @typedef {{isColumn: boolean, text: string}} Source A template, or a column's header. */

const [TYPED, OTHER_COLUMN] = ["typed", "other column"];

/** @param {{name: string}} offer */
const templateOf = ({ name }) => `{{ ${name} }}`;

/** @param {Source} source */
const keyOf = ({ isColumn, text }) => text && `${isColumn ? "c" : "t"}:${text}`;

/**
 * A choice among what is on offer, with a text field for anything else.
 * @param {string} label
 * @param {Source} source
 */
function sourceField(label, source) {
  const picker = h("select", { oninput: choose });
  const typed = h("input", {
    class: "mono",
    value: source.text,
    "aria-label": t("{input}: written out", { input: label }),
  });
  const element = field(label, picker);
  element.append(typed);
  let { isColumn } = source;
  let isTyping = false;

  function choose() {
    isTyping = [TYPED, OTHER_COLUMN].includes(picker.value);
    const wasColumn = isColumn;
    isColumn = picker.value === OTHER_COLUMN || picker.value.startsWith("c:");
    if (!isTyping || wasColumn !== isColumn) typed.value = isTyping ? "" : picker.value.slice(2);
    typed.hidden = !isTyping;
    if (isTyping) typed.focus();
  }

  return {
    element,
    source: () => ({ isColumn, text: typed.value }),
    /**
     * @param {string} blank What applies if nothing is chosen.
     * @param {Offer[]} offers
     * @param {string[] | null} columns None unless the link is a batch.
     */
    offer(blank, offers, columns) {
      if (isColumn && !columns) [isColumn, isTyping, typed.value] = [false, false, ""];
      /** @type {{group: string, all: (readonly [string, string])[]}[]} */
      const groups = [...Map.groupBy(offers, (it) => it.group)].map(([group, members]) => ({
        group,
        all: members.map((it) => /** @type {const} */ ([`t:${templateOf(it)}`, it.name])),
      }));
      const own = (columns ?? []).map((it) => /** @type {const} */ ([`c:${it}`, it]));
      if (columns)
        groups.unshift({ group: t("A column of the rows"), all: [...own, [OTHER_COLUMN, t("Another column…")]] });
      const key = keyOf({ isColumn, text: typed.value });
      const isOffered = !isTyping && (!key || groups.some(({ all }) => all.some(([value]) => value === key)));
      const chosen = isOffered ? key : isColumn ? OTHER_COLUMN : TYPED;
      const drawn = JSON.stringify([blank, groups]);
      // Not at each change, which would close a list that is open.
      if (picker.dataset.drawn !== drawn) {
        picker.dataset.drawn = drawn;
        const listed = groups.map(({ group, all }) => h("optgroup", { label: group }, options(all, "")));
        fill(picker, options([["", blank]], ""), listed, options([[TYPED, t("A value or a template…")]], ""));
      }
      picker.value = chosen;
      typed.hidden = isOffered;
    },
  };
}

/**
 * @param {FlowInput | undefined} input
 * @param {boolean} isBatch
 */
function blankOf(input, isBatch) {
  if (input?.secret) return t("The worker's own");
  if (isBatch && !input?.name.endsWith(".url")) return t("The column of its name, or its default");
  return input?.required ? t("Choose…") : t("{value} (default)", { value: input?.default ?? "" });
}

/**
 * @param {FlowVersion[]} flows
 * @param {Link} old
 * @param {HTMLElement} remover
 */
export function linkPart(flows, old, remover) {
  const name = h("input", { required: true, value: old.name });
  const names = new Set([...flows.map((flow) => flow.name), old.flow || flows[0].name]);
  const picker = h(
    "select",
    { oninput: showFlow },
    options(
      [...names].map((it) => [it, it]),
      old.flow,
    ),
  );
  const each = sourceField(t("For each row of"), { isColumn: false, text: old.each ?? "" });
  const [fields, siteFields] = [h("div", "pair"), h("div", "pair")];
  const sites = fold(t("Site settings"), siteFields);
  const goesOn = tick(t("Go on if it fails"), t("The later links run although this one did not end ok."));
  const always = tick(t("Always run"), t("Even if an earlier link stopped the chain, as for a report."));
  [goesOn.box.checked, always.box.checked] = [old.on_error === "continue", old.always];
  const element = h(
    "fieldset",
    "link-form stack",
    h(
      "div",
      "line",
      h("div", "pair grow", field(t("Link's name"), name), field(t("Flow"), picker), each.element),
      remover,
    ),
    fields,
    sites,
    h("div", "pair", goesOn.element, always.element),
  );
  /** @type {{key: string, input?: FlowInput, control: ReturnType<typeof sourceField>}[]} */
  let controls = [];
  /** @type {FlowOutput[]} */
  let outputs = [];

  async function showFlow() {
    const [flow, isOld] = [picker.value, picker.value === old.flow];
    const inputs = new Map(flows[picker.selectedIndex]?.inputs.map((input) => [input.name, input]));
    const [given, columns] = [old.inputs, old.columns].map((it) => new Map(isOld ? Object.entries(it) : []));
    controls = [...new Set([...inputs.keys(), ...given.keys(), ...columns.keys()])].map((key) => {
      const source = { isColumn: columns.has(key), text: columns.get(key) ?? given.get(key) ?? "" };
      return { key, input: inputs.get(key), control: sourceField(inputs.get(key)?.label ?? key, source) };
    });
    const [own, ofSites] = [false, true].map((isOfSite) =>
      controls.filter(({ key }) => key.includes(".") === isOfSite).map(({ control }) => control.element),
    );
    fill(fields, own);
    fill(siteFields, ofSites);
    sites.hidden = !ofSites.length;
    sites.open = controls.some(
      ({ key, input, control }) => key.includes(".") && (control.source().text || (input?.required && !input.secret)),
    );
    outputs = [];
    // Without them the form still works, with templates that are written out.
    const found = await get(path`flows/${flow}/outputs`).catch(() => ({ outputs: [] }));
    if (flow === picker.value) outputs = found.outputs;
    element.dispatchEvent(new Event("offers", { bubbles: true }));
  }

  /** @param {boolean} isColumn */
  const given = (isColumn) =>
    Object.fromEntries(
      controls.flatMap(({ key, control }) => {
        const source = control.source();
        return source.text && source.isColumn === isColumn ? [[key, source.text]] : [];
      }),
    );

  showFlow();
  return {
    element,
    value: () => ({
      name: name.value,
      flow: picker.value,
      version: picker.value === old.flow ? old.version : null,
      inputs: given(false),
      each: each.source().text || null,
      columns: given(true),
      on_error: goesOn.box.checked ? "continue" : "stop",
      always: always.box.checked,
    }),
    /**
     * @param {Offer[]} offers Of the chain's inputs and the earlier links.
     * @returns {Offer[]} This link's own.
     */
    offer(offers) {
      const rows = each.source().text;
      const columns = rows ? (offers.find((it) => templateOf(it) === rows)?.columns ?? []) : null;
      each.offer(
        t("Run it once"),
        offers.filter((it) => it.kind !== "text"),
        null,
      );
      for (const { input, control } of controls) control.offer(blankOf(input, Boolean(rows)), offers, columns);
      /** @type {(name: string, kind: FlowOutput["kind"]) => FlowOutput} */
      const output = (name, kind) => ({ name, kind, columns: [] });
      const own = rows ? [output("rows", "rows"), output("results", "file")] : outputs;
      const ending = ["status", "error"].filter((it) => !own.some(({ name }) => name === it));
      const group = t("From the link {name}", { name: name.value });
      return [...own, ...ending.map((it) => output(it, "text"))].map((it) => ({
        ...it,
        name: `${name.value}.${it.name}`,
        group,
      }));
    },
  };
}
