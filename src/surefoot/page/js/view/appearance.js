// What only the looks of an element say: its colour, its shape, and whether it stands out as selected or unread.

import { memo } from "../core/cache.js";
import { centreOf, rectOf } from "../core/geometry.js";
import { CONTROLS } from "../core/selectors.js";
import { channelsOf, styleOf } from "../core/style.js";
import { elementsOf, parentOf, textNodesIn } from "../core/tree.js";
import { hueName } from "../dom/icons.js";
import { textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { takesPointer } from "./clickables.js";

const PLAIN_SHAPES = "circle, ellipse, rect, polygon, line";
export const SHAPES = `${PLAIN_SHAPES}, path, polyline`;
const SMALLEST_DRAWING = 60;
const MOST_PLAIN_SHAPES = 12;
/** @type {Record<string, string | undefined>} */
const COLOUR_NAMES = {
  ...{ "000000": "black", ffffff: "white", 808080: "grey", c0c0c0: "silver", ff0000: "red", 800000: "maroon" },
  ...{ ffa500: "orange", ffff00: "yellow", 808000: "olive", "00ff00": "lime", "008000": "green", "00ffff": "cyan" },
  ...{ "008080": "teal", "0000ff": "blue", "000080": "navy", ff00ff: "magenta", 800080: "purple", ffc0cb: "pink" },
  a52a2a: "brown",
};
const STATE_CLASS = /(?:^|[_-])(unread|selected|active|current)(?:$|_|-(?:row|item|tab)$)/i;
/** A negation, or a utility class that applies only in that state. */
const NO_STATE = /(^|[_-])(no|not|non|un|has)[_-]|:/;

/** Its CSS name, or else its hue and its code; nothing if it is mostly transparent. @param {string} colour */
function colourWords(colour) {
  const [red, green, blue, alpha] = channelsOf(colour) ?? [0, 0, 0, 0];
  if (alpha < 0.5) return "";
  const code = [red, green, blue].map((channel) => channel.toString(16).padStart(2, "0")).join("");
  return COLOUR_NAMES[code] ?? `${hueName(red, green, blue) || "grey"} #${code}`;
}

/** The colour of a small, squat box with nothing in it. @param {Element} element @returns {string} */
export function swatchColour(element) {
  const { width, height } = rectOf(element);
  if (Math.min(width, height) < 8 || Math.max(width, height) > Math.min(width * 2, height * 2, 120)) return "";
  const inner = element.childElementCount === 1 && element.firstElementChild;
  if (inner) return inner.firstChild ? "" : swatchColour(inner);
  const { backgroundColor, backgroundImage, maskImage } = styleOf(element);
  const hasPicture =
    `${backgroundImage}${maskImage}${getComputedStyle(element, "::before").content}` !== "nonenonenone";
  return element.firstElementChild || hasPicture || textOf(element) ? "" : colourWords(backgroundColor);
}

/** An SVG whose shapes matter: one that takes the pointer, or a few plain shapes. An icon or an illustration is none.
 * @type {(element: Element) => boolean} */
export const isDrawing = memo((element) => {
  if (element.localName !== "svg" || element.matches("[aria-hidden=true]")) return false;
  if (Math.min(rectOf(element).width, rectOf(element).height) < SMALLEST_DRAWING) return false;
  const parts = [...element.querySelectorAll("*")].slice(0, 500);
  const shapes = parts.filter((part) => part.matches(SHAPES));
  if (parts.some(takesPointer) || (takesPointer(element) && styleOf(element).cursor !== "pointer")) return true;
  const isPlain = shapes.length <= MOST_PLAIN_SHAPES && shapes.every((shape) => shape.matches(PLAIN_SHAPES));
  return isPlain && shapes.length > 0 && !element.matches("[role=img]");
});

const hasFewShapes = memo((/** @type {Element} */ svg) => svg.querySelectorAll(SHAPES).length <= MOST_PLAIN_SHAPES);

/** Of a chart's many lines and bars, only those that take the pointer are worth their tokens. @param {Element} shape */
export function isWorthListing(shape) {
  const svg = shape.closest("svg");
  return takesPointer(shape) || (svg !== null && hasFewShapes(svg));
}

/** @param {Element} shape */
export function isStraightLine(shape) {
  const { width, height } = rectOf(shape);
  return Math.min(width, height) < 2 && Math.max(width, height) > 4 && styleOf(shape).stroke !== "none";
}

/** @param {Element} shape */
export function shapeName(shape) {
  if (shape instanceof SVGPolygonElement && shape.points.length === 3) return "triangle";
  if (isStraightLine(shape)) return "line";
  const isSquare = Math.abs(rectOf(shape).width - rectOf(shape).height) < 1;
  return shape.localName === "rect" ? (isSquare ? "square" : "rectangle") : shape.localName;
}

/** @param {Element} element */
export function sizeWords(element) {
  return `${Math.round(rectOf(element).width)}x${Math.round(rectOf(element).height)}`;
}

/** The colour, size and middle of a part of a drawing, measured from the drawing's corner. @param {Element} part */
export function drawnNotes(part) {
  const drawing = part instanceof SVGElement && part.ownerSVGElement;
  if (!drawing || !isDrawing(drawing)) return [];
  const { fill, stroke } = styleOf(part.querySelector(SHAPES) ?? part);
  const [[x, y], { left, top }] = [centreOf(rectOf(part)), rectOf(drawing)];
  const colour = (part.localName !== "line" && !isStraightLine(part) && colourWords(fill)) || colourWords(stroke);
  return [colour, `${sizeWords(part)} at ${Math.round(x - left)},${Math.round(y - top)}`];
}

/** By its longest text. @type {(item: Element) => boolean} */
const isBold = memo((item) => {
  const texts = textNodesIn(item).filter((node) => node.data.trim());
  const longest = texts.reduce(
    (best, node) => (node.data.trim().length > best.data.trim().length ? node : best),
    texts[0],
  );
  const holder = longest && parentOf(longest);
  return !!holder && Number(styleOf(holder).fontWeight) >= 600;
});

const hasPlainItems = memo((/** @type {Element} */ list) =>
  elementsOf(list)
    .slice(0, 50)
    .some((item) => textOf(item) && !isBold(item) && isSeen(item)),
);

/** The states that a page gives only as classes, such as `is-selected`, here or on a list's item around it.
 * @param {Element} element */
export function classStates(element) {
  const parent = element.parentElement;
  const own = parent?.localName === "li" && parent.childElementCount === 1 ? [element, parent] : [element];
  return own.flatMap((one) => statesInClasses(one.getAttribute("class") ?? ""));
}

const statesInClasses = memo((/** @type {string} */ classes) =>
  classes
    .split(/\s+/)
    .flatMap((name) => (NO_STATE.test(name) ? [] : (STATE_CLASS.exec(name)?.[1].toLowerCase() ?? []))),
);

/** Of a row or a card. Mail programs show what is unread in bold. @param {Element} item @param {boolean} isClickable */
export function itemStates(item, isClickable) {
  const states = new Set([
    ...(item.getAttribute("aria-selected") === "true" ? ["selected"] : []),
    ...classStates(item),
  ]);
  const list = parentOf(item);
  const isRecord = (isClickable || item.querySelector(CONTROLS)) && !item.querySelector("th, [role=columnheader]");
  if (list && isRecord && !states.has("unread") && isBold(item) && hasPlainItems(list)) states.add("bold");
  return [...states].join(", ");
}
