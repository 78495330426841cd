import { placeOfFrame } from "./aim.js";
import { freeze, rulesOfLink, screenOfPage } from "./freezing.js";
import { hold } from "./handles.js";
import { distancesTo, isTurned, judgeAim, judgePoint, pointsOf } from "./hitting.js";
import { freePoints, hitAt, receives } from "./layers.js";
import {
  assume,
  fickleBoxes,
  guessesFor,
  handlesUpFrom,
  hasDrawnRegion,
  hasHollowComponents,
  nudgePane,
} from "./lost-state.js";
import { notePoses, placesThatMoved } from "./stillness.js";
import { surfaceAt, wantsPage } from "./surfaces.js";
import { comeToRest, documentLoaded, finishThaw, scrollPageTo, thaw } from "./thawing.js";

/** @type {Element | null} */
let announced = null;

/** An event is how another script's element gets into this world. @param {Event} event */
function hearAnnouncement(event) {
  event.stopImmediatePropagation();
  [announced] = /** @type {Element[]} */ (event.composedPath());
}

export const AUDIT_COMMANDS = {
  ...{ distancesTo, judgeAim, judgePoint, pointsOf, surfaceAt, wantsPage },
  ...{ freeze, notePoses, placesThatMoved, rulesOfLink, screenOfPage },
  ...{ comeToRest, documentLoaded, finishThaw, scrollPageTo, thaw },
  ...{ assume, fickleBoxes, guessesFor, handlesUpFrom, hasDrawnRegion, hasHollowComponents, nudgePane },
  placeOfFrame: (/** @type {Element} */ frame) => ({ ...placeOfFrame(frame), isTurned: isTurned(frame) }),
  markUnread: (/** @type {Element} */ frame) => frame.setAttribute("data-surefoot-unread", ""),
  /** @param {Element} element @param {[number, number]} point */
  isReachedAt: (element, point) => receives(element, hitAt(...point)),
  firstInSight: (/** @type {Element[]} */ all) => all.findIndex((one) => freePoints(one, 1).points.length),
  addressOfDocument: () => location.href,
  /** @param {string} type */
  awaitAnnouncement(type) {
    announced = null;
    addEventListener(type, hearAnnouncement, true);
  },
  /** @param {string} type */
  takeAnnounced(type) {
    removeEventListener(type, hearAnnouncement, true);
    return announced && hold(announced);
  },
};
