// The paint that must follow an action before its reaction can be called complete, and when it has come already.
import { pendingTasks } from "./bridge.js";

/** The release that ended the last input, and what the page still had to do when the paint after it began.
 * @type {{at: number, tasks?: import("./bridge.js").PendingTask[]} | null} */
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
  /** @type {NonNullable<typeof lastInput>} */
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

/** Waits for a paint, unless one has followed the action's last input, with none of its work left. @param {number} since */
export function paintAfterAction(since) {
  const input = lastInput;
  lastInput = null;
  const isPainted = input?.tasks && input.at >= since && !input.tasks.some((task) => task.root >= since);
  return isPainted ? nextTask() : nextPaint();
}
