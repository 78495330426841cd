// What a control holds.

import { inkOf, onSameLine, rectOf, sticksOut } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { cursorOf, hasFill, hasOutline, isOutOfFlow, positionOf, styleOf } from "../core/style.js";
import { closest, holds, lineage, parentOf, queryAll, referenced } from "../core/tree.js";
import { anyOf, wholeText } from "../core/words.js";
import { drawnRole, knobState, readoutOf } from "./custom-controls.js";
import {
  hasEditContext,
  isEditingHost,
  isFileInput,
  isNativeToggle,
  isTextInput,
  roleOf,
  startsPointer,
  TOGGLE_ROLES,
} from "./roles.js";
import { isIconFont, linesOf, seenTextNodes, textOf } from "./text.js";
import { isRendered, isSeen, whyDisabled } from "./visibility.js";
import { editorAround, fieldOfVisual, inputOf, rangeEndsOf, visualOf } from "./visuals.js";

const PROMPT = new RegExp(`^${anyOf("field_prompt")}`, "i");
const TALLY = /^(\+|and |等|共)\s*\d|\d+ (more|others?|selected)/i;
const REMOVE_ICON = wholeText("remove_icon");

/** @param {Element} element */
export function isDropDown(element) {
  if (element instanceof HTMLSelectElement || /^(combobox|listbox)$/.test(roleOf(element))) return true;
  if (element.matches("[aria-haspopup=listbox], [aria-haspopup=tree]")) return true;
  if (!(element instanceof HTMLInputElement)) return drawnRole(element) === "combobox";
  if (!isTextInput(element) || element.type === "range") return false;
  const box = lineage(element, 6).filter((part) => holds(visualOf(element), part));
  return box.slice(element.readOnly ? 0 : 1).some((part) => cursorOf(part) === "pointer");
}

/** Placeholders are drawn in a pale grey. @param {Element} element */
function isPale(element) {
  const [red, green, blue, alpha = 1] = styleOf(element)
    .color.match(/[\d.]+/g)
    ?.map(Number) ?? [0, 0, 0];
  return alpha < 0.45 || [red, green, blue].every((part) => part > 145 && part < 215 && Math.abs(part - red) < 25);
}

/** The pieces of text in a drawn box: its value, chips or placeholder. @param {Element} widget */
export function piecesIn(widget) {
  const visual = visualOf(widget);
  const isList = (/** @type {Element} */ part) =>
    part !== visual &&
    holds(visual, part) &&
    (part.matches("[role=tree], [role=menu], label") ||
      isEditingHost(part) ||
      (isOutOfFlow(part) && part.matches("[aria-live], [role=status], [role=log], [role=alert]")) ||
      (isOutOfFlow(part) && sticksOut(rectOf(part), rectOf(visual))));
  const parts = new Set(seenTextNodes(visual).flatMap((node) => parentOf(node) ?? []));
  return [...parts]
    .filter((part) => !closest(part, isList) && !isIconFont(part))
    .map((part) => ({
      part,
      text: collapse(
        seenTextNodes(part)
          .filter((node) => parentOf(node) === part)
          .map((node) => node.data)
          .join(""),
      ),
    }))
    .filter(({ text }) => hasWords(text))
    .map((piece) => ({
      ...piece,
      isPrompt: PROMPT.test(piece.text) || (isPale(piece.part) && !whyDisabled(widget) && !whyDisabled(visual)),
    }));
}

/** @param {Element} widget */
export function promptOf(widget) {
  if (widget instanceof HTMLSelectElement && visualOf(widget) === widget) {
    return widget.options[0]?.value === "" ? widget.options[0].label : "";
  }
  return piecesIn(widget).find((piece) => piece.isPrompt)?.text ?? "";
}

/** What a drop-down shows as chosen. @param {Element} widget @returns {string[]} */
export function chosenIn(widget) {
  if (widget instanceof HTMLSelectElement) {
    const isStyled = visualOf(widget) !== widget;
    const labels = [...widget.selectedOptions]
      .filter((one) => one.value || !isStyled)
      .map((one) => collapse(one.label));
    // A kit that draws its choices from templates may leave the hidden options without words.
    if (!isStyled || labels.every(Boolean)) return labels;
  }
  if (roleOf(widget) === "listbox" && widget.querySelector("[role=option]")) {
    return queryAll("[role=option][aria-selected=true]", widget).map(textOf);
  }
  const shown = shownByInput(widget);
  if (shown) return [shown];
  const pieces = piecesIn(widget).filter((piece) => !piece.isPrompt);
  const value = pieces.length > 1 && !chipsIn(widget).length ? besideBadges(pieces, visualOf(widget)) : null;
  return (value ? [value] : pieces).map(({ text }) => text);
}

