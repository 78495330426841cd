// The things that a target could mean, and how well each suits the verb. A lower tier suits better.
import { captionsOf, columnHeaderOf } from "./captions.js";
import { shownName, shownRole } from "./describe.js";
import { childrenOf, closest, holds, lineage, parentOf, queryAll, rectOf, shadowOf } from "./dom.js";
import { drawnDropDowns, drawnRole } from "./drawn.js";
import { faceOf, fieldsIn, hasOutline, inputOf, isFileInput, widgetOf } from "./faces.js";
import { gapBetween, inkOf, onSameLine } from "./geometry.js";
import { gridOf } from "./grids.js";
import { labelsOf, wholeName } from "./labels.js";
import { labelElementsOf, nameOf } from "./names.js";
import { isFragment, lineAround, partPassages, pressableAround, titlesControl, wholePassages } from "./passages.js";
import { isContainer } from "./records.js";
import { CONTROLS, FIELDS, isClickable, isControl, PRESS_ROLES, roleOf, TOGGLE_ROLES } from "./roles.js";
import { tablesFor } from "./table-candidates.js";
import { linesOf, sourceText, textOf } from "./text.js";
import { checkedState, isDropDown } from "./values.js";
import { isSeen } from "./visibility.js";
import { keyOf, phrase, squashed } from "./words.js";

/** @typedef {{name?: string, contains?: string, role?: string, within?: Target, near?: string, columns?: string[],
 *   css?: string, ref?: string}} Target */
/** @typedef {"click" | "fill" | "select" | "check" | "upload" | "read" | "table" | "any"} Verb */
/** @typedef {Map<Element, number>} Tiers */

export const TEXT_TIER = 4;
const OPENERS = "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]:not(a[href])";
/** @type {Record<string, string[] | undefined>} */
const ROLE_KIN = { table: ["grid", "treegrid"], dialog: ["alertdialog"], textbox: ["searchbox"], cell: ["gridcell"] };

/** @param {Target} target @returns {(label: string) => boolean} */
export function labelTest({ name, contains }) {
  const tests = [...(name ? [wholeName(name)] : []), ...(contains ? [phrase(contains)] : [])];
  return (label) => tests.every((test) => test(label));
}

/** @param {Element} element @param {Verb} verb @returns {number | null} */
export function tierOf(element, verb) {
  const role = roleOf(element);
  const isToggle = TOGGLE_ROLES.has(role);
  const isField = element.matches(FIELDS) || role === "listbox" || drawnRole(element) === "combobox";
  const isPressed =
    PRESS_ROLES.has(role) ||
    (!isField && lineage(element, 3).some((one) => isClickable(one) && textOf(one) === textOf(element)));
  switch (verb) {
    case "fill":
      if (role === "frame") return 2;
      if (!isField || isToggle || isFileInput(element)) return null;
      return isDropDown(element) && !inputOf(element) ? 1 : 0;
    case "select":
      if (isDropDown(element)) return 0;
      if (isToggle || isFileInput(element)) return null;
      return isField ? 1 : element.matches(OPENERS) ? 3 : null;
    case "check":
      return isToggle || element.hasAttribute("aria-pressed")
        ? 0
        : !isField && checkedState(element) !== null
          ? 2
          : null;
    case "upload":
      return isFileInput(element) ? 0 : isPressed ? 1 : isField ? null : TEXT_TIER;
    case "read":
      return isField || (!isControl(element) && nameOf(element) && nameOf(element) !== textOf(element)) ? 0 : 2;
    case "table":
      return gridOf(element) ? 0 : 2;
    default:
      if (isFileInput(element)) return 1;
      return isPressed || isToggle
        ? 0
        : isField
          ? 2
          : isContainer(element) && nameOf(element)
            ? TEXT_TIER + 1
            : TEXT_TIER;
  }
}

/** The controls of the page, with a widget's inner fields left out. */
export function allControls() {
  const isWhole = (/** @type {Element} */ element) => !element.matches(FIELDS) || widgetOf(element) === element;
  return [...queryAll(CONTROLS).filter((element) => isControl(element) && isWhole(element)), ...drawnDropDowns(null)];
}

/** Rules most of a long page out before any name is computed. @param {Element} control @param {string} key */
function couldBeCalled(control, key) {
  const text = control.textContent ?? "";
  if (control.firstElementChild || !text.trim() || shadowOf(control)) return true;
  return (
    !isControl(control) ||
    control.matches(`${FIELDS}, [aria-label], [aria-labelledby], [title]`) ||
    squashed(text).includes(key)
  );
}

