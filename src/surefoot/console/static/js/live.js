// The stream of events, and views that follow it.

import { request } from "./api.js";
import { fill } from "./dom.js";
import { trouble } from "./parts/notices.js";

/** @typedef {{event: string, data: any}} News `ready` says that the stream has begun, and `lost` that it broke. */

const RETRY_MS = 2000;
const LEAST_GAP_MS = 400;
const bus = new EventTarget();

/** @param {News} news */
const tell = (news) => bus.dispatchEvent(new CustomEvent("news", { detail: news }));

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {AbortSignal} signal
 * @param {(news: News) => void} listener
 */
export function onNews(signal, listener) {
  bus.addEventListener("news", (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
}

/**
 * `EventSource` cannot send the token.
 * @param {AbortSignal} signal
 */
async function readEvents(signal) {
  const { body } = await request("events", { signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const [event, data] = ["event", "data"].map((name) => block.match(`(?:^|\\n)${name}: ([^\\n]*)`)?.[1]);
      if (event && data) tell({ event, data: JSON.parse(data) });
    }
  }
}

/**
 * Listens while the tab is in view: a browser has only six connections for all tabs of a server.
 * @param {AbortSignal} signal
 */
export function keepListening(signal) {
  let shown = new AbortController();
  async function listen() {
    shown.abort();
    shown = new AbortController();
    const either = AbortSignal.any([signal, shown.signal]);
    while (!document.hidden && !either.aborted) {
      await readEvents(either).catch(() => {});
      if (!either.aborted) tell({ event: "lost", data: null });
      await pause(RETRY_MS);
    }
  }
  document.addEventListener("visibilitychange", listen, { signal });
  listen();
}

/**
 * Calls `load` now and after each event that matters, one call at a time. If it fails, `alerts` says why.
 * @param {{signal: AbortSignal, alerts: Element}} visit
 * @param {(news: News) => boolean} matters
 * @param {() => Promise<void>} load
 * @param {number} gap The least time between loads that events set off, in milliseconds.
 * @returns {() => void} Loads again, with no such wait.
 */
export function follow({ signal, alerts }, matters, load, gap = LEAST_GAP_MS) {
  let [isBusy, isStale, isUrgent] = [false, false, false];
  let wake = () => {};
  /** @type {Element | undefined} */
  let complaint;
  async function keepUp() {
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    while (isStale && !signal.aborted) {
      isStale = isUrgent = false;
      const began = performance.now();
      try {
        await load();
        complaint?.remove();
      } catch (error) {
        complaint = trouble(error, refresh);
        fill(alerts, complaint);
      }
      await new Promise((resolve) => {
        wake = () => resolve(null);
        // The slower the answer, the rarer the question.
        setTimeout(wake, isUrgent ? 0 : Math.max(gap, 3 * (performance.now() - began)));
      });
    }
    isBusy = false;
  }
  function refresh() {
    isUrgent = true;
    wake();
    keepUp();
  }
  onNews(signal, (news) => (news.event === "ready" || matters(news)) && keepUp());
  keepUp();
  return refresh;
}

/** @param {News} news */
export const isOfRun = ({ event }) => event === "run";

/** @param {News} news */
export const hasEnded = (news) => isOfRun(news) && news.data.ended_at !== null;

/**
 * For what changes with no event.
 * @param {AbortSignal} signal
 * @param {number} ms
 * @param {() => unknown} refresh
 */
export function alsoEvery(signal, ms, refresh) {
  const timer = setInterval(() => document.hidden || refresh(), ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}
