// Which picture a canvas shows, so that a change in its pixels alone is a change in the view.

import { styleOf } from "../core/style.js";
import { isOnScreen } from "../dom/visibility.js";

const LONGEST_SIDE = 256;
const MOST_REMEMBERED = 200;

/** @type {WeakMap<Element, {numbers: Map<number, number>, count: number, latest: number}>} */
const picturesOf = new WeakMap();

/** Null if it holds another site's picture, which no script may read. @param {HTMLCanvasElement} canvas */
function digestOf(canvas) {
  const [width, height] = [canvas.width, canvas.height].map((side) => Math.min(side, LONGEST_SIDE));
  const copy = width && height ? new OffscreenCanvas(width, height).getContext("2d") : null;
  if (!copy) return null;
  copy.imageSmoothingQuality = "medium";
  try {
    copy.drawImage(canvas, 0, 0, width, height);
    const pixels = new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer);
    return pixels.reduce((digest, pixel) => Math.imul(digest ^ (digest >>> 15) ^ pixel, 16_777_619), 1);
  } catch {
    return null;
  }
}

/** From 1; a picture that comes again has its old number. A decorative backdrop stays at 1. @param {Element} surface */
export function pictureNumber(surface) {
  const known = picturesOf.get(surface) ?? { numbers: new Map(), count: 0, latest: 1 };
  const { position, zIndex, pointerEvents } = styleOf(surface);
  const isBackdrop = Number(zIndex) < 0 || (position === "fixed" && pointerEvents === "none");
  const digest = surface instanceof HTMLCanvasElement && !isBackdrop && isOnScreen(surface) ? digestOf(surface) : null;
  if (digest === null) return known.latest;
  if (known.numbers.size > MOST_REMEMBERED && !known.numbers.has(digest)) known.numbers.clear();
  known.latest = known.numbers.get(digest) ?? ++known.count;
  known.numbers.set(digest, known.latest);
  picturesOf.set(surface, known);
  return known.latest;
}
