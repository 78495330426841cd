// The words above a table, by which a person calls it.

import { inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { styleOf } from "../core/style.js";
import { closest, elementsOf, holds, lineage, parentOf } from "../core/tree.js";
import { nameOf } from "../dom/names.js";
import { controlAround, headingLevel, REGION_ROLES, roleOf } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { isRendered, isSeen } from "../dom/visibility.js";
import { grids } from "./grids.js";
import { isTableRow } from "./markup.js";

/** @param {Element} element */
function looksLikeTitle(element) {
  const style = styleOf(element);
  const larger = Number.parseFloat(style.fontSize) > Number.parseFloat(styleOf(document.body).fontSize);
  return larger || Number(style.fontWeight) >= 500;
}

/** What comes before a branch and stands above the block, not beside it; nearest first.
 * @param {Element} branch @param {Element} block */
function blocksAbove(branch, block) {
  const siblings = elementsOf(parentOf(branch) ?? branch);
  const before = siblings.slice(0, Math.max(0, siblings.indexOf(branch))).reverse();
  const [own, isDrawn] = [rectOf(branch), isRendered(block) && rectOf(branch).height > 0];
  const isBeside = (/** @type {DOMRect} */ box) =>
    box.bottom > own.top + 8 && (box.left >= rectOf(block).right - 1 || box.right <= own.left + 1);
  return before.filter((one) => isRendered(one) && !one.matches("nav, aside") && !(isDrawn && isBeside(rectOf(one))));
}

/** The titles above a table or a list, nearest first, up to the first real heading. @param {Element} block */
export function titlesAbove(block) {
  const tables = grids(null).filter(({ head, headRows }) => head !== block && headRows.length && isSeen(head));
  /** @type {string[]} */
  const titles = [];
  let isFirst = true;
  for (const branch of lineage(block)) {
    // A table in the row of another does not share its title.
    if (isTableRow(branch) && branch !== block && tables.some(({ bodyRows }) => bodyRows.includes(branch))) break;
    if (REGION_ROLES.has(roleOf(branch)) || /^(figure|grid|treegrid)$/.test(roleOf(branch)))
      titles.push(nameOf(branch));
    for (const above of blocksAbove(branch, block)) {
      const other = tables.findLast(({ head }) => holds(above, head));
      if (other) return titles.filter(Boolean);
      const texts = seenTextNodes(above).reverse();
      for (const text of texts) {
        const [heading, parent] = [closest(text, headingLevel), parentOf(text)];
        if (heading) return [...titles, textOf(heading), collapse(seenTextNodes(heading)[0].data)].filter(Boolean);
        if (!parent || !hasWords(text.data) || controlAround(parent) || parent.closest("label")?.control) continue;
        const startsBar = text === texts.at(-1) && texts.every((other) => onSameLine(inkOf(other), inkOf(text)));
        if (isFirst || startsBar || looksLikeTitle(parent) || elementsOf(above).length < 3) titles.push(textOf(parent));
        isFirst &&= !/\p{L}/u.test(text.data);
      }
    }
  }
  return titles.filter(Boolean);
}
