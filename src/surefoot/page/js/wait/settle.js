// Waits until this frame has finished reacting to whatever happened since a given moment.
import { isAllWorkFollowed, pendingTasks, refresh } from "../core/bridge.js";
import { nextPaint, paintAfterAction } from "../core/paints.js";
import { everyAnimation, queryAll } from "../core/tree.js";
import { framesIn } from "../locate/find.js";

const LONGEST_TIMER = 2200;
const LOADING_REQUEST = 3000;
const LOADING_LOOP = 250;
const REPLY = 1500;
const UNFOLLOWED_PIECE = 500;
/** Work that only ever begets more work is cut off this long after the action or the last request. */
const LONGEST_CHAIN = 6500;
const LOOKS_ONLY = /color|shadow|outline|border|background|decoration|fill|stroke|font|offset$|^(easing|composite)$/i;
const ANY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

let lastRequestAt = 0;
let lastChangeAt = 0;
const changeWatcher = new MutationObserver(() => {
  lastChangeAt = Date.now();
  changeWatcher.disconnect();
});

/** @param {number} most milliseconds */
export function nextProgress(most) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(limit);
      performance.removeEventListener("surefoot:progress", done);
      resolve(null);
    };
    const limit = setTimeout(done, most);
    performance.addEventListener("surefoot:progress", done);
  });
}

/** Until when a task is waited for. @param {import("../core/bridge.js").PendingTask} task @param {boolean} loading */
function patienceFor({ kind, started, delay, loop, isFirstRepeat, ends }, loading) {
  if (delay > LONGEST_TIMER || kind === "sent") return 0;
  // Doing a thing twice is not yet polling, but on a page that is only loading it nearly always is.
  if (loop && (loading || !isFirstRepeat || kind === "frame")) {
    const end = loop + (loading && !ends ? LOADING_LOOP : LONGEST_TIMER);
    if (started + delay > end) return 0;
    return kind === "request" ? started + LOADING_REQUEST : end;
  }
  if (kind === "request") return loading ? started + LOADING_REQUEST : Number.POSITIVE_INFINITY;
  if (kind === "reply") return started + REPLY;
  return started + delay + (kind === "frame" ? 200 : 1000);
}

/** Whether an animation that will soon end is moving, fading or sizing some content. @param {number} since */
function isAnimating(since) {
  return document.getAnimations().some((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    const { target } = effect ?? {};
    if (!effect || !target || effect.pseudoElement || animation.playState !== "running") return false;
    if (!(Number(effect.getComputedTiming().endTime) <= LONGEST_TIMER)) return false;
    if (animation.startTime !== null && performance.timeOrigin + Number(animation.startTime) < since - 50) return false;
    const matters = effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((property) => !LOOKS_ONLY.test(property)));
    const isProgressBar = animation instanceof CSSTransition && animation.transitionProperty === "width";
    return matters && (isProgressBar || target.textContent?.trim() || target.querySelector("input, textarea, iframe"));
  });
}

function navigationEntry() {
  return /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
}

/** @param {number} since */
function documentPatience(since) {
  if (performance.timeOrigin < since) return 0;
  const entry = navigationEntry();
  if (document.readyState === "loading") {
    // Only the top page must be whole; a frame may be a stream that never ends.
    return window === window.top ? Number.POSITIVE_INFINITY : performance.timeOrigin + LONGEST_CHAIN;
  }
  const parsed = performance.timeOrigin + (entry?.domInteractive ?? 0);
  if (document.readyState !== "complete") return parsed + LOADING_REQUEST;
  const redirect = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(
    document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "",
  );
  const delay = redirect ? Number(redirect[1]) * 1000 : Number.POSITIVE_INFINITY;
  return delay <= LONGEST_TIMER ? performance.timeOrigin + (entry?.loadEventEnd ?? 0) + delay + 1000 : 0;
}

