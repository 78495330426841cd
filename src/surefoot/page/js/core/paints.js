// The paint that must follow an action before its reaction can be called complete, and when it has come already.
import { mayAnswerLate, pendingTasks } from "./bridge.js";
import { forget } from "./cache.js";
import { allRoots } from "./tree.js";

/** @import { PendingTask } from "./bridge.js" */

/** When an input ended, and what the page still had to do when the paint after it began.
 * @typedef {{at: number, tasks?: PendingTask[]}} Release */

/** @type {Release | null} */
let lastInput = null;

/** Frameworks draw in a task of their own, long before the next frame. */
export function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
}

/** A frame that is off screen is never painted, so there is a limit. */
export function nextPaint() {
  return new Promise((resolve) => {
    const limit = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(limit);
      // Observers of size and scrolling run after this callback, in the same frame.
      resolve(nextTask());
    });
  });
}

/** @param {Event} event */
function noteInput(event) {
  if (!event.isTrusted) return;
  lastInput = null;
  if (!event.type.endsWith("up")) return;
  /** @type {Release} */
  const input = { at: Date.now() };
  lastInput = input;
  requestAnimationFrame(() => {
    input.tasks = pendingTasks();
  });
}

/** The browser often paints right after an input, before anyone can ask it to. */
export function watchInputs() {
  for (const type of ["pointermove", "pointerdown", "pointerup", "wheel", "keydown", "keyup"])
    addEventListener(type, noteInput, { capture: true, passive: true });
}

/** A framework may pass a change through a few tasks of its own before the page shows it. */
const TASKS_OF_A_RENDER = 6;
/** When the focus was last moved, for as long as the page has not changed since. */
let unchangedSince = 0;
const firstChange = new MutationObserver(forgetFocusMove);

function forgetFocusMove() {
  unchangedSince = 0;
  firstChange.disconnect();
}

/** Call just before moving the focus, which most pages do not answer at all. */
export function noteFocusMove() {
  unchangedSince = Date.now();
  for (const root of allRoots())
    firstChange.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Waits for a paint, unless nothing in the page could come with it, the action only moved the focus and the page did
 * not change, or a paint has followed its last input with none of its work left. @param {number} since */
export async function paintAfterAction(since) {
  const isNew = performance.timeOrigin >= since;
  for (let turn = 0; turn < TASKS_OF_A_RENDER && !isNew; turn++) await nextTask();
  const isUnchanged = unchangedSince >= since;
  forgetFocusMove();
  forget();
  if (isUnchanged || !(isNew || window !== window.top || mayAnswerLate(since))) return;
  const input = lastInput;
  lastInput = null;
  const isPainted = input?.tasks && input.at >= since && !input.tasks.some((task) => task.root >= since);
  await (isPainted ? nextTask() : nextPaint());
}
