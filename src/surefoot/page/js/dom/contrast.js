// Text in the colour of what is behind it.
import { memo } from "../core/cache.js";
import { hasArea, inkOf, overlap, rectOf } from "../core/geometry.js";
import { channelsOf, hasFill, isTransparent, styleOf } from "../core/style.js";
import { holds, lineage, parentOf, queryAll } from "../core/tree.js";

const SMALLEST_VISIBLE_DIFFERENCE = 6;

const channelsByColour = memo(channelsOf);

/** The nearest element that paints a background. @type {(element: Element) => Element} */
const backgroundOf = memo((element) => {
  const parent = parentOf(element);
  return hasFill(element) || !parent ? element : backgroundOf(parent);
});

/** Null unless it is one plain, opaque colour. */
const plainColourOf = memo((/** @type {Element} */ background) => {
  const { backgroundColor, backgroundImage, boxShadow, colorScheme } = styleOf(background);
  if (backgroundImage !== "none" || boxShadow.includes("inset")) return null;
  if (isTransparent(backgroundColor))
    return window === window.top && !/dark/.test(colorScheme) ? [255, 255, 255] : null;
  const colour = channelsOf(backgroundColor);
  return colour?.[3] === 1 ? colour.slice(0, 3) : null;
});

/** All that might be painted between a background and a text. */
const paintedPartsOf = memo((/** @type {Element} */ background) =>
  queryAll("*", background).filter(
    (part) =>
      hasFill(part) ||
      part.matches("img, svg, canvas, video, iframe, object, embed") ||
      Number.parseFloat(styleOf(part).borderTopWidth) > 4,
  ),
);

/** @param {Element} element */
function drawsShape(element) {
  return (
    styleOf(element).boxShadow.includes("inset") ||
    ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).position === "absolute")
  );
}

/** @param {Text} node @param {Element} parent */
export function blendsIn(node, parent) {
  const [style, background] = [styleOf(parent), backgroundOf(parent)];
  const behind = plainColourOf(background);
  const colour = behind && channelsByColour(style.webkitTextFillColor);
  if (!behind || !colour || behind.some((level, at) => Math.abs(level - colour[at]) >= SMALLEST_VISIBLE_DIFFERENCE))
    return false;
  if (parent instanceof SVGElement || style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px")
    return false;
  const ink = inkOf(node);
  const isUnderText = (/** @type {Element} */ part) => hasArea(overlap(rectOf(part), ink));
  const around = lineage(parent).filter((above) => holds(background, above));
  return (
    (background.matches("html, body") || isUnderText(background)) &&
    around.every((above) => styleOf(above).mixBlendMode === "normal" && !drawsShape(above)) &&
    !around.some((above) => above.previousElementSibling && drawsShape(above.previousElementSibling)) &&
    !paintedPartsOf(background).some(isUnderText)
  );
}
