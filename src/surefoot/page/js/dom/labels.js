// All the words by which a person might call an element.

import { memo } from "../core/cache.js";
import { collapse, hasWords, isCount, keyOf, withoutCount } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { hasFill } from "../core/style.js";
import { holds, lineage, parentOf, queryAll, referenced } from "../core/tree.js";
import { anyOf, wholeText } from "../core/words.js";
import { captionsOf } from "./captions.js";
import { drawnRole, knobState } from "./custom-controls.js";
import { shownFieldsOf } from "./field-hints.js";
import { labelElementsOf, nameOf } from "./names.js";
import { isControl, isFileInput, roleOf, TOGGLE_ROLES } from "./roles.js";
import { iconText, isIconFont, linesWithout, seenTextNodes, sourceText, textOf } from "./text.js";
import { isDropDown, promptOf } from "./values.js";
import { isSeen } from "./visibility.js";
import { inputOf, rangeEndsOf, visualOf } from "./visuals.js";

const HIDDEN_TWINS = "input[type=hidden][id]";
/** Words that stand for the star after a label. */
const NEED_MARK = new RegExp(
  `\\s*(?:[(（[]${anyOf("field_needs")}[)）\\]]|\\*\\s*${anyOf("field_needs")})[\\s:：*]*$`,
  "i",
);
const SWITCH_STATE = wholeText("switch_states");

/** A trailing number in an element of its own. @param {Element} element */
export function badgeOf(element) {
  const nodes = seenTextNodes(element);
  const last = nodes.at(-1);
  const badge = last && nodes.length > 1 && isCount(last.data.trim()) ? parentOf(last) : null;
  if (!badge || badge === element || textOf(badge) !== last?.data.trim()) return null;
  return badge.matches("b, strong, em, mark") && !hasFill(badge) ? null : badge;
}

/** Its visible text as it stands, then without icon words, submenus and a badge. @param {Element} element */
export function spellingsOf(element) {
  const text = textOf(element);
  if (!text || !(element.firstElementChild || element.getRootNode() !== document)) return [text];
  const badge = /\d[k万]?\+?$/i.test(text) ? badgeOf(element) : null;
  const isExtra = (/** @type {Element} */ part) =>
    part !== element && (isIconFont(part) || part.matches("select, [role=group], [role=menu], [role=listbox]"));
  const without = (/** @type {Element | null} */ also) =>
    linesWithout(element, (part) => part === also || isExtra(part)).join(" ");
  return badge ? [text, without(null), without(badge)] : [text, without(null)];
}

/** An editor or a picker keeps its value in a hidden input beside it, which the page's label is for.
 * @param {Element} field */
function labelsOfHiddenTwin(field) {
  const visual = visualOf(field);
  const isWrapper = (/** @type {Element} */ above) => !above.matches("body, form") && above.childElementCount < 8;
  const around = lineage(parentOf(visual), 6).find((above) => isWrapper(above) && above.querySelector(HIDDEN_TWINS));
  const twins = around ? queryAll(HIDDEN_TWINS, around) : [];
  if (!around || twins.length > 1 || shownFieldsOf(around).length > 1) return [];
  // Words beside it may be the hidden input's value, shown as plain text.
  if (linesWithout(around, (part) => part === visual || isControl(part) || part.matches("label")).some(hasWords))
    return [];
  const labels = queryAll(`label[for="${CSS.escape(twins[0].id)}"]`).filter(isSeen);
  return labels.map(textOf).filter(hasWords);
}

/** @param {Element} field */
function givenLabels(field) {
  const visual = visualOf(field);
  const labels = [...labelElementsOf(field), ...referenced(field, "aria-labelledby")];
  // A kit may label its box by the value inside it.
  const outside = labels.filter(
    (label) => TOGGLE_ROLES.has(roleOf(field)) || isFileInput(field) || !holds(visual, label),
  );
  const words = outside.flatMap((label) => {
    const own = linesWithout(label, (part) => part !== label && (part === visual || part === field));
    if (!own.length) return [sourceText(label)];
    // A label's later lines are hints.
    return holds(label, field) && !TOGGLE_ROLES.has(roleOf(field))
      ? [own.join(" "), own[0]]
      : [...spellingsOf(label), own[0]];
  });
  const joined = field.hasAttribute("aria-labelledby") && outside.length ? nameOf(field) : "";
  const isPieced = referenced(field, "aria-labelledby").filter((label) => outside.includes(label)).length > 1;
  const ariaLabel = field.getAttribute("aria-label") ?? "";
  return (isPieced ? [joined] : [ariaLabel, ...words, joined]).filter(hasWords);
}

