// What the steps that fill, select and check need to know about a field, and the few native pickers that they set.

import { centreOf, coincide, fillsScreen, gapBetween, onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { collapse } from "../core/matching.js";
import { noteFocusMove } from "../core/paints.js";
import { FIELDS } from "../core/selectors.js";
import { cursorOf, isTransparent, positionOf, styleOf } from "../core/style.js";
import { closest, focused, holds, lineage, outermost, parentOf, queryAll, referenced } from "../core/tree.js";
import { whyOff } from "../dom/aim.js";
import { readText } from "../dom/covered-text.js";
import { caretIn, drawnRole } from "../dom/custom-controls.js";
import { describe } from "../dom/describe.js";
import { iconWordsIn } from "../dom/icons.js";
import { labelsOf } from "../dom/labels.js";
import { hitAt } from "../dom/layers.js";
import { isClickable, isDialog, isEditingHost, isFileInput, isTextInput, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import {
  checkedState,
  chipsIn,
  chosenIn,
  codeBoxesOf,
  isDropDown,
  isPassword,
  piecesIn,
  removerOf,
  shownByInput,
  sliderLevel,
  toggleOf,
  typedIn,
  valueIn,
} from "../dom/values.js";
import { isRendered, isSeen, onScreenPart } from "../dom/visibility.js";
import { editorAround, inputOf, rangeEndsOf, visualOf } from "../dom/visuals.js";
import { dispatchChange } from "../input/events.js";
import { choicesIn, isRadio, isRadioGroup } from "../locate/choice-groups.js";
import { isEditableCell, isTextPrompt, pencilIn } from "../locate/editable-cells.js";
import { bestMatches, hasConfirmButton } from "./options.js";
import { expectPopup, floats, looksLikeChoices, pinPopup, popupsOf } from "./popups.js";

/** @param {Element} widget @param {Element | null} input */
function fieldKind(widget, input) {
  const isBare =
    isRendered(widget) && coincide(rectOf(widget), rectOf(visualOf(widget)), 8) && holds(visualOf(widget), widget);
  if (widget instanceof HTMLSelectElement && isBare) return "select";
  if (isFileInput(widget)) return "file";
  if (widget.matches("iframe") || input?.matches("iframe")) return "frame";
  if (input instanceof HTMLInputElement && /^(date|time|month|week|datetime-local|color|range)$/.test(input.type))
    return "picker";
  if ((roleOf(widget) || drawnRole(widget)) === "slider") return "slider";
  if (!widget.matches(FIELDS) && !isDropDown(widget) && choicesIn(widget).length) return "group";
  if (!input && isEditableCell(widget)) return pencilIn(widget) ? "prompt" : "cell";
  if (widget instanceof HTMLSelectElement || !input)
    return isDropDown(widget) ? "list" : isTextPrompt(widget) ? "prompt" : "other";
  if (editorAround(input)) return "code";
  if (isEditingHost(input)) return "rich";
  return input instanceof HTMLTextAreaElement ? "lines" : "line";
}

/** @param {Element} widget */
export function inspect(widget) {
  const visual = visualOf(widget);
  const input = inputOf(widget);
  const kind = fieldKind(widget, input);
  const isLocked = (/** @type {Element | null} */ one) =>
    !!one && (one.hasAttribute("readonly") || one.getAttribute("aria-readonly") === "true");
  return {
    kind,
    role: roleOf(widget),
    type: input instanceof HTMLInputElement ? input.type : "",
    input: input && hold(input),
    boxes: input instanceof HTMLInputElement ? codeBoxesOf(input).map(hold) : [],
    one_character: input instanceof HTMLInputElement && input.maxLength === 1,
    ends: rangeEndsOf(widget).map(hold),
    around: lineage(visual, 5)
      .slice(1)
      .filter((above) => !above.matches("html, body"))
      .map(hold),
    off: whyOff(widget),
    read_only: isLocked(input ?? widget),
    secret: !!input && isPassword(input),
    multiple: widget.hasAttribute("multiple"),
    native: widget instanceof HTMLSelectElement,
    shows_typed_text: !(widget instanceof HTMLSelectElement) && !isLocked(input) && shownByInput(widget) !== "",
    toggle: hold(toggleOf(widget)),
    drop_down: isDropDown(widget),
    dressed: visual !== widget || (kind === "line" && input !== widget),
    // The body of a frame is its active element even while the focus is elsewhere.
    focused: holds(input ?? visual, focused()) && (input !== document.body || document.hasFocus()),
    text: input && !input.matches("iframe") ? typedIn(input) : kind === "cell" ? textOf(widget) : "",
    value: valueIn(widget),
    chosen: chosenIn(widget),
    pieces: widget instanceof HTMLSelectElement ? [] : piecesIn(widget).map(({ text }) => text),
    chips: chipsIn(widget),
    checked: checkedState(widget),
    level: sliderLevel(widget),
  };
}

/** The words in which a field may say how it wants a date. @param {Element} widget */
export function dateFormatHints(widget) {
  const notes = referenced(inputOf(widget) ?? widget, "aria-describedby").map(textOf);
  return [...labelsOf(widget), ...notes, typedIn(inputOf(widget) ?? widget)];
}

/** A group's choices, and for each wanted value those that it could mean. @param {Element} group @param {string[]} values */
export function listChoices(group, values) {
  const choices = choicesIn(group);
  const textOfChoice = (/** @type {Element} */ choice) => labelsOf(choice)[0] ?? "";
  return {
    choices: choices.map((one) => ({ id: hold(one), text: textOfChoice(one), checked: checkedState(one) === true })),
    chosen: choices.filter((one) => checkedState(one) === true).map(textOfChoice),
    single: choices.every(isRadio),
    matches: values.map((value) => bestMatches(choices, labelsOf, value).map((one) => choices.indexOf(one))),
  };
}

/** Any element's value or text. @param {Element} element */
export function readOut(element) {
  if (isPassword(element)) return { text: "", password: true };
  if (isRadioGroup(element)) return { text: listChoices(element, []).chosen.join(", "), password: false };
  return { text: collapse(valueIn(element) ?? (readText(element) || iconWordsIn(element, true))), password: false };
}

/** The browser draws these pickers outside the page, where no input event reaches.
 * @param {HTMLInputElement} input @param {string} value */
export function setPicker(input, value) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  const isKept =
    input.type === "range"
      ? Number(trial.value) === Number(value)
      : input.type === "color"
        ? trial.value === value.toLowerCase()
        : trial.value || !value;
  if (!isKept) return false;
  input.focus();
  input.value = value;
  dispatchChange(input);
  return true;
}

/** The browser's own date input, laid unseen over the calendar icon of a text field. @param {Element} widget */
export function nativePickerOf(widget) {
  const visual = visualOf(widget);
  const isIcon = (/** @type {Element} */ one) =>
    one !== widget && !isSeen(one) && rectOf(one).width > 8 && gapBetween(rectOf(one), rectOf(visual)) < 8;
  const picker = queryAll("input[type=date]:enabled", lineage(visual, 3).at(-1)).find(
    (one) => isIcon(one) && onSameLine(rectOf(one), rectOf(visual)) && rectOf(one).left > centreOf(rectOf(visual))[0],
  );
  return picker ? hold(picker) : null;
}

/** @param {HTMLSelectElement} select @param {string[]} values */
export function setSelect(select, values) {
  const options = [...select.options].filter((option) => !option.hidden && getComputedStyle(option).display !== "none");
  const texts = options.map((option) => collapse(option.label));
  const spellings = (/** @type {HTMLOptionElement} */ option) => [
    collapse(option.label),
    `${option.closest("optgroup")?.label} / ${option.label}`,
  ];
  const wanted = new Set();
  for (const value of values) {
    const matches = value.trim()
      ? bestMatches(options, spellings, value)
      : options.filter((option) => !option.value).slice(0, 1);
    if (!matches.length) return { problem: "missing", value, texts, isBlank: options.every((one) => !one.value) };
    if (new Set(matches.map((option) => option.value)).size > 1)
      return {
        problem: "ambiguous",
        value,
        texts: matches.map((option) => spellings(option)[option.closest("optgroup") ? 1 : 0]),
      };
    if (matches[0].matches(":disabled") && !matches[0].selected) return { problem: "disabled", value, texts };
    wanted.add(matches[0]);
  }
  const changed = [...select.options].some((option) => option.selected !== wanted.has(option));
  if (changed) {
    select.focus();
    for (const option of select.options)
      if (select.multiple || wanted.has(option)) option.selected = wanted.has(option);
    dispatchChange(select);
  }
  return { problem: null, changed, value: "", texts: [...wanted].map((option) => collapse(option.label)) };
}

/** A transparent file input that lies over a drawn button. @param {Element} button */
export function fileInputOver(button) {
  const hit = hitAt(...centreOf(rectOf(button)));
  return hit && isFileInput(hit) ? hold(hit) : null;
}

/** The editable body of an editor's frame. */
export function editableBody() {
  const host = [document.body, ...queryAll("[contenteditable]")].find(
    (one) => one && (isEditingHost(one) || document.designMode === "on"),
  );
  return host ? hold(host) : null;
}

/** Whether the field's suggestions are showing, and whether `next` is among them.
 * @param {Element} widget @param {Element | null} next */
export function suggestions(widget, next) {
  const popups = popupsOf(widget).filter(looksLikeChoices);
  const own = next && hasConfirmButton(widget) ? popupsOf(widget) : popups;
  return { open: popups.length > 0, picked: own.some((popup) => holds(popup, next)) };
}

/** Pins the widget's popup, so that nothing which the page shows in answer is taken for it, and blurs the widget.
 * @param {Element} widget @param {boolean} unlessSuggesting */
export function pinAndBlur(widget, unlessSuggesting) {
  if (unlessSuggesting && suggestions(widget, null).open) return null;
  return { mayHavePopup: pinPopup(widget), hadFocus: blur(widget) };
}

/** @param {Element} widget */
export function blur(widget) {
  const now = focused();
  const isOurs =
    holds(visualOf(widget), now) ||
    popupsOf(widget).some((popup) => holds(popup, now)) ||
    (widget instanceof HTMLInputElement && codeBoxesOf(widget).some((box) => box === now));
  if (!(now instanceof HTMLElement) || !(isOurs || now === widget)) return null;
  noteFocusMove();
  now.blur();
  return hold(now);
}

/** Call just before a click that is only meant to put the focus in a plain field. @param {Element} field */
export function expectFocus(field) {
  expectPopup(field);
  noteFocusMove();
}

/** How to close a popup that outlasts the focus. In a dialog, Escape might close the dialog too.
 * @param {Element} widget */
export function wayOut(widget) {
  const visual = visualOf(widget);
  // A list that is part of the page, such as the results of a filter, never closes.
  const isExpanded = [widget, visual, inputOf(widget)].some((part) => part?.ariaExpanded === "true");
  if (!popupsOf(widget).some((popup) => (floats(popup) || isExpanded) && looksLikeChoices(popup))) return null;
  const line = lineage(visual).slice(1);
  const layer = line.findIndex((above) => isDialog(above) || positionOf(above) === "fixed");

  // Some lists lay a clear overlay over the page, which is there to be clicked.
  const overlay = hitAt(2, 2);
  if (
    overlay &&
    fillsScreen(rectOf(overlay)) &&
    !holds(overlay, visual) &&
    popupsOf(widget).some((popup) => holds(parentOf(overlay) ?? overlay, popup))
  ) {
    const isClear = isTransparent(styleOf(overlay).backgroundColor);
    if (isClear) return { blank: hold(overlay), point: [2, 2] };
  }
  const inert = (layer < 0 ? line : line.slice(0, layer + 1).filter((above) => !fillsScreen(rectOf(above)))).filter(
    (above) => !isClickable(above) && !above.closest("label, tr, a, button") && cursorOf(above) !== "pointer",
  );
  for (const above of inert) {
    const { left, top, right, bottom } = onScreenPart(rectOf(above), above);
    const spots = [top + 3, (top + bottom) / 2, bottom - 3].flatMap((y) =>
      [right - 20, left + 3, (left + right) / 2].map((x) => [x, y]),
    );
    const point = spots.find(([x, y]) => hitAt(x, y) === above);
    if (point) return { blank: hold(above), point };
  }
  return { blank: null, point: null };
}

/** The arrow of a box that opens only there. With two icons, one might clear the box instead.
 * @param {Element} widget */
export function caretOf(widget) {
  const visual = visualOf(widget);
  const icons = outermost(
    queryAll("*", visual).filter((part) => isClickable(part) && isSeen(part) && !holds(part, inputOf(widget))),
  );
  const caret = caretIn(visual);
  return caret && icons.length === 1 && holds(icons[0], caret) ? hold(icons[0]) : null;
}

/** The browser draws a datalist outside the page, so its options are typed. @param {Element} widget */
export function listedFor(widget) {
  const list = widget instanceof HTMLInputElement ? widget.list : null;
  return list && [...list.options].map((option) => option.value);
}

/** The cross that removes one chosen piece. @param {Element} widget @param {string} text */
export function remover(widget, text) {
  const [piece] = bestMatches(piecesIn(widget), (one) => [one.text], text);
  const cross = piece && removerOf(piece.part, visualOf(widget));
  return cross ? hold(cross) : null;
}

/** The field that has the focus in this frame, if it takes text. */
export function focusedField() {
  const now = focused();
  if (now?.matches("iframe, frame")) return { id: hold(now), what: "", frame: true };
  const field = closest(now, (above) => isTextInput(above) || isEditingHost(above));
  return field && { id: hold(field), what: describe(field), frame: false, unseen: !isSeen(field) };
}

/** Scrolls no more than it must, since scrolling the page closes some popups. Whether it moved.
 * @param {Element} part */
export function reveal(part) {
  const before = rectOf(part);
  if (coincide(before, onScreenPart(before, part), 1)) return false;
  part.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return !coincide(before, part.getBoundingClientRect(), 0.5);
}
