// The words above a table, by which a person calls it.
import { closest, elementsOf, holds, lineage, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { fieldsIn } from "./faces.js";
import { controlAround, headingLevel, REGION_ROLES, roleOf } from "./roles.js";
import { seenTextNodes, textOf } from "./text.js";
import { isRendered, isSeen } from "./visibility.js";
import { collapse, hasWords } from "./words.js";

const ANY_TABLE = "table, [role=table], [role=grid], [role=treegrid]";

/** @param {Element} element */
function looksLikeTitle(element) {
  const style = styleOf(element);
  const larger = Number.parseFloat(style.fontSize) > Number.parseFloat(styleOf(document.body).fontSize);
  return (larger || Number(style.fontWeight) >= 500) && !element.closest("label");
}

/** The titles above a table or a list, nearest first, up to the first real heading. @param {Element} block */
export function titlesAbove(block) {
  /** @type {string[]} */
  const titles = [];
  let isFirst = true;
  for (const branch of lineage(block)) {
    const panel = roleOf(branch) === "tabpanel" || REGION_ROLES.has(roleOf(branch));
    if (panel && branch.getAttribute("aria-label")) titles.push(branch.getAttribute("aria-label") ?? "");
    const siblings = elementsOf(parentOf(branch) ?? branch);
    for (const node of siblings.slice(0, Math.max(0, siblings.indexOf(branch))).reverse()) {
      if (!isRendered(node) || node.matches("nav, aside")) continue;
      if (rectOf(node).top >= rectOf(block).top && !holds(node, block)) continue;
      const tables = [node, ...queryAll(ANY_TABLE, node)].filter((one) => one.matches(ANY_TABLE) && isSeen(one));
      if (tables.some((table) => table.querySelector("th, [role=columnheader]") && !fieldsIn(table).length))
        return titles;
      for (const text of seenTextNodes(node).reverse()) {
        const heading = closest(text, headingLevel);
        const parent = parentOf(text);
        if (heading) return [...titles, textOf(heading), collapse(text.data)];
        if (!parent || !hasWords(text.data) || controlAround(parent) || parent.closest("label")) continue;
        if (isFirst || looksLikeTitle(parent) || elementsOf(node).length < 3) titles.push(textOf(parent));
        isFirst = false;
      }
    }
  }
  return titles;
}
