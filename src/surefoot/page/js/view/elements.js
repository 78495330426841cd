// One control as it stands in the view: its role, name, ref, value and state, and why it cannot be used.

import { memo } from "../core/cache.js";
import { rectOf } from "../core/geometry.js";
import { collapse, hasWords, keyOf } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { positionOf, styleOf } from "../core/style.js";
import { closest, elementsOf, holds } from "../core/tree.js";
import { whyOff } from "../dom/aim.js";
import { drawnRole } from "../dom/custom-controls.js";
import { describeCover, quote, shownName, shownRole, statesOf } from "../dom/describe.js";
import { iconName } from "../dom/icons.js";
import { freePoints } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { paneOf } from "../dom/panes.js";
import { refFor } from "../dom/refs.js";
import { isControl, isEditingHost, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isDropDown, isPassword, promptOf, valueIn } from "../dom/values.js";
import { isOnScreen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { classStates, drawnNotes, SHAPES, shapeName, swatchColour } from "./appearance.js";
import { isSlot, occupantOf } from "./clickables.js";

/** vocabulary/view_lines.py says what each field holds, and prints them.
 * @typedef {Record<"ref" | "role" | "name" | "label" | "shows" | "value" | "choices" | "states" | "obstacle", string>}
 *   ViewElement */
/** Text and elements, in the order in which they are printed. @typedef {(string | ViewElement)[]} Parts */

const OPTIONS_SHOWN = 12;
const TELLING_NAME =
  /^(?!(?:btn|button|icon|ico|img|image|active|selected|left|right|small|large)$)[a-z]{3,}(?:[-_][a-z]+)*$/;

/** The notes on controls behind a modal layer, which Python shortens when there are many. @type {Set<string>} */
export const modalNotes = new Set();
const modalNote = memo((/** @type {Element} */ modal) => {
  const note = `covered by ${describeCover(modal, document.head ?? modal)}`;
  modalNotes.add(note);
  return note;
});

/** Whether the cover is a bar that the visual can be scrolled out from under.
 * @param {Element} visual @param {Element} cover */
function scrollsFree(visual, cover) {
  const pane = paneOf(visual);
  if (!pane) return false;
  const stays = (/** @type {Element} */ above) => /fixed|sticky/.test(positionOf(above)) || !holds(pane, above);
  const bar = closest(cover, (above) => !holds(above, visual) && stays(above));
  if (!bar) return false;
  const [own, over] = [rectOf(visual), rectOf(bar)];
  const below = pane.scrollHeight - pane.clientHeight - pane.scrollTop;
  const fitsAbove = over.top > own.height && below >= own.top + 2 - over.top;
  return fitsAbove || (over.bottom + own.height < innerHeight && pane.scrollTop >= over.bottom + 2 - own.bottom);
}

/** @param {Element} control */
function obstacleTo(control) {
  const off = whyOff(control);
  if (off) return off;
  const visual = visualOf(control);
  const modal = modalOver(visual);
  if (modal) return modalNote(modal);
  const cover = isOnScreen(visual) ? freePoints(control, 1).cover : null;
  const occupant = !cover && !isControl(control) && isSlot(control) && !isOnScreen(visual) && occupantOf(control);
  if (occupant) return `covered by ${describeCover(occupant, visual)}`;
  if (!cover || holds(cover, visual)) return cover && styleOf(visual).pointerEvents === "none" ? "disabled" : "";
  return scrollsFree(visual, cover) ? "" : `covered by ${describeCover(cover, visual)}`;
}

/** @param {Element} control */
function valuePart(control) {
  const value = !TOGGLE_ROLES.has(roleOf(control)) && valueIn(control);
  return !value ? "" : isPassword(control) ? "***" : collapse(quote(value, 300));
}

/** @param {Element} control */
function hintPart(control) {
  if (TOGGLE_ROLES.has(roleOf(control))) return "";
  const hint = collapse((isDropDown(control) && promptOf(control)) || (control.getAttribute("placeholder") ?? ""));
  return hint && keyOf(hint) !== keyOf(shownName(control)) ? ` hint ${quote(hint)}` : "";
}

/** @param {Element} control */
function optionsPart(control) {
  if (!(control instanceof HTMLSelectElement) || control.options.length < 2) return "";
  const offered = [...control.options].filter((option) => !option.hidden && !option.disabled);
  const labels = offered.map((option) => collapse(option.label)).filter(Boolean);
  const rest = labels.length - OPTIONS_SHOWN;
  return ` [${labels.slice(0, OPTIONS_SHOWN).join(", ")}${rest > 0 ? `, ${rest} more` : ""}]`;
}

/** A picture from a sprite sheet or a font has no name but its class or id. @param {Element} control */
function markupName(control) {
  const isPicture = (/** @type {Element} */ part) =>
    part.matches("svg, img") ||
    /url\(/.test(styleOf(part).backgroundImage + styleOf(part).content + styleOf(part).maskImage) ||
    /\p{Co}/u.test(getComputedStyle(part, "::before").content);
  const picture = [control, ...elementsOf(control)].find(isPicture);
  const names = picture ? [picture, control].flatMap((part) => [...[...part.classList].reverse(), part.id]) : [];
  return names.find((name) => TELLING_NAME.test(name)) ?? "";
}

/** The only clue to a nameless control is often what its icon is called, or its colour. @param {Element} control */
function iconPart(control) {
  if (control.matches(FIELDS) && !iconName(control)) return "";
  const icon = iconName(control) || markupName(control);
  const colour = icon || shownRole(control) === "slider" ? "" : swatchColour(control);
  return icon ? ` icon ${quote(icon)}` : colour && ` colour ${quote(colour)}`;
}

/** What an editor's toolbar would act on. @param {Element} control */
function selectionNote(control) {
  const selection = isEditingHost(control) ? getSelection() : null;
  const words = selection && holds(control, selection.anchorNode) ? collapse(selection.toString()) : "";
  return words && `selection ${quote(words, 300)}`;
}

/** `wrapper` is a control around it that has the same name, and so adds only its state.
 * @param {Element} control @param {Element | null} wrapper @returns {ViewElement} */
export function controlData(control, wrapper) {
  const name = shownName(control) || (isControl(control) ? "" : textOf(control));
  const shown = control.matches(FIELDS) || isDropDown(control) || drawnRole(control) ? "" : textOf(control);
  const differs =
    shown !== name && hasWords(shown) && !keyOf(name).includes(keyOf(shown)) && !control.querySelector(CONTROLS);
  const isTyped = control instanceof HTMLInputElement && /date|time|month|week|color|password/.test(control.type);
  const states = [isTyped ? control.type : "", ...statesOf(control), ...(wrapper ? statesOf(wrapper) : [])];
  if (!control.matches(FIELDS) && !states.some(Boolean))
    states.push(...classStates(control).filter((state) => state !== "unread"));
  const hasRole = isControl(control) || drawnRole(control);
  const role = hasRole ? shownRole(control) : control.matches(SHAPES) ? shapeName(control) : "clickable";
  const drawn = drawnNotes(control);
  states.push(...drawn);
  const value = valuePart(control);
  return {
    ref: refFor(control),
    role,
    name,
    label: role + (name ? ` ${quote(name, 200)}` : drawn.length ? "" : iconPart(control)),
    shows: differs ? ` shows ${quote(shown, 200)}` : "",
    value,
    choices: (value ? "" : hintPart(control)) + optionsPart(control),
    states: collapse([...new Set([...states, selectionNote(control)].filter(Boolean))].join(", ")),
    obstacle: obstacleTo(control),
  };
}

/** A section, a frame or a surface. @param {Element} element @param {string} role @param {string} name
 * @returns {ViewElement} */
export function regionData(element, role, name) {
  const label = name ? `${role} ${quote(name)}` : role;
  return { ref: refFor(element), role, name, label, shows: "", value: "", choices: "", states: "", obstacle: "" };
}
