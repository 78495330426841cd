// Where a dragged element was dropped, in the words of the page as it was before its lists made room.
import { coincide, holdsPoint, rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { closest, elementsOf, holds, lineage, parentOf } from "../core/tree.js";
import { headingLevel } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { itemBox } from "../widgets/drag.js";
import { subjectAt } from "./naming.js";

/** The words by which a grip or a whole card is known. @param {Element} element */
export function wordsOfItem(element) {
  const worded = lineage(element, 4).find((above) => hasWords(textOf(above)));
  if (!worded || rectOf(worded).height > 400) return element;
  const first = seenTextNodes(worded).find((node) => hasWords(node.data));
  return subjectAt((first && parentOf(first)) ?? worded);
}

/** Call it at the pick-up. It gives what tells the destination at the drop. @param {Element} words */
export function followDrag(words) {
  const box = itemBox(words);
  const item = lineage(words, 7).findLast((above) => coincide(rectOf(above), box, 1)) ?? words;
  const list = parentOf(item);
  const order = list ? elementsOf(list).filter(isSeen) : [];
  const places = order.map(rectOf);
  const ownText = textOf(item);
  const isOther = (/** @type {Element} */ one) => one !== item && textOf(one) !== ownText && isSeen(one);

  /** @param {number} x @param {number} y */
  return (x, y) => {
    const home = item.isConnected ? parentOf(item) : null;
    const now = home ? elementsOf(home).filter((one) => one === item || isOther(one)) : [];
    const at = now.indexOf(item);
    if (home && home !== list) return now[at + 1] ? wordsOfItem(now[at + 1]) : titleOfColumn(home, item);
    if (home && at !== order.indexOf(item) && order[at]) return wordsOfItem(order[at]);
    // Some lists slide their items aside and reorder them only after the drop.
    const was = order.find((one, place) => one !== item && holdsPoint(places[place], [x, y]));
    if (was) return wordsOfItem(was);
    const under = document.elementsFromPoint(x, y).find((one) => !holds(item, one) && isOther(one));
    if (!under || holds(under, item)) return null;
    return rectOf(under).height > (box.bottom - box.top) * 2 ? titleOfColumn(under, item) : wordsOfItem(under);
  };
}

/** @param {Element} column @param {Element} item */
function titleOfColumn(column, item) {
  const wordsIn = (/** @type {Element} */ above) => seenTextNodes(above).filter((node) => !holds(item, node));
  const headings = lineage(column, 2).flatMap((above) =>
    wordsIn(above).flatMap((node) => closest(node, headingLevel) ?? []),
  );
  const isOver = (/** @type {Element} */ heading) => Math.abs(rectOf(heading).left - rectOf(column).left) < 60;
  const [first] = wordsIn(column);
  return headings.find(isOver) ?? (first && parentOf(first)) ?? column;
}
