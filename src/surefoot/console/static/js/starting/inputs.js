// A form made of the inputs that a flow or a chain declares.

import { h } from "../dom.js";
import { field } from "../parts/forms.js";

/** @import { Chain, FlowInput } from "../shapes.js" */

/** @param {Chain} chain */
export const inputsOfChain = (chain) =>
  Object.entries(chain.inputs).map(([name, spec]) => ({ name, ...spec, required: spec.default === null }));

/** @param {KeyboardEvent} event Shift+Enter starts a new line, and an input method keeps its own Enter. */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
}

/**
 * A field that is left empty is not sent, so its default or the worker's own value applies.
 * @param {readonly FlowInput[]} inputs
 * @param {Record<string, string>} given
 */
export function inputFields(inputs, given = {}) {
  const controls = inputs.map((input) => {
    const value = Object.hasOwn(given, input.name) ? given[input.name] : "";
    if (input.secret) return h("input", { type: "password", autocomplete: "new-password", value });
    // Not an input, which would drop the line ends of what is pasted.
    return h("textarea", { class: "growing", rows: 1, placeholder: input.default, onkeydown: submitOnEnter }, value);
  });
  const hint = (/** @type {FlowInput} */ { description, secret, required }) =>
    [description, secret ? "Secret: stored encrypted. Leave it empty if the workers have it." : required && "Required."]
      .filter(Boolean)
      .join(" · ");
  const form = {
    elements: inputs.map((input, index) => field(input.name, controls[index], hint(input))),
    values() {
      // A cell that is copied from a spreadsheet ends with one.
      const texts = controls.map(({ value }) => value.replace(/\n+$/, ""));
      return Object.fromEntries(inputs.flatMap(({ name }, index) => (texts[index] ? [[name, texts[index]]] : [])));
    },
    /** As they are shown, so that a worker's environment cannot put others in their place. */
    defaults: () => Object.fromEntries(inputs.flatMap((it) => (it.default === null ? [] : [[it.name, it.default]]))),
    /** @param {boolean} insists A batch's columns may give them instead. */
    insist(insists) {
      for (const [index, { required, secret }] of inputs.entries())
        controls[index].required = insists && required && !secret;
    },
  };
  form.insist(true);
  return form;
}