/** The one piece of plain text among pieces that each have a ground or an outline of their own. A count, as in "+2",
 * makes those chips. @template {{part: Element, text: string}} T @param {T[]} pieces @param {Element} whole */
export function besideBadges(pieces, whole) {
  const isBadge = (/** @type {T} */ { part }) =>
    lineage(part, 3).some(
      (above) =>
        above !== whole &&
        (hasFill(above) || hasOutline(above)) &&
        pieces.every((other) => other.part === part || !holds(above, other.part)),
    );
  const plain = pieces.filter((piece) => !isBadge(piece));
  return pieces.length > 1 && plain.length === 1 && !TALLY.test(plain[0].text) ? plain[0] : null;
}

/** The choice, where a drop-down keeps it in its input rather than beside it. @param {Element} widget */
export function shownByInput(widget) {
  const input = inputOf(widget);
  if (!input || !isTextInput(input) || !input.value) return "";
  const isDrawn = piecesIn(widget).some((piece) => !piece.isPrompt);
  const wins = !isDrawn || rangeEndsOf(widget).length || (isSeen(input) && !chipsIn(widget).length);
  return wins ? collapse(input.value) : "";
}

/** The row of one-character boxes that an input starts, or just the input. @param {HTMLInputElement} input */
export function codeBoxesOf(input) {
  const isBox = (/** @type {Element} */ one) =>
    one instanceof HTMLInputElement && isSeen(one) && (one.maxLength === 1 || one.getBoundingClientRect().width < 64);
  if (!isBox(input)) return [input];
  const group = closest(parentOf(input), (above) => above.querySelectorAll("input:not([type=hidden])").length > 1);
  const boxes = /** @type {HTMLInputElement[]} */ (
    group ? queryAll("input", group).filter(isRendered).filter(isTextInput) : []
  );
  const run = group?.matches("tr") ? [input] : boxes.slice(boxes.indexOf(input));
  const isApart = (/** @type {HTMLInputElement} */ one) =>
    one.labels?.length || !onSameLine(rectOf(one), rectOf(input));
  const stop = run.findIndex((one) => !isBox(one) || (one !== input && isApart(one)));
  const row = stop < 0 ? run : run.slice(0, stop);
  return row.length >= 4 || (row.length > 1 && input.maxLength === 1) ? row : [input];
}

/** The lines that an editor has drawn, with their indentation and without the gutter. @param {Element} editor */
function codeIn(editor) {
  /** @type {Map<number, string>} */
  const lines = new Map();
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
    const part = node.parentElement;
    if (!part || !isRendered(part) || styleOf(part).visibility !== "visible" || part.matches("textarea")) continue;
    if (closest(part, hasEditContext)) continue;
    const isCaret = !node.data.trim() && positionOf(part) === "absolute";
    if (isCaret || cursorOf(part) !== "text") continue;
    const middle = (inkOf(node).top + Math.min(inkOf(node).bottom, inkOf(node).top + 20)) / 2;
    const line = [...lines.keys()].find((known) => Math.abs(known - middle) < 6) ?? middle;
    lines.set(line, (lines.get(line) ?? "") + node.data.replaceAll("\u00a0", " ").replaceAll("\u200b", ""));
  }
  return [...lines]
    .sort(([a], [b]) => a - b)
    .map(([, text]) => text)
    .join("\n");
}

/** The text in a field, exactly. @param {Element} input */
export function typedIn(input) {
  const editor = editorAround(input);
  if (editor) return codeIn(editor);
  if (isTextInput(input)) return input.value;
  const isHint = (/** @type {Element} */ part) => part.matches("[contenteditable=false][aria-hidden=true]");
  // An editor may keep its text transparent, under a coloured copy.
  return linesOf(input, { instead: (part) => (isHint(part) ? "" : undefined), anyColour: true }).join("\n");
}

