// Captions that only a colon marks, as in `金额：<span>¥5</span>`, and their values.
import { inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { displayOf } from "../core/style.js";
import { childrenOf, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { fieldsIn } from "../dom/field-box.js";
import { wholeName } from "../dom/labels.js";
import { textOf } from "../dom/text.js";
import { elementsContainingText, isFragment } from "../dom/text-search.js";
import { isSeen } from "../dom/visibility.js";

const OPENING_CAPTION = /^[^\d\s:：/][^:：/]{0,30}(：|:(\s|$))/;

/** What an element shows, cut at its line breaks. @param {Element} element */
function runsIn(element) {
  /** @type {Node[][]} */
  const runs = [[]];
  for (const node of childrenOf(element)) {
    if (node instanceof HTMLBRElement) runs.push([]);
    else if (node instanceof Element ? isSeen(node) : node instanceof Text && node.data.trim()) runs.at(-1)?.push(node);
  }
  return runs;
}

/** Only where the caption and one element are all of a line, so that no part of either is lost. @param {string} name */
export function valuesAfterBareCaption(name) {
  const isWhole = wholeName(name);
  return elementsContainingText(name.replace(/\s*[:：]\s*$/, "") || name)
    .filter((holder) => isSeen(holder) && !isFragment(holder))
    .flatMap(runsIn)
    .flatMap(([caption, value, ...rest]) =>
      caption instanceof Text &&
      /[:：]\s*$/.test(caption.data) &&
      isWhole(caption.data) &&
      value instanceof Element &&
      !rest.length &&
      !fieldsIn(value).length
        ? [value]
        : [],
    );
}

/** Whether the caption's own value may be empty, and what follows be something else.
 * @param {Element} caption @param {Element} after */
export function mayBeNextRecord(caption, after) {
  const branch = lineage(caption).find((above) => parentOf(above) === parentOf(after));
  if (!branch || holds(after, caption) || after.matches("dd, td")) return false;
  const text = textOf(after);
  const isAlike = branch.localName === after.localName && branch.className === after.className;
  const opening = OPENING_CAPTION.exec(text);
  if (opening && (isAlike || opening[0] === text)) return true;
  const last = queryAll("*", branch).at(-1);
  const endsInEmptySlot =
    last?.matches("span, b, strong, em, a, div") && !last.textContent && displayOf(last) !== "none" && !isSeen(last);
  return Boolean(endsInEmptySlot) && !onSameLine(inkOf(caption), rectOf(after));
}
