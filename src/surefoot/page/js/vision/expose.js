// Getting a whole and unobstructed picture of a surface, and leaving the page as it was.
import { centreOf, coincide, edgesOf, hasArea, overlap, rectOf } from "../core/geometry.js";
import { styleOf } from "../core/style.js";
import { holds, lineage, queryAll } from "../core/tree.js";
import { placeOfFrame } from "../dom/aim.js";
import { clipperAround, isSeen, onScreenPart } from "../dom/visibility.js";
import { areLayers, isSurface } from "./opaque.js";

/** @param {Element} element */
export function screenPlaceOf(element) {
  return { box: edgesOf(rectOf(element)), shown: edgesOf(onScreenPart(rectOf(element), element)) };
}

/** How a child frame's points become this one's. @param {Element} frame */
export function mappingOf(frame) {
  const { left, top, scaleX } = placeOfFrame(frame);
  return { left, top, scale: scaleX, shown: screenPlaceOf(frame).shown };
}

/** @param {Element} element @param {Element} surface */
function liesOnSurface(element, surface) {
  const common = overlap(onScreenPart(rectOf(surface), surface), rectOf(element));
  if (!hasArea(common) || holds(element, surface) || holds(surface, element) || !isSeen(element)) return false;
  const root = /** @type {Document} */ (element.getRootNode());
  const stack = root.elementsFromPoint(...centreOf(common));
  const [ours, theirs] = [stack.indexOf(element), stack.findIndex((one) => holds(one, surface))];
  // What lets the pointer through is in no stack; a watermark and a toast are like that.
  if (ours < 0) return styleOf(element).pointerEvents === "none" && !(Number(styleOf(element).zIndex) < 0);
  return theirs < 0 || ours < theirs;
}

/** @type {Animation[]} */
let hiddenCovers = [];

/** Unpaints what lies over a surface, so that half of "Delete all" is not read as "Delete". A mask changes no
 * markup, no hit test and no judgement of what is visible. @param {Element | null} surface */
export function hideCovers(surface) {
  for (const hidden of hiddenCovers) hidden.cancel();
  const over = surface ? queryAll("body *").filter((one) => liesOnSurface(one, surface)) : [];
  const layers = over.filter((one) => surface && isSurface(one) && areLayers(surface, one));
  const covers = over.filter((one) => !layers.some((layer) => holds(one, layer)));
  const unpainted = { maskImage: "linear-gradient(transparent, transparent)" };
  hiddenCovers = covers.map((cover) => cover.animate([unpainted, unpainted], { duration: 60_000 }));
  for (const dialog of surface ? queryAll(":modal").filter((one) => !holds(one, surface)) : [])
    hiddenCovers.push(dialog.animate([unpainted, unpainted], { duration: 60_000, pseudoElement: "::backdrop" }));
  return hiddenCovers.length > 0;
}

/** A lone canvas's own pixels, which need no scrolling; null if they may not be what a person sees.
 * @param {Element} surface */
export function bitmapOf(surface) {
  const [box, style] = [rectOf(surface), styleOf(surface)];
  if (!(surface instanceof HTMLCanvasElement) || style.transform !== "none" || style.backgroundImage !== "none")
    return null;
  if (queryAll("canvas").some((other) => other !== surface && isSeen(other) && areLayers(surface, other))) return null;
  for (let clipper = clipperAround(surface); typeof clipper !== "string"; clipper = clipper.next)
    if (![clipper.x, clipper.y].includes("scroll") && !coincide(overlap(box, clipper.box), box, 2)) return null;
  const copy = document.createElement("canvas");
  Object.assign(copy, { width: box.width * devicePixelRatio, height: box.height * devicePixelRatio });
  const pen = copy.getContext("2d", { willReadFrequently: true });
  if (!pen || !surface.width || !surface.height || copy.width * copy.height > 16e6) return null;
  const [left, top] = [surface.clientLeft * devicePixelRatio, surface.clientTop * devicePixelRatio];
  pen.drawImage(surface, left, top, copy.width - 2 * left, copy.height - 2 * top);
  try {
    // WebGL forgets its picture once that is on the screen.
    const pixels = new Uint32Array(pen.getImageData(0, 0, copy.width, copy.height).data.buffer);
    if (pixels.every((pixel) => pixel === pixels[0])) return null;
  } catch (error) {
    if (error instanceof DOMException && error.name === "SecurityError") return null;
    throw error;
  }
  pen.globalCompositeOperation = "destination-over";
  for (const colour of [...lineage(surface).map((above) => styleOf(above).backgroundColor), "white"]) {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, copy.width, copy.height);
  }
  return copy.toDataURL().split(",")[1];
}

/** Of the element and each of its ancestors. @param {Element} element */
export function scrollsAround(element) {
  return lineage(element).map((pane) => [pane.scrollLeft, pane.scrollTop]);
}

/** @param {Element} element @param {number[][]} scrolls */
export function scrollBack(element, scrolls) {
  lineage(element).forEach((pane, at) => {
    const [left, top] = scrolls[at] ?? [pane.scrollLeft, pane.scrollTop];
    if (left !== pane.scrollLeft || top !== pane.scrollTop) pane.scrollTo({ left, top, behavior: "instant" });
  });
}