/** @param {Element} field */
function fieldLabels(field) {
  const visual = visualOf(field);
  const isToggle = TOGGLE_ROLES.has(roleOf(field));
  const input = (!isToggle && inputOf(field)) || field;
  const given = [...givenLabels(field), ...(input === field ? [] : givenLabels(input))];
  if (isToggle && !given.length) given.push(...[...spellingsOf(visual), nameOf(field)].filter(hasWords));
  if (!isToggle && !given.length) given.push(...labelsOfHiddenTwin(field));
  const parts = input === field ? [field] : [field, input];
  const hints = parts.flatMap((one) =>
    ["placeholder", "aria-placeholder", "data-placeholder", "title"].map((name) => one.getAttribute(name) ?? ""),
  );
  if (isDropDown(field)) hints.push(promptOf(field));
  // A kit's own aria-label ("Search", "date") or a switch's "ON" is not what the page calls the field.
  const showsLabel = parts.some((one) =>
    [...labelElementsOf(one), ...referenced(one, "aria-labelledby")].some(
      (label) => hasWords(textOf(label)) && (isToggle || !holds(visual, label)),
    ),
  );
  const hasKnob = knobState(visual) !== null;
  const isSwitch = isToggle && (roleOf(field) === "switch" || hasKnob);
  const isState = (/** @type {string} */ words) => isSwitchWord(words) || (hasKnob && words === textOf(visual));
  const isOption = isToggle && !isSwitch && !given.every(isState);
  const captions =
    (showsLabel && !given.every(isState)) || isOption || !isSeen(visual) ? [] : captionsOf(field, isToggle);
  const isKitsOwn = roleOf(field) === "slider" || (!isToggle && visual !== field && captions.length > 0);
  const hasOwn = labelElementsOf(field).length > 0 || (field.hasAttribute("aria-label") && !isKitsOwn);
  const own = given.filter((words) => !isState(words) || !captions.length);
  return hasOwn ? [...own, ...captions, ...hints, nameOf(field)] : [...captions, ...own, ...hints, nameOf(field)];
}

/** What names a range as a whole belongs to its first input. @param {Element} first @param {Element} second */
function secondEndLabels(first, second) {
  const taken = labelsOf(first);
  const own = fieldLabels(second).filter((label) => label && !taken.includes(collapse(label)));
  return [...own, ...(taken.length ? [`${taken[0]} (end)`] : [])];
}

/** @param {string} words */
function isSwitchWord(words) {
  return words.split("|").every((word) => SWITCH_STATE.test(word));
}

/** @param {Element} element */
function drawnLabels(element) {
  // A caption stands by the track, wherever the thumb is.
  if (drawnRole(element) === "slider")
    return [
      nameOf(element),
      ...captionsOf(parentOf(element) ?? element, false).filter((words) => /\p{L}/u.test(words)),
    ];
  const isSwitch = drawnRole(element) === "switch";
  const captions = captionsOf(element, isSwitch);
  return [nameOf(element), ...captions, isSwitch ? "" : promptOf(element), captions.length ? "" : textOf(element)];
}

/** The first of `labelsOf`. A plain field that is labelled outright needs no search for a caption.
 * @param {Element} field */
export function bestLabelOf(field) {
  const isPlain = field.matches("input:not([role], [type=range]), textarea:not([role])") && visualOf(field) === field;
  const isLabelled = isPlain && (field.hasAttribute("aria-label") || labelElementsOf(field).length > 0);
  const [given] = isLabelled ? givenLabels(field) : [];
  return given && !isSwitchWord(given) ? collapse(given) : (labelsOf(field)[0] ?? "");
}

/** The best comes first. @type {(element: Element) => string[]} */
export const labelsOf = memo((element) => {
  let labels;
  const ends = rangeEndsOf(element);
  if (ends[1] === element) labels = secondEndLabels(ends[0], element);
  else if (element.matches(FIELDS) || element.matches("iframe")) labels = fieldLabels(element);
  else if (drawnRole(element)) labels = drawnLabels(element);
  else {
    const texts = isSeen(element) ? spellingsOf(element) : [sourceText(element)];
    const name = nameOf(element);
    const isNamedByText = isControl(element) || !name;
    labels = [name, ...(isNamedByText || element.matches("h1, h2, h3, h4, h5, h6, td, th") ? texts : [])];
    labels.push(element.getAttribute("title") ?? "", isControl(element) ? "" : iconText(element));
    if (!texts.some(hasWords)) labels.push(...queryAll("[title], [alt], [aria-label], svg", element).map(iconText));
    if (element.matches("[aria-haspopup=listbox], [role=listbox]")) labels.push(...captionsOf(element, false));
  }
  if (element.matches(FIELDS)) labels.push(...labels.map((label) => label.replace(NEED_MARK, "")));
  return [...new Set(labels.map(collapse))].filter(Boolean);
});

/** A test for a whole name, which allows a trailing count. @param {string} wanted */
export function wholeName(wanted) {
  const key = keyOf(wanted);
  return (/** @type {string} */ label) =>
    keyOf(label) === key || (/[)\]】）]/.test(label) && keyOf(withoutCount(label)) === key);
}