/** Plain text, as the thing that it is on. @param {Target} target @param {Verb} verb */
function passagesFor(target, verb) {
  const test = labelTest(target);
  const found = target.name ? wholePassages(target.name) : partPassages(target.contains ?? "");
  return found.flatMap((text) => {
    if (!isSeen(text)) return closest(text, isControl) ? [] : text;
    if (target.name && target.contains && !test(textOf(text))) return [];
    if (verb === "read") return target.name ? text : lineAround(text);
    const pressable = pressableAround(text);
    if (pressable && labelsOf(pressable).some(test)) return isControl(pressable) ? [] : text;
    if (!target.name || pressable === text) return text;
    if (pressable && !pressable.matches(FIELDS)) return titlesControl(text, pressable) ? text : [];
    return isFragment(text) && !isClickable(text) && !text.matches("a") ? [] : text;
  });
}

/** What stands after a caption, on its line or right below. @param {Element} caption */
function thingAfter(caption) {
  for (const branch of lineage(caption, 4)) {
    const parent = parentOf(branch);
    if (!parent || textOf(branch) !== textOf(caption)) return null;
    const siblings = childrenOf(parent);
    const next = siblings
      .slice(siblings.indexOf(branch) + 1)
      .find((node) =>
        node instanceof Element ? isSeen(node) || node.matches("dd, td") : node instanceof Text && node.data.trim(),
      );
    if (next instanceof Text) return null;
    if (next instanceof Element) {
      const [ink, box] = [inkOf(caption), rectOf(next)];
      return onSameLine(ink, box) || gapBetween(ink, box) < 48 ? next : null;
    }
  }
  return null;
}

/** A value, a drop-down or a switch with no role of its own is known by the caption before it.
 * @param {Element} caption @param {Verb} verb */
function captioned(caption, verb) {
  const after = isSeen(caption) ? thingAfter(caption) : null;
  if (verb === "read") {
    const term = closest(
      caption,
      (above) => textOf(above) === textOf(caption) && (above.matches("dt, label") || roleOf(above) === "rowheader"),
    );
    const isCaption = (term && !(term instanceof HTMLLabelElement && term.control)) || /[:：]$/.test(textOf(caption));
    return isCaption && after && !fieldsIn(after).length ? after : null;
  }
  const parts = after ? [after, ...queryAll("*", after).slice(0, 30)].filter(isSeen) : [];
  if (verb === "select") {
    const opens = (/** @type {Element} */ part) =>
      isClickable(part) || part.matches("[tabindex], [aria-haspopup], [aria-expanded]");
    const box = parts.find((part) => hasOutline(part) && rectOf(part).height < 120);
    return box &&
      !box.matches("a[href], [type=submit]") &&
      parts.some((part) => opens(part) && (holds(part, box) || holds(box, part)))
      ? widgetOf(box)
      : null;
  }
  const before = caption.previousElementSibling;
  return (
    [...parts, ...(before ? [before] : [])].find(
      (part) => !part.querySelector(FIELDS) && isSeen(part) && checkedState(part) !== null,
    ) ?? null
  );
}

/** A box that shows no words at all is known by the button right after it.
 * @param {(label: string) => boolean} test @param {(element: Element) => boolean} inScope @returns {Tiers} */
function searchBoxesBefore(test, inScope) {
  const buttons = queryAll("button, input[type=submit]").filter((one) => isSeen(one) && labelsOf(one).some(test));
  const isBare = (/** @type {Element} */ input) =>
    !input.hasAttribute("placeholder") && !labelElementsOf(input).some(textOf);
  const isServed = (/** @type {Element} */ input) => {
    const box = rectOf(faceOf(input));
    const isAfter = (/** @type {DOMRect} */ other) =>
      onSameLine(box, other) && other.left >= box.right - 2 && gapBetween(box, other) < 24;
    return !captionsOf(input, false).length && buttons.map(rectOf).some(isAfter);
  };
  const inputs = buttons.length ? queryAll("input[type=text], input[type=search], input:not([type])") : [];
  return new Map(
    inputs.filter((input) => isBare(input) && inScope(input) && isServed(input)).map((input) => [input, 3]),
  );
}

