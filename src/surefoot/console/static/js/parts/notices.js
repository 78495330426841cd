// What is said when there is nothing to show, when something is wrong, and when something is done.

import { h } from "../dom.js";
import { sentence } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "./icons.js";

/** @import { Child } from "../dom.js" */
/** @import { IconName } from "./icons.js" */

const TOAST_MS = 5000;

/**
 * A message that starts with a file's name keeps its case.
 * @param {unknown} error
 */
export function explain(error) {
  const message = error instanceof Error ? error.message : String(error);
  return /^[a-z]+ /.test(message) ? sentence(message) : message;
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {Child} advice
 * @param {Child[]} actions
 */
export const empty = (picture, title, advice, ...actions) =>
  h("div", "empty", icon(picture), h("h2", {}, title), h("p", {}, advice), h("div", "actions", actions));

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export const trouble = (error, retry) =>
  h(
    "div",
    { class: "notice failed", role: "alert" },
    icon("invalid"),
    h("p", "grow verbatim", explain(error)),
    retry && h("button", { type: "button", class: "small", onclick: retry }, t("Try again")),
  );

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {"ok" | "failed"} kind
 */
export function toast(text, kind = "ok") {
  const note = h("div", `toast ${kind}`, icon(kind), h("span", {}, text));
  toasts.append(note);
  setTimeout(() => note.remove(), kind === "ok" ? TOAST_MS : 3 * TOAST_MS);
}
