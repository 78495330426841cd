// What a control holds.
import { closest, holds, parentOf, queryAll, styleOf } from "./dom.js";
import { editorAround, faceOf, inputOf, isFileInput, isNativeToggle, isTextInput } from "./faces.js";
import { isEditingHost, roleOf, startsPointer, TOGGLE_ROLES } from "./roles.js";
import { isIconFont, linesOf, seenTextNodes, textOf } from "./text.js";
import { isRendered, isSeen, whyDisabled } from "./visibility.js";
import { collapse, hasWords } from "./words.js";

const PROMPT =
  /^(?:[-—\s]*(?:请选择|请输入|please (?:select|choose))|(?:select|choose|search)\b.*(?:\.\.\.|…)$|select$)/i;

/** @param {Element} element */
export function isDropDown(element) {
  if (element instanceof HTMLSelectElement || /^(combobox|listbox)$/.test(roleOf(element))) return true;
  if (element.matches("[aria-haspopup=listbox], [aria-haspopup=tree]")) return true;
  return element instanceof HTMLInputElement && element.readOnly && styleOf(element).cursor === "pointer";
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
  const face = faceOf(widget);
  const isList = (/** @type {Element} */ part) =>
    part !== face &&
    holds(face, part) &&
    (part.matches("[role=listbox], [role=tree], [role=menu], label") || hangsOut(part, face));
  const parts = new Set(seenTextNodes(face).flatMap((node) => parentOf(node) ?? []));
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
      isPrompt: PROMPT.test(piece.text) || (isPale(piece.part) && !whyDisabled(widget) && !whyDisabled(face)),
    }));
}

/** @param {Element} part @param {Element} face */
function hangsOut(part, face) {
  if (!/absolute|fixed/.test(styleOf(part).position)) return false;
  const [inner, outer] = [part.getBoundingClientRect(), face.getBoundingClientRect()];
  return inner.bottom > outer.bottom + 12 || inner.top < outer.top - 12;
}

/** @param {Element} widget */
export function promptOf(widget) {
  if (widget instanceof HTMLSelectElement && faceOf(widget) === widget) {
    return widget.options[0]?.value === "" ? widget.options[0].label : "";
  }
  return piecesIn(widget).find((piece) => piece.isPrompt)?.text ?? "";
}

/** What a drop-down shows as chosen. @param {Element} widget @returns {string[]} */
export function chosenIn(widget) {
  if (widget instanceof HTMLSelectElement) {
    const isDressed = faceOf(widget) !== widget;
    return [...widget.selectedOptions].filter((one) => one.value || !isDressed).map((one) => collapse(one.label));
  }
  if (roleOf(widget) === "listbox" && widget.querySelector("[role=option]")) {
    return queryAll("[role=option][aria-selected=true]", widget).map(textOf);
  }
  const drawn = piecesIn(widget).flatMap((piece) => (piece.isPrompt ? [] : piece.text));
  const input = inputOf(widget);
  return drawn.length || !input || !isTextInput(input) || !input.value ? drawn : [collapse(input.value)];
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
  const run = boxes.slice(boxes.indexOf(input));
  const stop = run.findIndex((one) => !isBox(one) || (one !== input && one.labels?.length));
  const row = stop < 0 ? run : run.slice(0, stop);
  return row.length >= 4 || (row.length > 1 && input.maxLength === 1) ? row : [input];
}

/** @param {Element} editor */
function codeIn(editor) {
  const isGutter = (/** @type {Element} */ part) =>
    part.matches("textarea") || (/^[\d\s]+$/.test(textOf(part)) && styleOf(part).cursor !== "text");
  return linesOf(editor, { anyColumn: true, instead: (part) => (isGutter(part) ? "" : undefined) }).join("\n");
}

/** The text in a field, exactly. @param {Element} input */
export function typedIn(input) {
  const editor = editorAround(input);
  if (editor) return codeIn(editor);
  if (isTextInput(input)) return input.value;
  const isHint = (/** @type {Element} */ part) => part.matches("[contenteditable=false][aria-hidden=true]");
  return linesOf(input, { instead: (part) => (isHint(part) ? "" : undefined) }).join("\n");
}

/** @param {Element} element @returns {boolean | "mixed" | null} */
export function checkedState(element) {
  if (isNativeToggle(element)) return element.indeterminate ? "mixed" : element.checked;
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (state === "mixed") return state;
  if (state !== null) return state === "true";
  const inner = queryAll("input, [aria-checked]", element).filter((one) =>
    one.matches("[type=checkbox], [type=radio], [aria-checked]"),
  );
  if (inner.length === 1) return checkedState(inner[0]);
  if (TOGGLE_ROLES.has(roleOf(element))) return false;
  return drawnState(element);
}

/** A switch with no input and no ARIA shows its state by the side that its knob is on. @param {Element} element */
function drawnState(element) {
  const track = element.getBoundingClientRect();
  const isPill = track.width >= track.height * 1.5 && track.width <= track.height * 3.5 && track.height <= 44;
  if (!isPill || Number.parseFloat(styleOf(element).borderTopLeftRadius) < track.height / 3) return null;
  const isKnob = (/** @type {{width: number, height: number}} */ { width, height }) =>
    Math.abs(width - height) < 4 && height > track.height / 2;
  const knob = queryAll("*", element)
    .map((part) => part.getBoundingClientRect())
    .find(isKnob);
  if (knob) return knob.left + knob.right > track.left + track.right;
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    const [width, height, left, margin] = [style.width, style.height, style.left, style.marginLeft].map(
      Number.parseFloat,
    );
    if (!isKnob({ width, height })) continue;
    return (left || 0) + (margin || 0) + new DOMMatrix(style.transform).e + width / 2 > track.width / 2;
  }
  return null;
}

/** A field's value as one text; null for anything that is not a field. @param {Element} element */
export function valueIn(element) {
  const role = roleOf(element);
  if (TOGGLE_ROLES.has(role)) return String(checkedState(element));
  if (isFileInput(element)) return [...(element.files ?? [])].map((file) => file.name).join(", ");
  if (isDropDown(element)) return chosenIn(element).join(", ");
  if (isTextInput(element) || isEditingHost(element)) {
    const input = inputOf(element) ?? element;
    if (input instanceof HTMLIFrameElement) return input.contentDocument?.body?.innerText ?? typedIn(element);
    const boxes = input instanceof HTMLInputElement && input.value.length === 1 ? codeBoxesOf(input) : [input];
    return (
      boxes.map(typedIn).join("") || (isTextInput(input) && !editorAround(input) ? chipsIn(element).join(", ") : "")
    );
  }
  if (/^(slider|spinbutton|progressbar)$/.test(role) && element.hasAttribute("aria-valuenow")) {
    return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  }
  return role === "textbox" || role === "searchbox" ? textOf(element) : null;
}

/** Pieces that come with something to remove them by. @param {Element} widget */
export function chipsIn(widget) {
  return piecesIn(widget).flatMap(({ part, text, isPrompt }) =>
    !isPrompt && removerOf(part, faceOf(widget)) ? text : [],
  );
}

/** The little cross of a chip. @param {Element} part @param {Element} face */
export function removerOf(part, face) {
  const chip = closest(
    part,
    (above) => above === face || !/^rgba\(.*, 0\)$/.test(styleOf(above).backgroundColor) || above.matches("li"),
  );
  if (!chip || chip === face || chip.querySelector("input")) return null;
  const isCross = (/** @type {Element} */ one) =>
    isSeen(one) &&
    !hasWords(textOf(one).replace(/^(x|close|cancel|clear)$/i, "")) &&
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
