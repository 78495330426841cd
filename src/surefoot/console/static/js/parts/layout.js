// The pieces that pages are laid out with.

import { h } from "../dom.js";
import { moment, relative } from "../format.js";
import { STATUSES } from "../words.js";
import { icon } from "./icons.js";

/** @import { Child } from "../dom.js" */
/** @import { RunStatus } from "../shapes.js" */

/**
 * @param {{title: string, beside?: Child, below?: Child, back?: [string, string]}} words
 * @param {Child[]} actions
 */
export const head = ({ title, beside, below, back }, ...actions) =>
  h(
    "header",
    "head",
    h(
      "div",
      {},
      back && h("a", { class: "crumb", href: back[1] }, `← ${back[0]}`),
      h("div", "line", h("h1", {}, title), beside),
      below && h("p", "faint", below),
    ),
    h("div", "actions", actions),
  );

/**
 * @param {string} title
 * @param {Child} content
 * @param {Child[]} beside
 */
export const card = (title, content, ...beside) =>
  h("section", { class: "card", "aria-label": title }, h("header", {}, h("h2", "grow cut", title), beside), content);

/**
 * @param {string} label
 * @param {readonly string[]} columns One that starts with # is of numbers, and one with _ has no visible heading.
 * @param {HTMLTableSectionElement} body A click on a row follows its link of the class `whole`.
 */
export function table(label, columns, body) {
  /** @param {MouseEvent} event */
  function onclick({ target }) {
    if (!(target instanceof Element) || target.closest("a, button") || getSelection()?.toString()) return;
    /** @type {HTMLElement | null | undefined} */ (target.closest("tr")?.querySelector(".whole"))?.click();
  }
  const headings = columns.map((column) =>
    h(
      "th",
      { scope: "col", class: column[0] === "#" && "number" },
      h("span", column[0] === "_" ? "unseen" : "", column.replace(/^[#_]/, "")),
    ),
  );
  // On a phone, each cell has its heading before it.
  const labels = Object.fromEntries(
    columns.map((column, index) => [`--label-${index + 1}`, JSON.stringify(column.replace(/^(#|_.*)/, ""))]),
  );
  return h(
    "div",
    "scroll",
    h("table", { "aria-label": label, onclick, ...labels }, h("thead", {}, h("tr", {}, headings)), body),
  );
}

/**
 * Names with values; those without a value are left out.
 * @param {string} look
 * @param {readonly (readonly [string, Child])[]} entries
 */
export const terms = (look, entries) =>
  h(
    "dl",
    look,
    entries.map(([name, value]) => (value || value === 0) && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/**
 * @param {Child} summary
 * @param {Child} content
 */
export const fold = (summary, content) => h("details", "fold", h("summary", {}, icon("fold"), summary), content);

/**
 * @param {RunStatus} status
 * @param {string} words
 */
export const badge = (status, words = STATUSES[status]) => h("span", `badge ${status}`, icon(status), words);

/**
 * @param {number} share
 * @param {string} look
 */
export const meter = (share, look = "") => h("span", { class: `meter ${look}`, "--share": share });

/** @param {string} iso */
export const when = (iso) => h("time", { datetime: iso, title: moment(iso) }, relative(iso));

export function retellTimes() {
  for (const time of document.querySelectorAll("time")) {
    const words = relative(time.dateTime);
    if (time.textContent !== words) time.textContent = words;
  }
}
