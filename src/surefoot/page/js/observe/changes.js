// When each part of the page was last written, and the messages that came and went meanwhile.
import { refresh } from "../core/bridge.js";
import { forget } from "../core/cache.js";
import { lineage, textNodesIn } from "../core/tree.js";
import { isSeen } from "../dom/visibility.js";
import { scanMessages } from "./messages.js";
import { sampleRecord } from "./rollback.js";

// Long enough for most steps to have ended and asked by themselves, and far shorter than any toast.
const SCAN_DELAY = 120;
const WATCHING_TIME = 8000;
const MOST_QUEUED = 300;
const WAS_HIDDEN = /display:\s*none|visibility:\s*hidden|(^|[\s_-])(hidden|hide|none|invisible)(\s|$)/;

/** @type {WeakMap<Node, number>} */
const writtenAt = new WeakMap();
/** @type {Map<Element, number>} */
let queued = new Map();
let watchingUntil = 0;
let timer = 0;

/** @param {MutationRecord} record @returns {Node[]} */
function writtenBy({ type, target, addedNodes, attributeName, oldValue }) {
  if (type === "childList") return [...addedNodes];
  if (type === "characterData") return [target];
  const isRevealed = attributeName === "hidden" ? oldValue !== null : WAS_HIDDEN.test(oldValue ?? "");
  return isRevealed && !WAS_HIDDEN.test(/** @type {Element} */ (target).getAttribute(attributeName ?? "") ?? "")
    ? [target]
    : [];
}

/** @param {MutationRecord[]} records */
function note(records) {
  if (document.readyState === "loading") return;
  const now = Date.now();
  for (const node of records.flatMap(writtenBy)) {
    writtenAt.set(node, now);
    const element = node instanceof Element ? node : node.parentElement;
    if (element && queued.size < MOST_QUEUED) queued.set(element, now);
  }
  if (now < watchingUntil && records.length) timer ||= setTimeout(scanByItself, SCAN_DELAY);
}

const observer = new MutationObserver(note);
observer.observe(document, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "class", "style", "open"],
  attributeOldValue: true,
});

function scanByItself() {
  refresh();
  sampleRecord();
  // A toast that is still fading in changes nothing more in the markup.
  if (scan()) timer = setTimeout(scanByItself, SCAN_DELAY);
  forget();
}

/** Takes in what has changed. Says whether some of it may yet come into view. */
export function scan() {
  note(observer.takeRecords());
  clearTimeout(timer);
  timer = 0;
  if (!document.documentElement || document.readyState === "loading") return false;
  const written = queued;
  queued = new Map(scanMessages(written).filter(([, at]) => Date.now() - at < 1000));
  return queued.size > 0;
}

/** Scanning costs the page time, so it goes on only while steps do. */
export function keepWatching() {
  watchingUntil = Date.now() + WATCHING_TIME;
}

/** @param {Node} node @param {number} since */
export function wasWritten(node, since) {
  return (
    performance.timeOrigin >= since || [node, ...lineage(node)].some((part) => (writtenAt.get(part) ?? 0) >= since)
  );
}

/** Whether some text that the element shows now was put there since then. @param {Element} element @param {number} since */
export function hasNewText(element, since) {
  note(observer.takeRecords());
  return textNodesIn(element).some(
    (node) => wasWritten(node, since) && node.parentElement && isSeen(node.parentElement),
  );
}
