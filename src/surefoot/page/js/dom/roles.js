// ARIA roles, and the elements that act as controls without having one.
import { hearsClicks } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { cursorOf, isOutOfFlow, styleOf } from "../core/style.js";
import { closest, parentOf } from "../core/tree.js";

const roleSet = (/** @type {string} */ names) => new Set(names.split(" "));
export const TOGGLE_ROLES = roleSet("checkbox radio switch menuitemcheckbox menuitemradio");
const FIELD_ROLES = roleSet("textbox searchbox spinbutton combobox listbox slider");
export const PRESS_ROLES = roleSet("button link tab menuitem option treeitem");
export const TABLE_ROLES = roleSet("table grid treegrid");
export const CELL_ROLES = roleSet("cell gridcell columnheader rowheader");
export const DIALOG_ROLES = roleSet("dialog alertdialog");
export const REGION_ROLES = roleSet(
  "dialog alertdialog banner navigation main complementary contentinfo search form region article group radiogroup " +
    "toolbar tablist tabpanel menu menubar tree alert status log tooltip",
);
const OTHER_ROLES = roleSet(
  "application blockquote caption code definition document feed figure heading image list listitem marquee math " +
    "meter note paragraph progressbar row rowgroup scrollbar separator term time timer generic",
);
const KNOWN_ROLES = [TOGGLE_ROLES, FIELD_ROLES, PRESS_ROLES, TABLE_ROLES, CELL_ROLES, REGION_ROLES, OTHER_ROLES];

/** @type {Record<string, string | undefined>} */
const ROLE_BY_TAG = Object.assign(Object.create(null), {
  ...{ article: "article", aside: "complementary", blockquote: "blockquote", button: "button", caption: "caption" },
  ...{ code: "code", dd: "definition", details: "group", dialog: "dialog", dt: "term", fieldset: "group" },
  ...{ figure: "figure", form: "form", frame: "frame", hr: "separator", iframe: "frame", li: "listitem" },
  ...{ main: "main", menu: "list", meter: "meter", nav: "navigation", ol: "list", option: "option", ul: "list" },
  ...{ output: "status", p: "paragraph", progress: "progressbar", search: "search", summary: "button" },
  ...{ table: "table", tbody: "rowgroup", td: "cell", textarea: "textbox", tfoot: "rowgroup", thead: "rowgroup" },
  ...{ time: "time", tr: "row", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading" },
  h6: "heading",
});
/** @type {Record<string, string | undefined>} */
const ROLE_BY_TYPE = {
  ...{ button: "button", submit: "button", reset: "button", image: "button", file: "button", hidden: "" },
  ...{ checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox" },
};

/** @param {Element} element */
function implicitRole(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) return element.list ? "combobox" : (ROLE_BY_TYPE[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(element)) return "textbox";
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (tag === "img") return element.getAttribute("alt") === "" ? "" : "image";
  if (tag === "section") return element.matches("[aria-label], [aria-labelledby]") ? "region" : "";
  if (tag === "th") {
    const besideData = element.parentElement?.querySelector(":scope > td") && !element.closest("thead");
    return /^row/.test(element.getAttribute("scope") ?? (besideData ? "row" : "")) ? "rowheader" : "columnheader";
  }
  if (tag === "header" || tag === "footer") {
    if (element.closest("article, aside, main, nav, section, dialog, [role=dialog]")) return "";
    return tag === "header" ? "banner" : "contentinfo";
  }
  return ROLE_BY_TAG[tag] ?? "";
}

export const roleOf = memo((/** @type {Element} */ element) => {
  for (const given of element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    const role = given === "img" ? "image" : given;
    if (role === "document" && isEditingHost(element)) break;
    if (KNOWN_ROLES.some((roles) => roles.has(role))) return role === "generic" ? "" : role;
    if ((role === "none" || role === "presentation") && !element.matches(`${CONTROLS}, iframe`)) return "";
  }
  return implicitRole(element);
});

/** @param {Element} element */
export function hasEditContext(element) {
  return !!Reflect.get(element, "editContext");
}

/** @param {Element} element */
export function isEditingHost(element) {
  if (hasEditContext(element)) return true;
  if (!element.hasAttribute("contenteditable") && element.localName !== "body") return false;
  if (!(element instanceof HTMLElement && element.isContentEditable)) return false;
  return element === document.body || !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
export function isControl(element) {
  const role = roleOf(element);
  return PRESS_ROLES.has(role) || TOGGLE_ROLES.has(role) || FIELD_ROLES.has(role);
}

/** Where the hand cursor starts. @param {Element} element */
export function startsPointer(element) {
  if (cursorOf(element) !== "pointer") return false;
  const parent = parentOf(element);
  return !parent || cursorOf(parent) !== "pointer";
}

/** Whether an element with no control's role shows signs of taking clicks. @param {Element} element */
export function isClickable(element) {
  if (!(hasClickHandler(element) || startsPointer(element))) return false;
  if (element === document.body || element === document.documentElement) return false;
  return !(element instanceof HTMLLabelElement && element.control);
}

/** @param {Node | null} node */
export function controlAround(node) {
  return closest(node, (element) => isControl(element) && roleOf(element) !== "listbox");
}

/** A list of elements to click that floats over the page, whatever its markup calls it. @param {Element} element */
export function isFloatingMenu(element) {
  if (!isOutOfFlow(element) || !/^(list)?$/.test(roleOf(element))) return false;
  const isBare = (/** @type {Element} */ box) =>
    styleOf(box).boxShadow === "none" && styleOf(box).borderTopWidth === "0px";
  if (isBare(element) && isBare(element.firstElementChild ?? element)) return false;
  const items = [...element.querySelectorAll(":scope > li, :scope > ul > li")].filter((item) =>
    item.textContent?.trim(),
  );
  const { top, height } = element.getBoundingClientRect();
  const isSidebar = top < 100 && height > innerHeight * 0.8;
  return (
    items.length > 1 &&
    !isSidebar &&
    !element.querySelector(`${FIELDS}, [role=menu]`) &&
    (items[0].querySelector(CONTROLS) !== null || styleOf(items[0]).cursor === "pointer")
  );
}

/** From 1 to 6, or 0 for anything that is not a heading. @param {Element} element */
export function headingLevel(element) {
  if (roleOf(element) !== "heading") return 0;
  return Number(element.getAttribute("aria-level")) || Number(element.localName[1]) || 2;
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export function isTextInput(element) {
  if (element instanceof HTMLTextAreaElement) return true;
  if (!(element instanceof HTMLInputElement)) return false;
  return !/^(checkbox|radio|file|submit|button|reset|image|hidden)$/.test(element.type);
}

/** @param {Element} element @returns {element is HTMLInputElement} */
export function isNativeToggle(element) {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/** @param {Element} element @returns {element is HTMLInputElement} */
export function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** @param {Element} element */
export function isRow(element) {
  return roleOf(element) === "row";
}

/** @param {Element} element */
export function isDialog(element) {
  return DIALOG_ROLES.has(roleOf(element));
}

/** @param {Node} node */
export function cellAround(node) {
  return closest(node, (above) => CELL_ROLES.has(roleOf(above)));
}

/** @param {Element} element */
export function hasClickHandler(element) {
  return hearsClicks.has(element) || element.hasAttribute("onclick");
}
