// What Python asks of a frame when it works with pixels.
import { captchasHere, isCaptcha } from "./captchas.js";
import { closest, parentOf } from "./dom.js";
import { readOut } from "./fields.js";
import { framesIn } from "./find.js";
import { describeSurface, isMoreToCome, isSurface, surfaceOf, surfacesIn } from "./opaque.js";
import { bitmapOf, liftCovers, mappingOf, screenPlaceOf, scrollBack, scrollsAround } from "./opaque-sight.js";
import { controlsOnScreen, keyboardHolder, movedSince, noteStance, receiverAt, thingAt } from "./points.js";
import { refCounter, refFor } from "./refs.js";
import { sight } from "./sightings.js";
import { keyOf, likeness, phrase, withoutCount } from "./words.js";

/** @type {Record<string, (...args: any[]) => unknown>} */
export const PIXEL_COMMANDS = {
  ...{ bitmapOf, liftCovers, mappingOf, screenPlaceOf, scrollBack, scrollsAround },
  ...{ controlsOnScreen, keyboardHolder, movedSince, noteStance, receiverAt, thingAt },
  ...{ isCaptcha, isMoreToCome, surfacesIn },
  sightWithSurfaces: (texts) => ({ ...sight(texts), surfaces: surfacesIn(false, null).surfaces }),
  captchasIn: () => ({ boxes: captchasHere().map((one) => screenPlaceOf(one).box), frames: framesIn() }),
  asSurface(element) {
    const surface = surfaceOf(element);
    return surface && describeSurface(surface);
  },
  readOutOrSurface: (element) => ({ ...readOut(element), is_surface: element.matches("canvas") && isSurface(element) }),
  asHolder: (frame) => describeSurface(frame),
  isStandIn: (element) => closest(parentOf(element), (above) => above.matches("canvas")) !== null,
  screenSize: () => [innerWidth, innerHeight],
  refOf(element, lastRef) {
    refCounter.last = lastRef;
    return { ref: refFor(element), lastRef: refCounter.last };
  },
  // Drawn text is compared here, so that one set of rules holds for it and for elements.
  whichAreNamed: (texts, name) =>
    texts.map((/** @type {string} */ text) => [text, withoutCount(text)].map(keyOf).includes(keyOf(name))),
  whichSay: (texts, wanted) => texts.map(phrase(wanted)),
  howAlike: (texts, name) => texts.map((/** @type {string} */ text) => likeness(keyOf(name), keyOf(text))),
};
