// Turns of the wheel, which a flow needs only where they made the page load more.
import { hitAt } from "../dom/layers.js";
import { paneOf } from "../dom/panes.js";
import { beginMove, latestMove } from "./channel.js";
import { currentWork, endWork } from "./entries.js";
import { noteUse } from "./hovers.js";

let lastScroll = { key: 0, direction: "", distance: 0 };

/** One move for about each screen. @param {WheelEvent} event */
export function onWheel({ clientX, clientY, deltaY, ctrlKey }) {
  const hit = hitAt(clientX, clientY);
  if (!hit || !deltaY || ctrlKey || currentWork()?.showsChoices() || currentWork()?.owns(hit)) return;
  const direction = deltaY > 0 ? "down" : "up";
  const screen = Math.min(paneOf(hit)?.clientHeight || innerHeight, innerHeight) * 0.8;
  if (lastScroll.key !== latestMove() || lastScroll.direction !== direction) lastScroll.distance = screen;
  endWork();
  noteUse(null);
  const screens = Math.floor((lastScroll.distance + Math.abs(deltaY) - 1) / screen);
  const distance = (lastScroll.distance + Math.abs(deltaY)) % screen;
  for (let told = 0; told < Math.min(screens, 20); told++)
    beginMove({ verb: "scroll", value: [direction], weak: true });
  lastScroll = { key: latestMove(), direction, distance };
}
