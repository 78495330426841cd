// Asks probe.js, in the page's own world, for what cannot be seen from here.

import { recogniseAdoptedNodes } from "./adopted-nodes.js";
import { forget } from "./cache.js";
import { allRoots, closedRoots, everyAnimation, lineage } from "./tree.js";

/** `root` is when its first cause happened, and `loop` when it began to repeat itself, if it does.
 * `ends` marks an interval that is written to stop itself. The kind "sent" is no pending work but the record of the latest request.
 * @typedef {{kind: string, root: number, started: number, delay: number, loop: number, isFirstRepeat: boolean,
 *   ends: boolean}} PendingTask */

/** @type {WeakSet<Node>} */
export const hearsClicks = new WeakSet();
/** @type {WeakSet<Node>} */
export const hearsWheel = new WeakSet();
/** What listens for typing, presses or submits; and the document, if it listens for clicks. @type {WeakSet<Node>} */
export const hearsEntry = new WeakSet();
/** What listens for a press, a release or a drop. @type {WeakSet<Node>} */
export const hearsPointer = new WeakSet();
/** @type {Record<string, WeakSet<Node>>} */
const listening = {
  click: hearsClicks,
  wheel: hearsWheel,
  entry: hearsEntry,
  pointer: hearsPointer,
  hover: new WeakSet(),
  keys: new WeakSet(),
};
let taskLines = "";

recogniseAdoptedNodes();

performance.addEventListener("surefoot:node-is", (event) => {
  const { data } = /** @type {InputEvent} */ (event);
  const node = /** @type {InputEvent} */ (event).getTargetRanges()[0]?.startContainer;
  if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
  else if (node) listening[String(data)].add(node);
});
performance.addEventListener("surefoot:tasks-are", (event) => {
  taskLines = /** @type {CustomEvent} */ (event).detail;
});

/** Catches up with the page. Call it after every wait. */
export function refresh() {
  forget();
  performance.dispatchEvent(new Event("surefoot:nodes"));
}

/** False on a page without the probe. @param {string} claim @param {number} [detail] */
function probeConfirms(claim, detail) {
  return !performance.dispatchEvent(new CustomEvent(`surefoot:${claim}`, { detail, cancelable: true }));
}

const HANDLERS_IN_MARKUP = {
  hover: ["over", "enter", "move"].map((end) => `[onmouse${end}], [onpointer${end}]`).join(),
  keys: "[onkeydown], [onkeypress], [onkeyup], [onbeforeinput], [oninput]",
};
const LATE_MARKUP = `[onscroll], [ontransitionend], [onanimationend], [ontoggle], [onclose], [onmessage], [onhashchange],
  [onpopstate], img[onload], img[onerror], [autofocus]:not(:focus), iframe, frame`;

/** Whether a script may hear the pointer's arrival at the element, or single keys in it.
 * @param {"hover" | "keys"} kind @param {Element | null} element */
export function mayHear(kind, element) {
  const hears = (/** @type {Element} */ one) => listening[kind].has(one) || one.matches(HANDLERS_IN_MARKUP[kind]);
  return !probeConfirms("knows-listeners") || listening[kind].has(document) || lineage(element).some(hears);
}

/** Whether the next paint, or a task before it, may bring more of what began then. @param {number} since */
export function mayAnswerLate(since) {
  return (
    !probeConfirms("is-prompt", since) ||
    everyAnimation().length > 0 ||
    allRoots().some((root) => root.querySelector(LATE_MARKUP))
  );
}

/** @param {string} url */
export function drainResponse(url) {
  performance.dispatchEvent(new CustomEvent("surefoot:drain", { detail: url }));
}

/** @returns {PendingTask[]} */
export function pendingTasks() {
  performance.dispatchEvent(new Event("surefoot:tasks"));
  return taskLines
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [kind, ...numbers] = line.split(" ");
      const [root, started, delay, loop, first, ends] = numbers.map(Number);
      return {
        kind,
        root,
        started,
        delay,
        loop,
        isFirstRepeat: first === 1,
        ends: ends === 1,
      };
    });
}

/** Whether the page has begun no work since then whose end the probe cannot see. @param {number} since */
export function isAllWorkFollowed(since) {
  return probeConfirms("is-followed", since);
}