/** @param {number} since @param {(task: import("../core/bridge.js").PendingTask) => boolean} [counts] */
export function isBusy(since, counts = () => true) {
  const now = Date.now();
  const loading = performance.timeOrigin >= since;
  if (window.closed || documentPatience(since) > now) return true;
  const awaited = pendingTasks().filter(
    (task) => task.root >= since && counts(task) && patienceFor(task, loading) > now,
  );
  if (!loading && awaited.some((task) => task.kind === "request" && (!task.loop || task.isFirstRepeat))) {
    lastRequestAt = now;
    return true;
  }
  const origin = loading ? performance.timeOrigin + (navigationEntry()?.domInteractive ?? 0) : since;
  return now < Math.max(origin, lastRequestAt) + LONGEST_CHAIN && (awaited.length > 0 || isAnimating(since));
}

/** A library runs all its animations in one loop, so one that an earlier animation started may take up the action's.
 * Whether such a loop, too young to be an endless one, is changing the drawing under the pointer. @param {number} since */
async function isDrawingAnimated(since) {
  const drawing = Date.now() < since + LONGEST_TIMER && document.querySelector("svg:hover");
  const isYoung = (/** @type {import("../core/bridge.js").PendingTask} */ { kind, root, loop }) =>
    kind === "frame" && root < since && since - loop < LONGEST_TIMER;
  if (!drawing || !pendingTasks().some(isYoung)) return false;
  let hasChanged = false;
  const observer = new MutationObserver(() => {
    hasChanged = true;
  });
  observer.observe(drawing, { subtree: true, attributes: true });
  await nextPaint();
  observer.disconnect();
  return hasChanged;
}

/** @param {number} since a time by this page's clock @param {number} most milliseconds */
export async function settle(since, most) {
  const deadline = Date.now() + most;
  let waited = false;
  let quiet = false;
  while (!quiet && Date.now() < deadline) {
    if (isBusy(since)) {
      waited = true;
      await nextProgress(Math.min(25, deadline - Date.now()));
    } else {
      await (waited ? nextPaint() : paintAfterAction(since));
      quiet = !((await isDrawingAnimated(since)) || isBusy(since));
    }
  }
  refresh();
  return {
    quiet,
    waited,
    parsed: document.readyState !== "loading",
    status: performance.timeOrigin >= since ? (navigationEntry()?.responseStatus ?? 0) : null,
    frames: framesIn(),
  };
}

/** Whether no script or animation of this document will run within that time, unless it is given cause.
 * @param {number} most milliseconds */
export function isAtRest(most) {
  const ends = Date.now() + most;
  changeWatcher.observe(document, ANY_CHANGE);
  return (
    document.readyState === "complete" &&
    lastChangeAt < Date.now() - UNFOLLOWED_PIECE &&
    isAllWorkFollowed(Date.now() - UNFOLLOWED_PIECE) &&
    pendingTasks().every(({ kind, started, delay }) => kind === "sent" || started + delay > ends) &&
    everyAnimation().every(({ playState }) => playState !== "running") &&
    !queryAll("meta[http-equiv=refresh i], video, audio, object, embed, animate, set").length
  );
}

/** Whether the quick part of a reaction ends in time: all but its intervals and long timers.
 * @param {number} since @param {number} most milliseconds */
export async function settleQuickPart(since, most) {
  const deadline = Date.now() + most;
  do await nextPaint();
  while (isBusy(since, ({ kind, delay }) => kind !== "interval" && delay < most) && Date.now() < deadline);
  return Date.now() < deadline;
}

/** Waits until each quick poller that was started since then has had one more turn. @param {number} since */
export function nextTick(since) {
  const delays = pendingTasks()
    .filter((task) => task.root >= since && task.delay <= 1000)
    .map((task) => task.delay);
  return new Promise((resolve) => setTimeout(() => resolve(null), Math.max(0, ...delays)));
}

/** Resolves when the page changes, or soon anyway, since styles change without a mutation. @param {number} most */
export function nextChange(most) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(limit);
      observer.disconnect();
      nextPaint().then(() => resolve(null));
    };
    const limit = setTimeout(done, most);
    const observer = new MutationObserver(done);
    observer.observe(document, ANY_CHANGE);
  });
}
