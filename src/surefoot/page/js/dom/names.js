// The accessible name, as Chromium computes it.

import { memo } from "../core/cache.js";
import { collapse } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { displayOf, stringsIn, styleOf } from "../core/style.js";
import { childrenOf, closest, isCode, precedes, referenced } from "../core/tree.js";
import { CELL_ROLES, PRESS_ROLES, roleOf, TOGGLE_ROLES } from "./roles.js";
import { isRendered } from "./visibility.js";

/** @typedef {{visited: Set<Element>, labelling: boolean, withHidden: boolean, origin: Element}} NameWalk */

const fieldsById = memo((/** @type {Node} */ root) =>
  Map.groupBy(/** @type {Document} */ (root).querySelectorAll(":is(input, select, textarea)[id]"), (field) => field.id),
);

/** Pasted forms repeat an id, and the browser then gives every label to the first field.
 * @param {HTMLLabelElement} label */
function controlOf(label) {
  const sameId = (label.htmlFor && fieldsById(label.getRootNode()).get(label.htmlFor)) || [];
  if (sameId.length < 2) return label.control;
  const group = closest(label, (above) => sameId.some((field) => above.contains(field)));
  const near = sameId.filter((field) => group?.contains(field));
  const leads = near[0].matches("[type=checkbox], [type=radio]");
  return (
    (leads ? near.findLast((field) => precedes(field, label)) : near.find((field) => precedes(label, field))) ?? near[0]
  );
}

/** All of a tree's labels by control; `element.labels` would search the document once for each.
 * @type {(root: Node) => Map<Element, HTMLLabelElement[]>} */
const labelsByControl = memo((root) => {
  const labels = new Map();
  for (const label of /** @type {Document} */ (root).querySelectorAll("label")) {
    const control = controlOf(label);
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});

/** @param {Element} element */
export function labelElementsOf(element) {
  return labelsByControl(element.getRootNode()).get(element) ?? [];
}

/** @param {Element} element */
function isUnannounced(element) {
  return element.getAttribute("aria-hidden") === "true" || !isRendered(element);
}

/** @param {Element} element @param {"::before" | "::after"} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  const spoken = /(?:"|\)) \/ (.*)$/.exec(content)?.[1] ?? content;
  const text = stringsIn(spoken);
  return style.display === "inline" ? text : ` ${text} `;
}

/** @param {string} text @param {Element} parent */
function transformed(text, parent) {
  const how = styleOf(parent).textTransform;
  if (how === "capitalize") return text.replace(/(?<![\p{L}\d'’])\p{Ll}/gu, (first) => first.toUpperCase());
  return how === "uppercase" ? text.toUpperCase() : how === "lowercase" ? text.toLowerCase() : text;
}

/** @param {Element} element @param {NameWalk} walk */
function nameFromContent(element, walk) {
  const shown = walk.withHidden || styleOf(element).visibility === "visible";
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += shown ? transformed(child.data, element) : "";
    else if (child instanceof Element && !isCode(child) && (walk.withHidden || !isUnannounced(child))) {
      // A tree item or menu item is not named after its submenu.
      if (!walk.labelling && /^(group|menu|tree|listbox)$/.test(roleOf(child))) continue;
      const inner = computeName(child, walk, true);
      const flows = /^(inline|contents)$/.test(displayOf(child)) && !child.matches("br, img, svg, [aria-label]");
      text += flows ? inner : ` ${inner} `;
    }
  }
  return text + generatedText(element, "::after");
}

/** The value of a control that stands inside another one's label. @param {Element} element */
function embeddedValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((one) => one.label).join(" ");
  if (!/^(textbox|searchbox|spinbutton|slider|combobox)$/.test(roleOf(element))) return undefined;
  if (element instanceof HTMLInputElement) return element.type === "password" ? "" : element.value;
  if (element instanceof HTMLTextAreaElement) return element.value;
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? element.textContent ?? "";
}

/** @param {Element} element @param {NameWalk} walk */
function nativeName(element, walk) {
  const labels = labelElementsOf(element).filter((label) => !walk.visited.has(label) && isRendered(label));
  const labelled = labels.map((label) => computeName(label, walk, true)).join(" ");
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return element.title || (element.multiple ? "Choose Files" : "Choose File");
    if (element.type === "image") return element.alt || element.value || element.title || "Submit";
    if (/^(submit|reset|button)$/.test(element.type)) {
      return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[element.type] ?? "";
    }
  }
  if (element.matches("img, area")) return element.getAttribute("alt") ?? "";
  if (element.localName === "svg") return element.querySelector(":scope > title")?.textContent ?? "";
  if (!element.matches("fieldset, table, figure")) return "";
  const caption = element.querySelector(":scope > :is(legend, caption, figcaption)");
  return caption ? computeName(caption, walk, true) : "";
}

/** @param {Element} element @param {NameWalk} walk @param {boolean} nested @returns {string} */
function computeName(element, walk, nested) {
  if (nested && walk.visited.has(element)) return "";
  if (!walk.labelling && element.hasAttribute("aria-labelledby")) {
    const parts = referenced(element, "aria-labelledby").map((label) => {
      const visited = new Set(label === element ? [] : [element]);
      return computeName(label, { visited, labelling: true, withHidden: isUnannounced(label), origin: element }, true);
    });
    if (parts.join("").trim()) return parts.join(" ");
  }
  walk.visited.add(element);
  const value = nested && element !== walk.origin ? embeddedValue(element) : undefined;
  if (value) return value;
  const given = element.getAttribute("aria-label")?.trim() || nativeName(element, walk);
  if (given.trim()) return given;
  const role = roleOf(element);
  const fromContent =
    PRESS_ROLES.has(role) || TOGGLE_ROLES.has(role) || CELL_ROLES.has(role) || role === "heading" || role === "tooltip";
  const content = (nested || fromContent) && !element.matches("select, textarea") ? nameFromContent(element, walk) : "";
  if (content.trim() || (nested && !role && !walk.labelling)) return content;
  const hint = ["title", "placeholder", "aria-placeholder"].map((name) => element.getAttribute(name)).find(Boolean);
  return hint && (element.matches(FIELDS) ? hint !== element.textContent : true) ? hint : content;
}

export const nameOf = memo((/** @type {Element} */ element) => {
  const walk = { visited: new Set(), labelling: false, withHidden: !isRendered(element), origin: element };
  return collapse(computeName(element, walk, false));
});
