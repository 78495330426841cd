// Keys that are sent without a pause would starve a page that answers each one in a timer, as input masks do.
import { pendingTasks } from "../core/bridge.js";
import { nextProgress } from "../wait/settle.js";

const QUICK_TIMER = 20;
const LONGEST_PAUSE = 200;

let burstBegan = 0;
let heldBack = 0;
let burstStop = new AbortController();

function isBehindKeys() {
  return pendingTasks().some(
    ({ kind, root, delay, loop }) => root >= burstBegan && /timer|frame/.test(kind) && delay < QUICK_TIMER && !loop,
  );
}

/** From the first character that finds such work pending, all are swallowed, to be typed again one by one. */
export function beginBurst() {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    if (!event.isTrusted || event.key.length > 1 || event.ctrlKey || event.metaKey) return;
    if (event.type === "keydown" && (heldBack || isBehindKeys())) heldBack++;
    if (!heldBack) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  burstBegan = Date.now();
  burstStop = new AbortController();
  addEventListener("keydown", listener, { capture: true, signal: burstStop.signal });
  addEventListener("keyup", listener, { capture: true, signal: burstStop.signal });
}

/** How many characters were swallowed. */
export function endBurst() {
  const count = heldBack;
  heldBack = 0;
  burstStop.abort();
  return count;
}

export async function catchUpWithKeys() {
  const deadline = Date.now() + LONGEST_PAUSE;
  while (isBehindKeys() && Date.now() < deadline) await nextProgress(QUICK_TIMER);
}
