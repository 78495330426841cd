// The form of a chain.

import { get, orNull, path, send } from "../api.js";
import { fill, h } from "../dom.js";
import { formDialog } from "../parts/dialogs.js";
import { action, field, options, tick } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { publishDialog } from "./publishing.js";

/** @import { Chain, FlowVersion, Link } from "../shapes.js" */

/**
 * Parts of a form that can be added and removed.
 * @template T, V
 * @param {string} thing
 * @param {T[]} first
 * @param {() => T} blank
 * @param {(start: T, remover: HTMLElement) => {element: HTMLElement, value: () => V}} make
 */
function repeated(thing, first, blank, make) {
  const [list, parts] = [h("div", "stack"), new Set()];
  /** @param {T} start */
  function add(start) {
    const remover = action(icon("close"), { class: "quiet", "aria-label": `Remove this ${thing}` }, () => {
      parts.delete(part);
      part.element.remove();
      adder.focus();
    });
    const part = make(start, remover);
    parts.add(part);
    list.append(part.element);
    return part.element;
  }
  const adder = action([icon("plus"), `Add ${thing === "input" ? "an" : "a"} ${thing}`], "small", () =>
    add(blank()).querySelector("input")?.focus(),
  );
  first.forEach(add);
  return {
    elements: [list, h("div", {}, adder)],
    values: () => /** @type {V[]} */ ([...parts].map((part) => part.value())),
  };
}

/**
 * @param {[string, Chain["inputs"][string]]} entry
 * @param {HTMLElement} remover
 */
function inputPart([oldName, spec], remover) {
  const name = h("input", {
    class: "grow",
    required: true,
    "aria-label": "Input's name",
    placeholder: "Name",
    value: oldName,
  });
  const usual = h("input", {
    class: "grow",
    "aria-label": "Default",
    placeholder: "Default; required without one",
    value: spec.default,
  });
  const secret = h("input", { type: "checkbox", checked: spec.secret });
  return {
    element: h("div", "line", name, usual, h("label", "tick", secret, "Secret"), remover),
    value: () => [
      name.value.trim(),
      { ...spec, default: usual.value || (spec.default === "" ? "" : null), secret: secret.checked },
    ],
  };
}

/**
 * @param {FlowVersion[]} flows
 * @param {Link} old
 * @param {HTMLElement} remover
 */
function linkPart(flows, old, remover) {
  const name = h("input", { required: true, value: old.name });
  const picker = h(
    "select",
    { onchange: () => showFlow() },
    options(
      flows.map((flow) => [flow.name, flow.name]),
      old.flow,
    ),
  );
  const each = h("input", { class: "mono", value: old.each, placeholder: "Once, unless this gives rows or a file" });
  const fields = h("div", "pair");
  const goesOn = tick("Go on if it fails", "The later links run although this one did not end ok.");
  const always = tick("Always run", "Even if an earlier link stopped the chain, as for a report.");
  [goesOn.box.checked, always.box.checked] = [old.on_error === "continue", old.always];
  /** @type {(readonly [string, HTMLInputElement])[]} */
  let controls = [];
  function showFlow() {
    const { inputs } = flows[picker.selectedIndex];
    const given = new Map(picker.value === old.flow ? Object.entries(old.inputs) : []);
    const defaults = new Map(inputs.map((input) => [input.name, input.secret ? "The worker's own" : input.default]));
    controls = [...new Set([...defaults.keys(), ...given.keys()])].map((key) => [
      key,
      h("input", { class: "mono", value: given.get(key), placeholder: defaults.get(key) }),
    ]);
    fill(
      fields,
      controls.map(([key, control]) => field(key, control)),
      field("For each row of", each),
    );
  }
  showFlow();
  return {
    element: h(
      "fieldset",
      "link-form stack",
      h("div", "line", h("div", "pair grow", field("Link's name", name), field("Flow", picker)), remover),
      fields,
      h("div", "pair", goesOn.element, always.element),
    ),
    value: () => ({
      name: name.value,
      flow: picker.value,
      version: picker.value === old.flow ? old.version : null,
      inputs: Object.fromEntries(controls.flatMap(([key, { value }]) => (value ? [[key, value]] : []))),
      each: each.value || null,
      on_error: goesOn.box.checked ? "continue" : "stop",
      always: always.box.checked,
    }),
  };
}

/**
 * @param {Chain | null} old
 * @param {() => unknown} saved
 */
export async function chainDialog(old, saved) {
  /** @type {{flows: FlowVersion[]}} */
  const { flows } = await get("flows");
  if (!flows.length) return publishDialog();
  /** @returns {Link} */
  const blankLink = (name = "") => ({
    name,
    flow: "",
    version: null,
    inputs: {},
    each: null,
    on_error: "stop",
    always: false,
  });
  const name = h("input", {
    required: true,
    maxlength: 200,
    autocomplete: "off",
    value: old?.name,
    readonly: Boolean(old),
  });
  const description = h("input", { autocomplete: "off", value: old?.description });
  const inputs = repeated(
    "input",
    Object.entries(old?.inputs ?? {}),
    () => /** @type {[string, Chain["inputs"][string]]} */ (["", { default: null, secret: false, description: null }]),
    inputPart,
  );
  const links = repeated("link", old?.links ?? [blankLink("first"), blankLink("second")], blankLink, (link, remover) =>
    linkPart(flows, link, remover),
  );

  async function save() {
    const address = path`chains/${name.value.trim()}`;
    if (!old && (await orNull(get(address)))) throw new Error("another chain has that name");
    await send("PUT", address, {
      description: description.value || null,
      inputs: Object.fromEntries(inputs.values()),
      links: links.values(),
    });
    saved();
  }

  const hint = [
    "They run in order. A field can use an earlier link's output, as in ",
    h("code", {}, "{{ first.total }}"),
    ", its ",
    h("code", {}, "status"),
    " or ",
    h("code", {}, "error"),
    ", or an input of the chain.",
  ];
  formDialog(
    { title: old ? "Edit the chain" : "Add a chain", verb: "Save", look: "wide" },
    [
      h("div", "pair", field("Name", name), field("Description", description)),
      h("div", "stack close", h("h3", {}, "Inputs of the chain"), inputs.elements),
      h("div", "stack close", h("h3", {}, "Links"), h("p", "faint small", hint), links.elements),
    ],
    save,
  );
}
