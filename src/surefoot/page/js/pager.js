// The control that leads to a table's next page.
import { whyOff } from "./aim.js";
import { describe } from "./describe.js";
import { closest, holds, innermost, lineage, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { onSameLine } from "./geometry.js";
import { gridOf, grids } from "./grids.js";
import { hold } from "./handles.js";
import { labelsOf } from "./labels.js";
import { modalOver } from "./layers.js";
import { pressableAround } from "./passages.js";
import { CONTROLS, isClickable, isControl } from "./roles.js";
import { seenTextNodes, textOf } from "./text.js";
import { isSeen } from "./visibility.js";
import { keyOf } from "./words.js";

const NEXT =
  /^(next(page|set)?|(go)?to(the)?next(page)?|shownext(page|set)|older|下一?页|下一?頁|后一?页|(load|show|view|see)more(\w*)|(点击)?(加载|查看|显示)更多)$/;
const ARROWS = [/^(>|›|→|❯|▶|▸|⟩|〉)$/, /^(»|>>)$/];

/** Pagers often mark their end by a class, or just drop the link. @param {Element} element */
export function isSpent(element) {
  const wrappers = lineage(element, 3).filter(
    (above) => textOf(above) === textOf(element) && above.childElementCount < 3,
  );
  const isMarked = wrappers.some((one) => /(^|[\s_-])disabled($|[\s_-])/.test(one.getAttribute("class") ?? ""));
  return (
    isMarked ||
    !!whyOff(element) ||
    (styleOf(element).pointerEvents === "none" && isControl(element) && !modalOver(element))
  );
}

/** @param {Element} element */
export function isPressable(element) {
  return pressableAround(element) !== null || lineage(element, 4).some(isClickable);
}

/** The page numbers in a row, and which of them is the current one. @param {Element} top @param {(element: Element) => boolean} isOutside */
function numbersIn(top, isOutside) {
  const all = seenTextNodes(top)
    .filter((node) => /^\d{1,6}$/.test(node.data.trim()))
    .flatMap((node) => parentOf(node) ?? [])
    .filter(isOutside);
  const pressed = all.find((one) => isPressable(one) && /^\d+$/.test(textOf(one)));
  if (!pressed) return { numbers: [], current: undefined };
  const row = lineage(pressed, 5).find((above) => all.filter((one) => holds(above, one)).length > 1);
  const numbers = all.filter(
    (one) => row && holds(row, one) && onSameLine(rectOf(one), rectOf(pressed)) && /^\d+$/.test(textOf(one)),
  );
  const wrappers = (/** @type {Element} */ one) => lineage(one, 3).filter((above) => textOf(above) === textOf(one));
  const isMarked = (/** @type {Element} */ one) =>
    wrappers(one).some(
      (above) =>
        /^(page|true)$/.test(above.getAttribute("aria-current") ?? "") ||
        /active|curr|selected|this-page/.test(above.getAttribute("class") ?? ""),
    );
  const look = (/** @type {Element} */ one) =>
    [isPressable(one), styleOf(one).fontWeight, ...wrappers(one).map((above) => styleOf(above).backgroundColor)].join();
  const odd = numbers.filter((one) => numbers.filter((other) => look(other) === look(one)).length === 1);
  return {
    numbers,
    current:
      numbers.find(isMarked) ?? numbers.find((one) => !isPressable(one)) ?? (odd.length === 1 ? odd[0] : undefined),
  };
}

/** @param {Element} top @param {(element: Element) => boolean} isOutside @param {number} pagesRead */
function nextIn(top, isOutside, pagesRead) {
  const things = queryAll("*", top).filter(
    (one) => isOutside(one) && (one.matches(CONTROLS) || isClickable(one) || one.matches("a, li")) && isSeen(one),
  );
  const says = (/** @type {RegExp} */ words) =>
    innermost(things.filter((one) => [...labelsOf(one), textOf(one)].some((label) => words.test(keyOf(label)))));
  const { numbers, current } = numbersIn(top, isOutside);
  const page = current ? Number(textOf(current)) : pagesRead;
  const isHinted = (/** @type {Element} */ one) =>
    one.matches("[rel~=next]") ||
    (!/[\p{L}\d]/u.test(textOf(one)) && /(^|[\s_-])next($|[\s_-])/.test(one.getAttribute("class") ?? ""));
  const last = numbers.at(-1);
  const isAfterNumbers = (/** @type {Element} */ one) =>
    last &&
    !/[\p{L}\d….]/u.test(textOf(one)) &&
    !one.matches("input, select") &&
    onSameLine(rectOf(one), rectOf(last)) &&
    rectOf(one).left >= rectOf(last).right - 1 &&
    rectOf(one).left - rectOf(last).right < 40;
  const isLastPage = current !== undefined && current === last && !things.some(isAfterNumbers);
  const choices = [
    says(NEXT),
    innermost(things.filter(isHinted)),
    numbers.filter((one) => Number(textOf(one)) === page + 1),
    ...ARROWS.map(says),
    things.filter(isAfterNumbers),
  ];
  const found = choices.find((choice) => choice.length)?.at(-1);
  return found || numbers.length ? { found, page: current ? page : null, isLastPage } : null;
}

/** Searches outward from the table, but never as far as another table. @param {Element} table @param {number} pagesRead */
export function findPager(table, pagesRead) {
  const grid = gridOf(table);
  const rows = new Set(grid ? [...grid.headRows, ...grid.bodyRows.filter((row) => row.childElementCount > 1)] : []);
  const isOutside = (/** @type {Element} */ one) =>
    grid ? !closest(one, (above) => rows.has(above)) : !holds(table, one);
  const rivals = grids(null).filter(
    (other) => other !== grid && other.headRows.length && isSeen(other.body) && !holds(other.body, table),
  );
  for (const top of lineage(table)) {
    const after = rivals.filter((other) => holds(top, other.body) && rectOf(other.head).top >= rectOf(table).bottom);
    const floor = Math.min(...after.map((other) => rectOf(other.head).top));
    const hasRival = rivals.some((other) => holds(top, other.body));
    const isOurs = (/** @type {Element} */ one) => {
      if (!isOutside(one)) return false;
      const [box, own] = [rectOf(one), rectOf(table)];
      return (
        box.right > own.left - 40 && (!hasRival || (box.top >= own.top && box.top < floor && box.left < own.right + 40))
      );
    };
    const pager = nextIn(top, isOurs, pagesRead);
    if (!pager) continue;
    const { found, page } = pager;
    const isUsable = found && !isSpent(found) && isPressable(found);
    return { next: isUsable ? { id: hold(found), what: describe(found) } : null, page };
  }
  return null;
}
