// What the icons say in a cell or a value that has no text.

import { rectOf } from "../core/geometry.js";
import { FIELDS } from "../core/selectors.js";
import { channelsOf, styleOf } from "../core/style.js";
import { holds, outermost, queryAll } from "../core/tree.js";
import { controlAround } from "./roles.js";
import { iconText } from "./text.js";
import { isSeen } from "./visibility.js";

const LARGEST_ICON = 32;
const ICON_CLASS =
  /(?:icons?|\b(?:fa|bi|mdi|lucide|feather|pi|ri|ti))-(?!(?:fw|solid|regular|light|only|xs|sm|md|lg|xl|small|large)\b)([a-z][\w-]*)/;
const YES_OR_NO = /(^|[-_])(check|tick|ok|yes|true|success|on|cross|times|xmark|no|false|fail|error|off)($|[-_])/;
/** Only their colour means something. */
const PLAIN_SHAPE = /^(circle|dot|square|status|record)(-fill(ed)?)?$/;
const HUES = "red orange yellow green green green blue blue blue purple purple red".split(" ");

/** The name of the file that it is drawn from. That of a sprite sheet would say nothing about this icon.
 * @param {Element} part */
function pictureName(part) {
  const { content, maskImage, backgroundImage, backgroundPosition } = styleOf(part);
  const isShifted = /-\d/.test(backgroundPosition);
  const drawn = /url\("(.*?)"\)/.exec(`${content} ${maskImage} ${isShifted ? "" : backgroundImage}`)?.[1];
  const address = drawn ?? (part instanceof HTMLImageElement ? part.currentSrc : "");
  const file = /^(?:https?|file):[^?#]*\/([a-z][\w-]{1,39})(?:[.@]\w+)*\.\w+(?:[?#]|$)/i.exec(address)?.[1] ?? "";
  return /sprite|icons|\d{4}/i.test(file) ? "" : file;
}

/** What an icon is called by its class, its symbol or its file. @param {Element} element */
export function iconName(element) {
  const parts = [element, ...queryAll("i, span, svg, use", element)];
  const marks = parts.map((part) => ["class", "href", "xlink:href"].map((name) => part.getAttribute(name))).join(" ");
  return (
    ICON_CLASS.exec(marks)?.[1] ??
    parts.map((part) => part.getAttribute("data-icon")).find(Boolean) ??
    [...parts, ...queryAll("img", element)].filter(isSeen).map(pictureName).find(Boolean) ??
    /#([a-z][\w-]*)/.exec(marks)?.[1] ??
    ""
  );
}

/** Nothing for black, white and grey. @param {number} red @param {number} green @param {number} blue */
export function hueName(red, green, blue) {
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 48) return "";
  const turns = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * Math.PI);
  return HUES[Math.round((turns + 1) * HUES.length) % HUES.length];
}

/** @param {Element} icon */
function colourName(icon) {
  const shape = icon.querySelector("svg :not(g, defs, title)") ?? (icon.matches("svg") ? icon.lastElementChild : null);
  const style = styleOf(shape ?? icon);
  const paints = shape ? [style.fill, style.stroke] : [style.backgroundColor, glyphOf(icon) && style.color];
  for (const [red, green, blue, alpha] of paints.map((paint) => channelsOf(paint) ?? [0, 0, 0, 0])) {
    if (alpha >= 0.5 && hueName(red, green, blue)) return hueName(red, green, blue);
  }
  return "";
}

/** @param {Element} icon */
function glyphOf(icon) {
  return /\p{Co}/u.exec(icon.textContent + getComputedStyle(icon, "::before").content)?.[0] ?? "";
}

/** A few characters that are the same for the same drawing. @param {Element} icon */
function drawingCode(icon) {
  const { backgroundImage, backgroundPosition } = styleOf(icon);
  const shapes = queryAll("svg *", icon).map(
    (part) => part.getAttribute("d") ?? part.getAttribute("points") ?? part.localName,
  );
  const drawing =
    shapes.join() + glyphOf(icon) + (backgroundImage === "none" ? "" : backgroundImage + backgroundPosition);
  const hash = [...drawing].reduce((sum, character) => (sum * 31 + (character.codePointAt(0) ?? 0)) % 65_521, 0);
  return drawing && hash.toString(16);
}

/** @param {Element} icon @param {Element} holder */
function unlabelledIconWords(icon, holder) {
  const name = iconName(icon);
  const control = controlAround(icon);
  // The icon of a button is what it does, and no data.
  if (control && holds(holder, control)) return YES_OR_NO.test(name) ? name : "";
  if (name && !PLAIN_SHAPE.test(name)) return name;
  const parts = [icon, ...queryAll("*", icon)];
  const [colour, code] = [colourName, drawingCode].map((tell) => parts.map(tell).find(Boolean) ?? "");
  return colour || code || name ? `${colour} ${name || `icon ${code}`}`.trim() : "";
}

/** Their labels; or else, with `mayDescribe`, their names or looks.
 * @param {Element} holder @param {boolean} mayDescribe */
export function iconWordsIn(holder, mayDescribe) {
  const parts = [...holder.querySelectorAll("*")].filter((part) => rectOf(part).width > 1 && isSeen(part));
  // A button's title beats the name of the picture on it.
  const labels = outermost(parts.filter((part) => iconText(part) && !part.matches(FIELDS))).map(iconText);
  if (labels.length || !mayDescribe || holder.querySelector(FIELDS)) return [...new Set(labels)].join(" ");
  // A picture in the middle of a wide box is an icon too.
  const isNarrow = (/** @type {Element} */ part) =>
    rectOf(part).width <= LARGEST_ICON ||
    (styleOf(part).backgroundRepeat === "no-repeat" && styleOf(part).backgroundImage.startsWith("url("));
  const isIcon = (/** @type {Element} */ part) =>
    rectOf(part).height <= LARGEST_ICON &&
    isNarrow(part) &&
    !part
      .getAnimations({ subtree: true })
      .some((one) => one.effect?.getTiming().iterations === Number.POSITIVE_INFINITY);
  return outermost(parts.filter(isIcon))
    .map((icon) => unlabelledIconWords(icon, holder))
    .filter(Boolean)
    .join(" ");
}
