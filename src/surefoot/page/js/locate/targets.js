// For a flow that is written from what happened: what to call an element, and what the page says.
import { hasWords, withoutCount } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { closest, elementsOf, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { shownName, shownRole } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { nameOf } from "../dom/names.js";
import { controlAround, isClickable, isControl, isFloatingMenu, isRow } from "../dom/roles.js";
import { linesOf, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { gridOf, headersOf } from "../tables/grids.js";
import { titlesAbove } from "../tables/titles.js";
import { framesIn } from "./find.js";
import { recordKeysOf } from "./record-keys.js";
import { placesOf } from "./suggest.js";

/** @import { Target } from "./tiers.js" */

const isShortText = (/** @type {string} */ words) => hasWords(words) && words.length <= 80;

/** The words before it, which may be its caption. @param {Element} element */
function wordsAhead(element) {
  const ahead = lineage(element, 3).map((above) => above.previousElementSibling);
  return ahead.flatMap((one) => (one ? linesOf(one).slice(-1) : [])).map((words) => words.replace(/\s*[:：]$/, ""));
}

/** What is read must not be found by its own text, which is other text next time. @param {Element} element */
function namesForReading(element) {
  const text = textOf(element);
  const captions = element.matches(FIELDS) ? labelsOf(element) : [nameOf(element), ...wordsAhead(element)];
  const lead = /^[^\d:：#]{2,40}(?=[:：#]|\s\S*\d)/.exec(text)?.[0].trim();
  return [
    ...captions.filter((name) => isShortText(name) && name !== text).map((name) => ({ name })),
    ...(lead ? [{ contains: lead }] : []),
  ];
}

/** @param {Element} element @param {string} verb @returns {Target[]} */
function namesToTry(element, verb) {
  const grid = verb === "table" && gridOf(element);
  if (grid) {
    const titles = [nameOf(element), ...titlesAbove(grid.head).slice(-1)].filter((name) => !/\d/.test(name));
    const columns = headersOf(grid).filter(isShortText);
    const byColumns = columns.length ? [{ columns: columns.slice(0, 2) }, { columns }] : [];
    return [...titles.filter(isShortText).map((name) => ({ name })), ...byColumns];
  }
  if (verb === "read") return namesForReading(element);
  const names = [shownName(element), ...labelsOf(element), ...linesOf(element).filter(hasWords).slice(0, 1)].filter(
    isShortText,
  );
  const uncounted = names.map((name) => name.slice(0, /[)\]）】]$/.test(name) ? withoutCount(name).length : undefined));
  const start = /^.{20,60}(?=\s)|^.{20,40}/.exec(shownName(element))?.[0];
  if (!names.length && start) return [{ contains: start }];
  return [...new Set([...uncounted, ...names])].slice(0, 3).map((name) => ({ name }));
}

/** @param {Element} element */
function selectorsOf(element) {
  const named = ["id", "name"].flatMap((key) => {
    const value = element.getAttribute(key);
    return value ? [key === "id" ? `#${CSS.escape(value)}` : `[name=${JSON.stringify(value)}]`] : [];
  });
  const classes = [...element.classList].slice(0, 3).map((name) => `${element.localName}.${CSS.escape(name)}`);
  const drawn = element.matches("svg, canvas") ? [element.localName] : [];
  return [...named, ...classes, ...drawn].filter((css) => !/\d{2}/.test(css));
}

/** Targets that may mean it, the plainest first; Python tries them on the whole page.
 * `cells` are the texts of its row, by one of which a person would pick that row.
 * @param {Element} element @param {string} verb */
export function wordingsOf(element, verb) {
  const role = shownRole(element) || (isClickable(element) ? "clickable" : "");
  const [names, own] = [namesToTry(element, verb), textOf(element)];
  const row = closest(parentOf(element), isRow);
  const isOther = (/** @type {string} */ words) => isShortText(words) && words !== own && words !== shownName(element);
  const keys = recordKeysOf(element).record_keys.map(([, key]) => key);
  const cells = [...new Set([...keys, ...(row ? elementsOf(row).map(textOf) : [])])].filter(isOther).slice(0, 8);
  const around = lineage(parentOf(element)).filter(isContainer).map(shownRole);
  /** @type {Target[]} */
  const places = [
    ...around.filter((one) => /dialog|menu$|tooltip/.test(one)).map((one) => ({ role: one })),
    ...(closest(element, isFloatingMenu) ? [{ role: "menu" }] : []),
    ...[...new Set([...cells, ...placesOf(visualOf(element))])]
      .filter(isOther)
      .slice(0, 8)
      .map((name) => ({ name })),
    ...around
      .filter(Boolean)
      .slice(0, 3)
      .map((one) => ({ role: one })),
  ];
  const withRole = role && isControl(element) ? names.slice(0, 1).map((name) => ({ ...name, role })) : [];
  const byRole = role ? [{ role }] : [];
  const placed = (/** @type {Target[]} */ targets) =>
    targets.flatMap((target) => places.map((within) => ({ ...target, within })));
  const near = [...wordsAhead(element), ...cells].filter(isOther).slice(0, 3);
  const selectors = selectorsOf(element).map((css) => ({ css }));
  // A record's button may be the only one today, and another record's tomorrow.
  const [key] = keys.filter(isOther);
  const saysKey = keys.some((one) => names[0]?.name?.includes(one));
  const inRow = saysKey || !names.length ? byRole : [...names.slice(0, 1), ...withRole];
  const isTitle = keys.includes(names[0]?.name ?? "") && (!key || keys[0] === names[0].name);
  const tries = [
    ...(key && !isTitle ? inRow.map((target) => ({ ...target, within: { name: key } })) : []),
    ...[...names, ...withRole, ...placed([...names.slice(0, 1), ...withRole])],
    ...(isControl(element) ? [] : byRole),
    ...[...placed(byRole), ...byRole.flatMap((target) => near.map((words) => ({ ...target, near: words })))],
    ...[...byRole, ...selectors, ...placed(selectors.slice(-1))],
  ];
  return { tries, cells, role };
}

/** Whether a step on what was found does the same as one on the element, as with the words on a menu entry.
 * @param {Element} found @param {Element} element @param {string} verb */
export function standsFor(found, element, verb) {
  if (found === element) return true;
  if (verb === "read") return textOf(found) === textOf(element) && (holds(found, element) || holds(element, found));
  if (verb !== "click" && verb !== "upload") return false;
  if (element.matches(FIELDS)) return !isControl(found) && holds(visualOf(element), found) && verb === "click";
  const isInner = holds(element, found) && controlAround(found) === controlAround(element);
  return isInner || (holds(found, element) && textOf(found) === textOf(element) && textOf(found) !== "");
}

/** All the visible text, and the lines of it that are headings or announcements. */
export function pageSays() {
  const linesIn = (/** @type {string} */ selector) =>
    queryAll(selector)
      .filter(isSeen)
      .slice(0, 40)
      .flatMap((one) => linesOf(one).slice(0, 2));
  const outsideTables = {
    instead: (/** @type {Element} */ one) => (isRow(one) && !one.querySelector("table") ? "\n" : undefined),
  };
  return {
    text: document.body ? textOf(document.body).slice(0, 100_000) : "",
    prose: document.body ? linesOf(document.body, outsideTables).slice(0, 500) : [],
    headings: linesIn("h1, h2, h3, [role=heading]"),
    alerts: linesIn("[role=alert], [role=status], output"),
    frames: framesIn(),
  };
}
