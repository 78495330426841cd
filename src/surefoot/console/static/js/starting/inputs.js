// A form made of the inputs that a flow or a chain declares.

import { may } from "../caller.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { field, options } from "../parts/forms.js";
import { fold } from "../parts/layout.js";
import { uploadControl } from "./uploads.js";

/** @import { Chain, FlowInput } from "../shapes.js" */

/** @param {Chain} chain */
export const inputsOfChain = (chain) => chain.form;

/** @param {KeyboardEvent} event Shift+Enter starts a new line, and an input method keeps its own Enter. */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
}

/**
 * @param {FlowInput} input
 * @param {string} value One that is no longer a choice is still shown, so that the default does not take its place.
 */
function choiceControl({ choices, default: usual }, value) {
  const labels = new Map(choices);
  const blank = usual ? t("{value} (default)", { value: labels.get(usual) ?? usual }) : t("Choose…");
  if (value && !labels.has(value)) labels.set(value, value);
  return h("select", {}, options([["", blank], ...labels], value));
}

/**
 * @param {FlowInput} input
 * @param {string} value
 */
function typedControl(input, value) {
  const { type, min, max, default: placeholder } = input;
  if (input.secret) return h("input", { type: "password", autocomplete: "new-password", value });
  if (type === "choice") return choiceControl(input, value);
  if (type === "date")
    return h("input", { type: /^(\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : "text", min, max, value });
  // Not type=number, which makes 15 of a pasted 1,5, and lets the wheel change an amount.
  if (type === "number") return h("input", { inputmode: min && Number(min) >= 0 && "decimal", placeholder, value });
  const readonly = input.name.endsWith(".url") && !may("admin");
  // Not an input, which would drop the line ends of what is pasted.
  return h("textarea", { class: "growing", rows: 1, placeholder, readonly, onkeydown: submitOnEnter }, value);
}

/** @param {FlowInput} input */
function hintOf({ description, secret, required, type, min, max, accept, default: usual }) {
  const range = min && max ? t("From {min} to {max}", { min, max }) : null;
  const hints = [
    description,
    range ?? (min ? t("From {min}", { min }) : max && t("Up to {max}", { max })),
    accept.join(" "),
    usual && ["date", "file"].includes(type) && t("If left empty: {value}", { value: usual }),
    secret ? t("Secret: stored encrypted. Leave it empty if the workers have it.") : required && t("Required"),
  ];
  return hints.filter(Boolean).join(" · ");
}

/**
 * @param {FlowInput} input
 * @param {string} value
 */
function inputField(input, value) {
  const label = input.label ?? input.name;
  if (input.type === "file") {
    const { control, status, ...rest } = uploadControl(input, value);
    const element = field(label, control, hintOf(input));
    control.after(status);
    return { element, ...rest };
  }
  const control = typedControl(input, value);
  return {
    element: field(label, control, hintOf(input)),
    // A cell that is copied from a spreadsheet ends with a line break.
    value: () => control.value.replace(/\n+$/, ""),
    require: (/** @type {boolean} */ isRequired) => control.toggleAttribute("required", isRequired),
  };
}

/**
 * A field that is left empty is not sent, so its default or the worker's own value applies.
 * @param {readonly FlowInput[]} inputs
 * @param {Record<string, string>} given
 */
export function inputFields(inputs, given = {}) {
  const fields = inputs.map((input) => {
    const isRequired = input.required && !input.secret;
    const value = Object.hasOwn(given, input.name) ? given[input.name] : "";
    const isFolded = input.name.includes(".") && !isRequired;
    const isUnusual = value !== "" && !input.secret && value !== input.default;
    return { name: input.name, isRequired, isFolded, isUnusual, ...inputField(input, value) };
  });
  const folded = fields.filter((it) => it.isFolded);
  const sites = fold(
    t("Site settings"),
    h(
      "div",
      "stack",
      folded.map((it) => it.element),
    ),
  );
  sites.open = folded.some((it) => it.isUnusual);
  sites.addEventListener("invalid", () => sites.toggleAttribute("open", true), true);
  const form = {
    elements: [...fields.filter((it) => !it.isFolded).map((it) => it.element), ...(folded.length ? [sites] : [])],
    /** @returns {Record<string, string>} */
    values: () => Object.fromEntries(fields.flatMap(({ name, value }) => (value() ? [[name, value()]] : []))),
    /** As they are shown, so that a worker's environment cannot put others in their place. */
    defaults: () => Object.fromEntries(inputs.flatMap((it) => (it.default === null ? [] : [[it.name, it.default]]))),
    /** @param {boolean} insists A batch's columns may give them instead. */
    insist(insists) {
      for (const each of fields) each.require(insists && each.isRequired);
    },
  };
  form.insist(true);
  return form;
}
