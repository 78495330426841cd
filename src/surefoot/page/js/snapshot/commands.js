// What Python can ask for taking, restoring and auditing a snapshot.
import { hold } from "../core/handles.js";
import { placeOfFrame } from "../dom/aim.js";
import { freePoints, hitAt, receives } from "../dom/layers.js";
import { surfaceAt, wantsPage } from "../vision/surfaces.js";
import { distancesTo, isTurned, judgeAim, judgePoint, pointsOf } from "./hit-test.js";
import {
  assume,
  guessesFor,
  handlesUpFrom,
  hasDrawnRegion,
  hasEmptyComponents,
  nudgePane,
  volatileBoxes,
} from "./lost-state.js";
import { comeToRest, documentLoaded, finishRestore, restoreDom, scrollPageTo } from "./restore-dom.js";
import { rulesOfLink, screenOfPage, serializeDom } from "./serialize-dom.js";
import { noteElementStates, placesThatMoved } from "./stability.js";

/** @type {Element | null} */
let announced = null;

/** An event is how another script's element gets into this world. @param {Event} event */
function onAnnouncement(event) {
  event.stopImmediatePropagation();
  [announced] = /** @type {Element[]} */ (event.composedPath());
}

export const AUDIT_COMMANDS = {
  ...{ distancesTo, judgeAim, judgePoint, pointsOf, surfaceAt, wantsPage },
  ...{ serializeDom, noteElementStates, placesThatMoved, rulesOfLink, screenOfPage },
  ...{ comeToRest, documentLoaded, finishRestore, scrollPageTo, restoreDom },
  ...{ assume, volatileBoxes, guessesFor, handlesUpFrom, hasDrawnRegion, hasEmptyComponents, nudgePane },
  placeOfFrame: (/** @type {Element} */ frame) => ({ ...placeOfFrame(frame), isTurned: isTurned(frame) }),
  markUnread: (/** @type {Element} */ frame) => frame.setAttribute("data-surefoot-unread", ""),
  /** @param {Element} element @param {[number, number]} point */
  isReachedAt: (element, point) => receives(element, hitAt(...point)),
  firstInSight: (/** @type {Element[]} */ all) => all.findIndex((one) => freePoints(one, 1).points.length),
  addressOfDocument: () => location.href,
  /** @param {string} type */
  awaitAnnouncement(type) {
    announced = null;
    addEventListener(type, onAnnouncement, true);
  },
  /** @param {string} type */
  takeAnnounced(type) {
    removeEventListener(type, onAnnouncement, true);
    return announced && hold(announced);
  },
};
