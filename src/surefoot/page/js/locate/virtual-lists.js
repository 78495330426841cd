// Lists that draw only the rows in view, and so must be scrolled before a row can be found.

import { memo } from "../core/cache.js";
import { rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { holds, parentOf, queryAll, textNodesIn } from "../core/tree.js";
import { modalOver } from "../dom/modals.js";
import { paneOf, scrollPane } from "../dom/panes.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { topOfPane } from "../tables/row-panes.js";

/** More blank room than any padding. */
const LEAST_ROOM = 200;

/** The stretches of a pane's content that have no text, as distances from its top. */
const blanksIn = memo((/** @type {Element} */ pane) => {
  const origin = topOfPane(pane) - pane.scrollTop;
  const parents = new Set(textNodesIn(pane).flatMap((node) => parentOf(node) ?? []));
  const boxes = [...parents].filter((parent) => rectOf(parent).height && paneOf(parent) === pane).map(rectOf);
  const least = pane === document.scrollingElement ? innerHeight * 2 : LEAST_ROOM;
  const blanks = [];
  let end = 0;
  for (const { top, bottom } of boxes.sort((a, b) => a.top - b.top)) {
    if (top - origin - end > least) blanks.push({ from: end, to: top - origin });
    end = Math.max(end, bottom - origin);
  }
  if (pane.scrollHeight - end > least) blanks.push({ from: end, to: pane.scrollHeight });
  return boxes.length > 2 ? blanks : [];
});

/** Whether it keeps blank room, out of view, for rows that are not drawn. @param {Element} pane */
export function isVirtual(pane) {
  return blanksIn(pane).some(({ from, to }) => from < pane.scrollTop || to > pane.scrollTop + pane.clientHeight);
}

function virtualPanes() {
  const scrolls = (/** @type {Element} */ one) =>
    one.scrollHeight > one.clientHeight + LEAST_ROOM && one.firstElementChild && one.clientHeight > 40 && isSeen(one);
  return queryAll("*")
    .filter((one) => scrolls(one) && !modalOver(one) && isVirtual(one))
    .map((pane) => ({ id: hold(pane), top: pane.scrollTop }));
}

export const VIRTUAL_LIST_COMMANDS = {
  virtualPanes,
  scrollPaneTo: (/** @type {Element} */ pane, /** @type {number} */ top) => scrollPane(pane, top - pane.scrollTop),
  /** Brings the last drawn row near the top. The new position, or null at the end. @param {Element} pane */
  scrollToUndrawn(pane) {
    const blank = blanksIn(pane).find(({ to }) => to > pane.scrollTop + pane.clientHeight);
    const distance = Math.max((blank?.from ?? 0) - pane.scrollTop - 100, pane.clientHeight / 2);
    return scrollPane(pane, distance) ? pane.scrollTop : null;
  },
  /** How far down the pane's content it is; null if it is outside. @param {Element} pane @param {Element} element */
  depthIn: (pane, element) =>
    holds(pane, element) ? rectOf(visualOf(element)).top - topOfPane(pane) + pane.scrollTop : null,
};