/** @param {Element} element @returns {boolean | "mixed" | null} */
export function checkedState(element) {
  if (isNativeToggle(element)) return element.indeterminate ? "mixed" : element.checked;
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (state === "mixed") return state;
  if (state !== null) return state === "true";
  const toggle = toggleOf(element);
  if (toggle !== element) return checkedState(toggle);
  return knobState(element) ?? (TOGGLE_ROLES.has(roleOf(element)) ? false : null);
}

/** The one checkbox or switch that a row holds or a drawing stands for; else the element. @param {Element} element */
export function toggleOf(element) {
  if (element.matches("input, [aria-checked], [aria-pressed]")) return element;
  const inner = queryAll("input[type=checkbox], input[type=radio], [aria-checked]", element);
  if (inner.length === 1) return inner[0];
  const field = lineage(element, 2)
    .map((above) => fieldOfVisual(above))
    .find(Boolean);
  return field && isNativeToggle(field) ? field : element;
}

/** A field's value as one text; null for anything that is not a field. @param {Element} element */
export function valueIn(element) {
  const role = roleOf(element);
  if (TOGGLE_ROLES.has(role)) return String(checkedState(element));
  if (isFileInput(element)) return [...(element.files ?? [])].map((file) => file.name).join(", ");
  if (isDropDown(element)) return chosenIn(element).join(", ");
  if (isTextInput(element) || isEditingHost(element)) {
    const input = inputOf(element) ?? element;
    if (input instanceof HTMLIFrameElement) return framedText(input) ?? typedIn(element);
    const boxes = input instanceof HTMLInputElement && input.value.length === 1 ? codeBoxesOf(input) : [input];
    const typed = boxes.map(typedIn).join("");
    if (typed || editorAround(input)) return typed;
    // A box may put its input away and draw the value in its place.
    return (isSeen(input) ? chipsIn(element) : chosenIn(element)).join(", ");
  }
  if (/^(slider|spinbutton|progressbar)$/.test(role || drawnRole(element)) && sliderLevel(element) !== null) {
    return element.getAttribute("aria-valuetext") ?? String(sliderLevel(element));
  }
  return role === "textbox" || role === "searchbox" ? textOf(element) : null;
}

/** @param {HTMLIFrameElement} frame */
function framedText(frame) {
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText keeps paragraphs apart
  return frame.contentDocument?.body?.innerText.trim();
}

/** Where a slider stands. @param {Element} slider */
export function sliderLevel(slider) {
  const readout = drawnRole(slider) === "slider" && readoutOf(slider);
  if (readout) return Number.parseFloat(textOf(readout));
  // Some kits keep only the thumb's tooltip up to date.
  const tips = queryAll("[aria-describedby]", slider).flatMap((thumb) => referenced(thumb, "aria-describedby"));
  const said = [
    slider.getAttribute("aria-valuenow"),
    ...tips.map((tip) => tip.textContent),
    ...lineage(slider, 2).map((one) => one.getAttribute("aria-valuetext")),
  ];
  return said.map((text) => Number.parseFloat(text ?? "")).find(Number.isFinite) ?? null;
}

/** Pieces that come with something to remove them by. @param {Element} widget */
export function chipsIn(widget) {
  return piecesIn(widget).flatMap(({ part, text, isPrompt }) =>
    !isPrompt && removerOf(part, visualOf(widget)) ? text : [],
  );
}

/** The little cross of a chip. @param {Element} part @param {Element} visual */
export function removerOf(part, visual) {
  const chip = closest(
    part,
    (above) => above === visual || hasFill(above) || above.matches("li, :has(> button, > [role=button])"),
  );
  if (!chip || chip.querySelector("input") || rectOf(chip).width > rectOf(visual).width - 8) return null;
  const isCross = (/** @type {Element} */ one) =>
    isSeen(one) &&
    !hasWords(textOf(one).replace(REMOVE_ICON, "")) &&
    one.getBoundingClientRect().width <= 32 &&
    (one.matches("button, a, svg, i, [role=button], [role=img]") ||
      startsPointer(one) ||
      /^[×✕✖x]$/i.test(textOf(one)));
  return queryAll("*", chip).find(isCross) ?? null;
}

/** @param {Element} element */
export function isPassword(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  // "Show password" turns the type into text.
  const declared = element.type === "password" || /password/.test(element.getAttribute("autocomplete") ?? "");
  if (declared) oncePasswords.add(element);
  return oncePasswords.has(element) || styleOf(element).getPropertyValue("-webkit-text-security") !== "none";
}

/** @type {WeakSet<Element>} */
const oncePasswords = new WeakSet();
