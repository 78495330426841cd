// Modal dialogs. The browser's own element keeps the focus inside, closes on Escape, and gives the focus back.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { busy, freshId } from "./forms.js";
import { icon } from "./icons.js";
import { trouble } from "./notices.js";

/** @import { Child } from "../dom.js" */

/**
 * @param {string} title
 * @param {string} look
 * @param {Child} content
 */
export function openDialog(title, look, content) {
  const heading = h("h2", { id: freshId(), class: "grow cut" }, title);
  const close = h(
    "button",
    { type: "button", class: "quiet", "aria-label": t("Close"), onclick: () => dialog.close() },
    icon("close"),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: look, "aria-labelledby": heading.id, onclose: () => dialog.remove() },
    h("header", {}, heading, close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * It stays open, with all that was typed, until `submit` succeeds.
 * @param {{title: string, verb: string, look?: string}} words
 * @param {Child} fields
 * @param {() => Promise<unknown>} submit
 */
export function formDialog({ title, verb, look = "" }, fields, submit) {
  const alerts = h("div", "alerts");
  const button = h("button", { type: "submit", class: "primary" }, verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, t("Not now"));
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    fill(alerts);
    busy(
      button,
      () => submit().then(() => dialog.close()),
      (error) => fill(alerts, trouble(error)),
    );
  }
  const form = h(
    "form",
    { onsubmit },
    h("div", "stack", fields),
    h("footer", "stack close", alerts, h("div", "actions", cancel, button)),
  );
  const dialog = openDialog(title, look, form);
  const first = form.querySelector("input:not([type=radio], [readonly]), select, textarea");
  (first instanceof HTMLElement ? first : cancel).focus();
  return dialog;
}

/**
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} work
 */
export const confirmThen = (title, consequence, verb, work) =>
  formDialog({ title, verb }, h("p", "verbatim", consequence), work);
