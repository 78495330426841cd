// Fields, and buttons that wait for the server.

import { h } from "../dom.js";
import { explain, toast } from "./notices.js";

/** @import { Attributes, Child } from "../dom.js" */

let made = 0;
export const freshId = () => `part-${++made}`;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  control.id = freshId();
  const note = hint ? h("p", { id: freshId(), class: "faint small" }, hint) : null;
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", "field", h("label", { for: control.id }, label), control, note);
}

/**
 * @param {string} label
 * @param {string} hint
 */
export function tick(label, hint) {
  const box = h("input", { type: "checkbox" });
  return { box, element: h("label", "tick", box, h("span", {}, label, h("div", "faint small", hint))) };
}

/**
 * @param {readonly (readonly [string, string])[]} options Values with their words.
 * @param {string} chosen
 */
export const options = (options, chosen) =>
  options.map(([value, words]) => h("option", { value, selected: value === chosen }, words));

/**
 * A row of radio buttons.
 * @param {string} label
 * @param {readonly (readonly [string, string])[]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function choices(label, options, chosen, choose) {
  const name = freshId();
  return h(
    "div",
    { class: "choices", role: "radiogroup", "aria-label": label },
    options.map(([value, words]) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
        words,
      ),
    ),
  );
}

/**
 * Does the work unless the button is at it already. It is not `disabled` meanwhile, which would drop the focus.
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} work
 * @param {(error: unknown) => void} complain
 */
export async function busy(button, work, complain) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    complain(error);
  } finally {
    button.ariaDisabled = null;
  }
}

/**
 * @param {Child} label
 * @param {string | Attributes} look
 * @param {() => unknown} work A failure is shown as a toast.
 */
export function action(label, look, work) {
  const button = h(
    "button",
    typeof look === "string" ? { type: "button", class: look } : { type: "button", ...look },
    label,
  );
  const complain = (/** @type {unknown} */ error) => toast(explain(error), "failed");
  button.addEventListener("click", () => busy(button, async () => work(), complain));
  return button;
}
