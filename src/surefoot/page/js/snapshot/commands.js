import { hold } from "../core/handles.js";
import { placeOfFrame } from "../dom/aim.js";
import { freePoints, hitAt, receives } from "../dom/layers.js";
import { surfaceAt, wantsPage } from "../vision/surfaces.js";
import { distancesTo, isTurned, judgeAim, judgePoint, pointsOf } from "./hit-test.js";
import {
  assume,
  fickleBoxes,
  guessesFor,
  handlesUpFrom,
  hasDrawnRegion,
  hasHollowComponents,
  nudgePane,
} from "./lost-state.js";
import { comeToRest, documentLoaded, finishThaw, scrollPageTo, thaw } from "./restore-dom.js";
import { freeze, rulesOfLink, screenOfPage } from "./serialize-dom.js";
import { notePoses, placesThatMoved } from "./stability.js";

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
