// What a person has put into a field, written as a step would give it.
import { held } from "../core/handles.js";
import { holds, lineage, queryAll } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { labelsOf } from "../dom/labels.js";
import { isEditingHost, isTextInput } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { chipsIn, chosenIn, codeBoxesOf, isPassword, typedIn, valueIn } from "../dom/values.js";
import { editorAround, inputOf, rangeEndsOf } from "../dom/visuals.js";
import { readCalendar } from "../widgets/calendar.js";
import { listOptions } from "../widgets/options.js";

const YEAR_FIRST = /\d{4}[-/.年]\d{1,2}(?:[-/.月]\d{1,2}日?)?(?:[ T]\d{1,2}:\d\d(?::\d\d)?)?/g;
const ONE_TIME = new RegExp(`(?<![a-z])${anyOf("one_time_code", "en")}|${anyOf("one_time_code", "zh")}`, "i");
const secretWords = (/** @type {"en" | "zh"} */ language) =>
  [anyOf("password", language), anyOf("other_secret", language), anyOf("secret_labels", language)].join("|");
const CONFIDENTIAL = new RegExp(`^(\\w+ ){0,2}(${secretWords("en")})$|(${secretWords("zh")})$`, "i");

/** "password", "code" for one that serves once, or "" for a field that holds no secret. @param {Element} widget */
export function secrecyOf(widget) {
  const input = inputOf(widget);
  if (!(input instanceof HTMLInputElement)) return "";
  const names = labelsOf(widget).map((label) => label.replace(/[\s:：*]+$/, ""));
  const isCode = [...names, input.name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "), input.autocomplete].some((name) =>
    ONE_TIME.test(name),
  );
  if (isCode || (input.maxLength === 1 && codeBoxesOf(input).length > 3)) return "code";
  return isPassword(input) || names.some((name) => CONFIDENTIAL.test(name)) ? "password" : "";
}

/** Whether its text is drawn by a script, some time after the key. @param {Element} input */
export function isEditor(input) {
  return isEditingHost(input) || editorAround(input) !== null;
}

/** @param {Element} widget @returns {string[]} */
export function enteredIn(widget) {
  const ends = rangeEndsOf(widget).map(typedIn);
  if (ends[1]) return ends;
  const input = inputOf(widget);
  if (!input || input.matches("iframe")) return [valueIn(widget) ?? ""];
  return [(input instanceof HTMLInputElement ? codeBoxesOf(input) : [input]).map(typedIn).join("")];
}

/** The day or month of the open calendar that is pressed, year first. @param {Element} widget @param {Element} hit */
export function dayAt(widget, hit) {
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const isPressed = (/** @type {number | null} */ cell) =>
    cell && (holds(held(cell), hit) || (holds(hit, held(cell)) && textOf(hit) === textOf(held(cell))));
  for (const ofMonths of [false, true]) {
    for (const { number, cells } of readCalendar(widget, ofMonths)) {
      const place = cells.findIndex(isPressed) + 1;
      const month = `${Math.floor((number - 1) / 12)}-${two(((number - 1) % 12) + 1)}`;
      if (place) return `${ofMonths ? number : month}-${two(place)}`;
    }
  }
  return "";
}

/** A picked date or time as `fill` takes it, which is year first; null if the field shows none.
 * @param {string[]} shown @param {string[]} days those that were pressed */
export function datesAndTimesOf(shown, days) {
  const text = shown.join(" ~ ");
  const plain = text.match(YEAR_FIRST);
  if (plain && !/\d/.test(text.replace(YEAR_FIRST, ""))) return plain;
  const times = text.match(/\d{1,2}:\d\d(:\d\d)?/g) ?? [];
  const count = Math.max(shown.length, text.match(/\d{4}/g)?.length ?? 0);
  if (days.length >= count && /\d/.test(text) && !/[ap]\.?m\b/i.test(text)) {
    const picked = days.slice(-count).sort();
    return picked.map((day, at) => (times[at] ? `${day} ${times[at]}` : day));
  }
  return times.length || /\d+\D+\d+\D+\d+/.test(text) ? shown : null;
}

/** What a drop-down holds; null while it cannot tell. @param {Element} widget @param {string} option the one pressed */
export function choiceIn(widget, option) {
  const chosen = chosenIn(widget);
  if (widget instanceof HTMLSelectElement) return chosen;
  const { open, multiple, selected, ticked } = listOptions(widget, "", null);
  const chips = chipsIn(widget);
  const counted = chosen.length > 1 ? chosen.filter((text) => /^\+\s*\d+\D*$/.test(text)) : [];
  const spelled = chosen.filter((text) => !counted.includes(text));
  if (counted.length) return open ? [...new Set([...spelled, ...selected])] : null;
  if (chips.length) return spelled;
  // Where the box joins or only counts its choices, the list is read instead.
  if (multiple) return ticked.length || !chosen.length ? ticked : chosen;
  // An open box greys its choice like a placeholder, and a closed one may add a description.
  if (open && !chosen.length) return null;
  return chosen.length > 1 && chosen.includes(option) ? [option] : chosen;
}

/** The floating calendar that something is in. @param {Element} hit */
export function calendarAround(hit) {
  const floating = lineage(hit, 12).filter((above) => /absolute|fixed/.test(getComputedStyle(above).position));
  return floating.find((layer) => textOf(layer).length < 600 && /\b1 2 3 4 5 6 7 8\b.* 27 28\b/.test(textOf(layer)));
}

export function textFieldValues() {
  return new Map(
    queryAll("input")
      .filter(isTextInput)
      .map((input) => [input, input.value]),
  );
}