/** @param {Target} target @param {Verb} verb @param {(element: Element) => boolean} inScope */
function byWords(target, verb, inScope) {
  const test = labelTest(target);
  const key = keyOf(target.name ?? target.contains ?? "");
  const wantsFields = verb === "fill" || verb === "select" || verb === "check";
  const others = queryAll(
    wantsFields
      ? "iframe, [aria-haspopup], [aria-pressed]"
      : "[aria-label], [aria-labelledby], [title], [alt], output, svg, legend",
  );
  /** @type {Tiers} */
  const tiers = new Map();
  /** @param {Element} element @param {number | null} tier */
  const add = (element, tier) => tier !== null && tiers.set(element, Math.min(tier, tiers.get(element) ?? tier));
  const isOwn = (/** @type {Element} */ other) =>
    !closest(other, isControl) && !closest(other, (above) => widgetOf(above) !== above && wantsFields);
  for (const element of [...allControls(), ...others.filter(isOwn)]) {
    if (!couldBeCalled(element, key) || (wantsFields && tierOf(element, verb) === null)) continue;
    if (!inScope(faceOf(element)) || !labelsOf(element).some(test)) continue;
    const onlyByHeader = !wantsFields && element.matches(FIELDS) && test(columnHeaderOf(element));
    add(element, onlyByHeader && verb !== "read" ? TEXT_TIER + 1 : tierOf(element, verb));
  }
  if (verb === "fill") return tiers.size ? tiers : searchBoxesBefore(test, inScope);
  for (const text of passagesFor(target, verb).filter(inScope)) {
    const pressable = isSeen(text) && verb !== "read" ? pressableAround(text) : null;
    const isLabel = closest(text, (above) => above instanceof HTMLLabelElement && above.control);
    if (verb === "check") {
      const toggle = lineage(text, 4).find((above) => textOf(above) === textOf(text) && checkedState(above) !== null);
      if (toggle && !isLabel) add(toggle, 2);
    } else if (verb === "select") {
      // A drawn box may be called by the prompt or the value that it shows.
      const box = lineage(text, 5).find((above) => hasOutline(above) && textOf(above) === textOf(text));
      if (box && pressable && !isLabel && (pressable.matches(FIELDS) || !isControl(pressable))) add(widgetOf(box), 3);
    } else if (pressable && !isLabel && !pressable.matches(FIELDS)) add(text, verb === "upload" ? 1 : 0);
    else add(text, isLabel ? TEXT_TIER + 1 : tierOf(text, verb));
    const beside = verb === "read" || wantsFields ? captioned(text, verb) : null;
    if (beside) add(beside, verb === "read" ? 1 : 2);
  }
  return tiers;
}

/** @param {Element} element @param {string} role */
export function hasRole(element, role) {
  if (role === "clickable") return !isControl(element) && isClickable(element);
  const own = roleOf(element);
  if (own === role || ROLE_KIN[role]?.includes(own)) return true;
  return (role === "combobox" || role === "menu") && shownRole(element) === role;
}

/** @param {Element} element */
function namesOfAny(element) {
  if (isControl(element)) return labelsOf(element);
  const own = [...labelsOf(element), shownName(element), isSeen(element) ? textOf(element) : sourceText(element)];
  return isContainer(element) ? [...own, ...linesOf(element)] : own;
}

/** @param {Target} target @param {Verb} verb @param {(element: Element) => boolean} inScope @returns {Tiers} */
export function candidatesFor(target, verb, inScope) {
  const { name, contains, role, css } = target;
  if (verb === "table" || target.columns || (role === "table" && (name || contains))) return tablesFor(target, inScope);
  if ((name || contains) && !role && !css) return byWords(target, verb, inScope);
  let found = css ? queryAll(css) : queryAll("*", document.documentElement);
  if (role) found = found.filter((element) => hasRole(element, role));
  if (!role && !css) {
    const isLoose = (/** @type {Element} */ one) =>
      !closest(one, isControl) && isClickable(one) && linesOf(one).length < 2;
    found = verb === "read" ? queryAll(FIELDS) : [...allControls(), ...found.filter(isLoose)];
    found = found.filter((element) => tierOf(element, verb) !== null);
  }
  if (!css) found = found.map((element) => (element.matches(FIELDS) ? widgetOf(element) : element));
  found = found.filter((element) => inScope(faceOf(element)));
  if (name || contains) found = found.filter((element) => namesOfAny(element).some(labelTest(target)));
  return new Map(found.map((element) => [element, tierOf(element, verb) === null ? 1 : 0]));
}
