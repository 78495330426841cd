// What Python asks of a frame when it works with pixels.
import { keyOf, phrase, similarity, withoutCount } from "../core/matching.js";
import { closest, parentOf } from "../core/tree.js";
import { refCounter, refFor } from "../dom/refs.js";
import { framesIn } from "../locate/find.js";
import { sight } from "../wait/visible-text.js";
import { readOut } from "../widgets/fields.js";
import { captchasHere, isCaptcha } from "./captchas.js";
import { bitmapOf, hideCovers, mappingOf, screenPlaceOf, scrollBack, scrollsAround } from "./expose.js";
import { describeSurface, isMoreToCome, isSurface, surfaceOf, surfacesIn } from "./opaque.js";
import { controlsOnScreen, keyboardHolder, movedSince, noteScrollState, receiverAt, thingAt } from "./points.js";

/** @type {Record<string, (...args: any[]) => unknown>} */
export const PIXEL_COMMANDS = {
  ...{ bitmapOf, hideCovers, mappingOf, screenPlaceOf, scrollBack, scrollsAround },
  ...{ controlsOnScreen, keyboardHolder, movedSince, noteScrollState, receiverAt, thingAt },
  ...{ isCaptcha, isMoreToCome, surfacesIn },
  sightWithSurfaces: (texts) => ({ ...sight(texts), surfaces: surfacesIn(false, null).surfaces }),
  captchasIn: () => ({ boxes: captchasHere().map((one) => screenPlaceOf(one).box), frames: framesIn() }),
  asSurface(element) {
    const surface = surfaceOf(element);
    return surface && describeSurface(surface);
  },
  readOutOrSurface: (element) => ({ ...readOut(element), is_surface: element.matches("canvas") && isSurface(element) }),
  asHolder: (frame) => describeSurface(frame),
  isCanvasFallback: (element) => closest(parentOf(element), (above) => above.matches("canvas")) !== null,
  screenSize: () => [innerWidth, innerHeight],
  refOf(element, lastRef) {
    refCounter.last = lastRef;
    return { ref: refFor(element), lastRef: refCounter.last };
  },
  // Drawn text is compared here, so that one set of rules holds for it and for elements.
  whichAreNamed: (texts, name) =>
    texts.map((/** @type {string} */ text) => [text, withoutCount(text)].map(keyOf).includes(keyOf(name))),
  whichSay: (texts, wanted) => texts.map(phrase(wanted)),
  howAlike: (texts, name) => texts.map((/** @type {string} */ text) => similarity(keyOf(name), keyOf(text))),
};
