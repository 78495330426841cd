// What tells one element from the others when its name has changed. It is taken on every run, so it must be cheap.
import { rectOf } from "../core/geometry.js";
import { clipped, hasWords, tidyName } from "../core/matching.js";
import { CONTROLS, FIELDS, HEADINGS, VALUE_BUTTONS } from "../core/selectors.js";
import { closest, elementsOf, lineage, parentOf, queryAll, textNodesIn } from "../core/tree.js";
import { shownName, shownRole, titleIn } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { nameOf } from "../dom/names.js";
import { isControl, isDialog, isFileInput, isRow, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { linesWithout, textOf } from "../dom/text.js";
import { isDropDown, isPassword } from "../dom/values.js";
import { inputOf, visualOf } from "../dom/visuals.js";
import { gridOf, headersOf } from "../tables/grids.js";
import { titlesAbove } from "../tables/titles.js";

/** @import { Verb } from "./tiers.js" */

const SECTION_TITLES = `${HEADINGS}, legend`;
const NAMING_ATTRIBUTES = ["aria-label", "title", "placeholder", "alt"];
const TEST_ATTRIBUTES = ["data-testid", "data-test", "data-test-id", "data-qa", "data-cy"];
const LARGEST_BLOCK = 800;
const NEIGHBOURS_EACH_SIDE = 5;
const LONGEST_REMEMBERED = 120;

/** A digest of the letters, so that a page's data is not stored and a count makes no difference.
 * @param {string} text */
function markOf(text) {
  const letters = text.toLowerCase().replace(/\P{L}+/gu, "") || text.trim();
  let digest = 2166136261;
  for (let at = 0; at < letters.length; at++) digest = Math.imul(digest ^ letters.charCodeAt(at), 16777619);
  return (digest >>> 7).toString(36);
}

/** Far cheaper than its real name, and never a field's value. @param {Element} control */
function roughNameOf(control) {
  const own = control.matches(FIELDS)
    ? /** @type {HTMLInputElement} */ (control).labels?.[0]?.textContent
    : control.matches(VALUE_BUTTONS)
      ? control.getAttribute("value")
      : control.textContent;
  const spare = [...NAMING_ATTRIBUTES, "name"].map((name) => control.getAttribute(name));
  return [own, ...spare].find((words) => words?.trim())?.slice(0, LONGEST_REMEMBERED) ?? "";
}

/** The largest block around it that is still small. @param {Element} element */
function smallBlockAround(element) {
  let block = element;
  for (const above of lineage(parentOf(element))) {
    if (above === document.documentElement || above.getElementsByTagName("*").length > LARGEST_BLOCK) break;
    block = above;
  }
  return block;
}

/** @param {Element} block */
function textDigestsIn(block) {
  const named = queryAll(NAMING_ATTRIBUTES.map((name) => `[${name}]`).join(), block);
  const isPieced = (/** @type {Element} */ one) => one.firstElementChild && textNodesIn(one).length > 1;
  const texts = [
    ...textNodesIn(block).map((node) => node.data.trim()),
    ...named.flatMap((one) => NAMING_ATTRIBUTES.map((name) => one.getAttribute(name) ?? "")),
    ...queryAll(VALUE_BUTTONS, block).map(roughNameOf),
    ...queryAll("a, button, label", block)
      .filter(isPieced)
      .map((one) => one.textContent ?? ""),
  ];
  return texts.filter((text) => text.length <= LONGEST_REMEMBERED && /\p{L}/u.test(text)).map(markOf);
}

/** @param {Element} element @param {Element} block */
function controlsBeside(element, block) {
  const visual = visualOf(element);
  const others = queryAll(CONTROLS, block).filter((one) => !visual.contains(one) && !one.contains(element));
  const first = others.findIndex((one) => element.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
  const [before, after] = first < 0 ? [others, []] : [others.slice(0, first), others.slice(first)];
  return [before.reverse(), after].flatMap((side) =>
    side
      .slice(0, 60)
      .filter((one) => one.checkVisibility())
      .slice(0, NEIGHBOURS_EACH_SIDE),
  );
}

/** The nearest title that is over it, and not that of a card beside it. @param {Element} element */
function sectionOf(element) {
  for (const branch of lineage(element)) {
    const parent = parentOf(branch);
    const siblings = parent ? elementsOf(parent) : [];
    const at = siblings.indexOf(branch);
    for (const sibling of siblings.slice(Math.max(0, at - 30), at).reverse()) {
      const title = sibling.matches(SECTION_TITLES) ? sibling : sibling.querySelector(SECTION_TITLES);
      const isAlone = title && (title === sibling || !sibling.querySelector(`${FIELDS}, table, ul, p, dl`));
      if (isAlone && sibling.querySelectorAll(SECTION_TITLES).length < 2 && textOf(title)) return title;
    }
  }
  return null;
}

/** The dialog, or the nearest small block that has words beside its controls.
 * @param {Element} element @param {Element | null} dialog */
function blockAsking(element, dialog) {
  const isSmall = (/** @type {Element} */ block) => block.getElementsByTagName("*").length < 120;
  if (dialog && isSmall(dialog)) return dialog;
  return lineage(parentOf(element), 6)
    .filter(isSmall)
    .find((block) => hasWords(proseIn(block)));
}

/** @param {Element} block */
function proseIn(block) {
  return linesWithout(block, isControl).join(" ");
}

/** @param {Element} element @param {Verb} verb */
function kindOfMatch(element, verb) {
  if (verb === "table") return "table";
  if (isFileInput(element)) return "file";
  if (verb === "check" || TOGGLE_ROLES.has(roleOf(element))) return "toggle";
  if (verb === "select" || element.matches(FIELDS) || isDropDown(element))
    return isPassword(inputOf(element) ?? element) ? "password" : "field";
  return verb === "read" ? "value" : "press";
}

/** @param {Element} element */
export function attributesOf(element) {
  const own = (element.matches(FIELDS) ? inputOf(element) : element.closest(CONTROLS)) ?? element;
  const form = own.matches("button:not([type=button]), input[type=submit]") && own.closest("form");
  const link = own instanceof HTMLAnchorElement && /^(?!#?$|javascript:)/.test(own.getAttribute("href") ?? "") && own;
  const handler = own.getAttribute("onclick");
  const attributes = {
    id: own.getAttribute("id"),
    name: own.getAttribute("name"),
    test: TEST_ATTRIBUTES.map((name) => own.getAttribute(name)).find(Boolean),
    value: own.matches("button, [type=checkbox], [type=radio]") && own.getAttribute("value"),
    href: link && link.pathname + link.search + link.hash,
    host: link ? link.hostname : "",
    action: form && (own.getAttribute("formaction") ?? form.getAttribute("action")),
    handler: handler && markOf(handler),
  };
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value));
}

/** @param {Element} element */
export function placeOf(element) {
  const { left, top, width, height } = rectOf(visualOf(element));
  return [Math.round(left + width / 2 + scrollX), Math.round(top + height / 2 + scrollY)];
}

/** What a target could call it, with the name that shows first. @param {Element} element @param {Verb} verb */
export function namesOf(element, verb) {
  const grid = verb === "table" && gridOf(element);
  let names;
  if (grid) names = [nameOf(grid.body), ...titlesAbove(grid.head).slice(-1)];
  else if (element.matches(FIELDS)) names = [shownName(element), ...labelsOf(element)];
  else if (verb === "read") names = [nameOf(element) === textOf(element) ? "" : nameOf(element)];
  else names = [hasWords(textOf(element)) ? visibleNameOf(element) : "", shownName(element), ...labelsOf(element)];
  return tidyNames(names);
}

/** An aria-label can outlive the text that it stood for. @param {Element} element */
function visibleNameOf(element) {
  return element.matches("[aria-label], [aria-labelledby]") || !isControl(element) ? textOf(element) : "";
}

/** @param {string[]} names */
export function tidyNames(names) {
  return [...new Set(names.map(tidyName))].filter((name) => name && name.length <= LONGEST_REMEMBERED).slice(0, 5);
}

/** @param {Element} element @param {Verb} verb @param {string[]} [known] Its names, if a caption gives them. */
export function traitsOf(element, verb, known) {
  const names = known?.length ? known : namesOf(element, verb);
  const kind = kindOfMatch(element, verb);
  const block = smallBlockAround(element);
  const grid = kind === "table" && gridOf(element);
  const beside = grid ? [] : controlsBeside(element, block);
  const dialog = closest(element, isDialog);
  const section = sectionOf(element);
  const asking = kind === "press" || kind === "toggle" ? blockAsking(element, dialog) : null;
  const isRecord = (/** @type {Element} */ above) =>
    isRow(above) || (above.matches("li, article") && !above.closest("nav"));
  return {
    kind,
    role: shownRole(element),
    tag: `${element.localName} ${element.getAttribute("type") ?? ""}`.trim(),
    names,
    mark: markOf(names[0] ?? ""),
    attributes: attributesOf(element),
    classes: [...element.classList].slice(0, 12),
    place: placeOf(element),
    neighbours: (grid ? headersOf(grid) : beside.map(roughNameOf)).filter(Boolean).map(markOf),
    neighbour_ids: beside.map((one) => one.getAttribute("id") ?? "").filter((id) => /^\D+$/.test(id)),
    census: textDigestsIn(block).join(" "),
    address: location.href,
    title: clipped(document.title, LONGEST_REMEMBERED),
    dialog: dialog && clipped(nameOf(dialog) || titleIn(dialog), LONGEST_REMEMBERED),
    section: section ? clipped(textOf(section), LONGEST_REMEMBERED) : "",
    section_mark: markOf(section?.textContent ?? ""),
    headings: queryAll(SECTION_TITLES)
      .slice(0, 60)
      .filter((title) => title.checkVisibility())
      .map((title) => markOf(title.textContent ?? "")),
    question: asking ? clipped(proseIn(asking), 300) : "",
    chosen: (asking ? queryAll("select", asking) : []).flatMap((select) =>
      [.../** @type {HTMLSelectElement} */ (select).selectedOptions].slice(0, 3).map((option) => option.text),
    ),
    in_record: closest(parentOf(element), isRecord) !== null,
  };
}
