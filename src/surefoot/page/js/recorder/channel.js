// What the recorder tells Python, through a binding that only this isolated world has.
import { refresh } from "../core/bridge.js";
import { pageSays } from "../locate/targets.js";

/** What Python last said: the toolbar's mode, message and place, and the values that were entered so far. */
export const recording = {
  mode: "",
  message: "",
  place: "",
  known: /** @type {string[]} */ ([]),
  isHeard: false,
  isOver: false,
};

let lastMoveKey = 0;
let lastSaid = "";

/** @param {string} type @param {object} [details] */
export function tellPython(type, details = {}) {
  if (!recording.isOver) Reflect.get(globalThis, "surefootTell")?.(JSON.stringify({ type, ...details }));
}

/** What the page says now, unless Python knows that already. A frame that is not displayed says nothing. */
export function tellPageText() {
  if (!document.documentElement) return;
  const { frames: _, ...saying } = pageSays();
  const said = innerWidth > 1 ? JSON.stringify(saying) : "{}";
  if (said !== lastSaid) tellPython("says", { saying: JSON.parse(said) });
  lastSaid = said;
}

/** A move is told at once, since its page may be gone a moment later; it is amended as more becomes known.
 * @param {object} details @returns {number} its key */
export function beginMove(details) {
  tellPageText();
  tellPython("move", { key: ++lastMoveKey, at: Date.now() / 1000, ...details });
  return lastMoveKey;
}

/** @param {number} key @param {object} details */
export function amendMove(key, details) {
  tellPython("move", { key, ...details });
}

/** It was only a part of the move before it. @param {number} key */
export function retractMove(key) {
  amendMove(key, { verb: "" });
}

export function latestMove() {
  return lastMoveKey;
}

/** Calls back as the page reacts: after its own handlers, and then after its timers and transitions.
 * @param {() => void} look */
export function whileReacting(look) {
  for (const delay of [0, 80, 350]) {
    setTimeout(() => {
      refresh();
      look();
    }, delay);
  }
}
