// Listens to a person in one document, ahead of the page's own listeners. Only `surefoot record` loads this.
import { api } from "../api.js";
import { refresh } from "../core/bridge.js";
import { forget } from "../core/cache.js";
import { held } from "../core/handles.js";
import { hitAt } from "../dom/layers.js";
import { widgetOf } from "../dom/visuals.js";
import { amendMove, latestMove, recording, tellPageText, tellPython } from "./channel.js";
import { endWork } from "./entries.js";
import { awaitFiles, fileOfMove } from "./files.js";
import { noteHover, sampleWhatShows } from "./hovers.js";
import { onEdit, onInput, onKeyDown, onKeyUp } from "./keys.js";
import { namingOf } from "./naming.js";
import { markPointed, onCopy, setPointing, takePointed } from "./picking.js";
import { fieldAt, onDrop, onMouseDown, onPointerMove, onPress, onRelease } from "./pointer.js";
import { onWheel } from "./scrolling.js";
import { isToolbar, markBox, shiftToolbar, showToolbar, toolAt, withoutToolbar } from "./toolbar.js";

const PRESS_EVENTS = /^(pointer(down|up)|mouse(down|up)|(aux|dbl)?click|contextmenu)$/;

/** @type {Record<string, ((event: any) => void) | null>} */
const PERSON_EVENTS = {
  ...{ pointerdown: onPress, mousedown: onMouseDown, pointerup: onRelease, pointerover: onPointerOver },
  ...{ pointermove: onPointerMove, dragstart: onPointerMove, drop: onDrop, dragend: onRelease, wheel: onWheel },
  ...{ keydown: onKeyDown, keyup: onKeyUp, beforeinput: onEdit, paste: onEdit, input: onInput, copy: onCopy },
  invalid: () => amendMove(latestMove(), { refused: true }),
  ...{ mouseup: null, click: null, auxclick: null, dblclick: null, contextmenu: null },
};

/** Whether the press under way is the recorder's own, of which the page must hear nothing. */
let isOwnPress = false;
/** @type {MouseEvent | null} */
let toolbarGrip = null;
let isLookDue = false;
let lookCost = 0;

/** @param {PointerEvent} event */
function onPointerOver({ clientX, clientY, buttons }) {
  const hit = buttons ? null : hitAt(clientX, clientY);
  if (!hit) return;
  noteHover(hit);
  lookSoon();
}

/** Looks at the page, but spends no more than a tenth of the time on that. */
function lookSoon() {
  if (isLookDue) return;
  isLookDue = true;
  setTimeout(lookAtPage, Math.max(80, lookCost * 10));
}

function lookAtPage() {
  isLookDue = false;
  if (recording.isOver || !document.body) return;
  const start = performance.now();
  refresh();
  sampleWhatShows();
  tellPageText();
  showToolbar();
  lookCost = performance.now() - start;
}

/** Works the toolbar and the pointing. Whether the event was for them. @param {Event} event */
function isForRecorder(event) {
  if (event instanceof KeyboardEvent) {
    isOwnPress = false;
    if (recording.mode && event.type === "keydown" && event.key === "Escape") setPointing("");
    else return false;
  }
  if (!(event instanceof MouseEvent)) return event instanceof KeyboardEvent;
  if (event.type === "pointerdown") pressRecorder(event);
  else if (event.type === "pointerup" && toolbarGrip) {
    toolbarGrip = null;
    tellPython("mode", { place: recording.place });
  } else if (event.type === "pointermove" && toolbarGrip) {
    shiftToolbar(event.clientX - toolbarGrip.clientX, event.clientY - toolbarGrip.clientY);
    toolbarGrip = event;
  } else if (event.type === "pointermove" && recording.mode) toolAt(event) ? markBox(null) : markPointed(event);
  return isOwnPress && PRESS_EVENTS.test(event.type);
}

/** @param {MouseEvent} event */
function pressRecorder(event) {
  const tool = toolAt(event);
  isOwnPress = tool !== "" || recording.mode !== "";
  if (tool === "bar") toolbarGrip = event;
  else if (tool === "finish") {
    endWork();
    tellPageText();
    tellPython("finish");
  } else if (tool) setPointing(tool === recording.mode ? "" : tool);
  else if (recording.mode) takePointed(event);
}

/** @param {Event} event */
function onPersonEvent(event) {
  if (!event.isTrusted || recording.isOver) return;
  const handle = () => {
    if (!isForRecorder(event)) return PERSON_EVENTS[event.type]?.(event);
    event.stopImmediatePropagation();
    // Cancelling `pointerdown` would only hide the `mousedown`, which is what moves the focus.
    if (event.type !== "pointerdown") event.preventDefault();
  };
  refresh();
  try {
    if (/^pointer(move|over)$/.test(event.type)) handle();
    else withoutToolbar(handle);
  } catch (error) {
    tellPython("fault", { during: event.type, cause: error instanceof Error ? error.name : "" });
  } finally {
    forget();
  }
  if (!/move|over/.test(event.type)) lookSoon();
}

/** @param {Event} event */
function onNavigate(event) {
  const { navigationType, userInitiated } = /** @type {any} */ (event);
  if (event.isTrusted && navigationType === "traverse" && !userInitiated) tellPython("traverse");
}

/** Again and again, since `document.open()` takes all listeners away. */
function listenToPerson() {
  for (const type of Object.keys(PERSON_EVENTS))
    addEventListener(type, onPersonEvent, { capture: true, passive: type === "wheel" });
  for (const type of ["load", "resize", "scrollend", "transitionend", "animationend"])
    addEventListener(type, lookSoon, true);
  addEventListener("DOMContentLoaded", onParsed, true);
  Reflect.get(window, "navigation")?.addEventListener("navigate", onNavigate);
}

function onParsed() {
  lookAtPage();
  tellPython("parsed");
}

performance.addEventListener("surefoot:closing", () => window === window.top && tellPython("closing"));
performance.addEventListener("surefoot:traversing", () => tellPython("traversing"));

// The protocol finds every closed shadow root, and the toolbar's must stay unknown.
const { adopt: adoptAnyRoot } = api;
api.adopt = (root) => (isToolbar(root.host) ? undefined : adoptAnyRoot(root));

const rewriteObserver = new MutationObserver(listenToPerson);
const changeObserver = new MutationObserver(lookSoon);

export { api };

export const recorder = {
  awaitFiles(/** @type {HTMLInputElement} */ input) {
    refresh();
    awaitFiles(input);
  },
  fileOfMove,
  isEditor: () => document.body?.isContentEditable,

  start() {
    listenToPerson();
    rewriteObserver.observe(document, { childList: true });
    changeObserver.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    if (document.readyState !== "loading") onParsed();
  },

  /** @param {Partial<typeof recording>} state */
  follow(state) {
    if (state.isOver && !recording.isOver) {
      refresh();
      endWork();
      tellPageText();
    }
    Object.assign(recording, state, { isHeard: true });
    showToolbar();
  },

  /** The field whose editor is this frame. @param {number} frame */
  nameEditor(frame) {
    refresh();
    return namingOf(fieldAt(held(frame)) ?? widgetOf(held(frame)), "fill");
  },
};
