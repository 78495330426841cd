// Whether an element belongs to the same row, card, section, dialog or frame as some words.

import { gapBetween, onSameLine, rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { CONTROLS, HEADINGS } from "../core/selectors.js";
import { borderWidthsOf, styleOf } from "../core/style.js";
import {
  childrenOf,
  closest,
  elementsOf,
  holds,
  lineage,
  parentOf,
  precedes,
  queryAll,
  referenced,
  shapeOf,
} from "../core/tree.js";
import {
  CELL_ROLES,
  cellAround,
  controlAround,
  headingLevel,
  isControl,
  isDialog,
  isFloatingMenu,
  isRow,
  REGION_ROLES,
  roleOf,
  TABLE_ROLES,
} from "./roles.js";
import { linesOf, proseOf, seenTextNodes, textOf } from "./text.js";
import { isSeen } from "./visibility.js";

/** The only row of a table in a cell, if it just lines up some buttons, or some words and icons.
 * @param {Element} element */
export function isLayoutRow(element) {
  const table = element.localName === "tr" ? element.closest("table") : null;
  if (table?.rows.length !== 1 || !table.parentElement?.closest("td, th")) return false;
  return !proseOf(element).length || !element.querySelector(CONTROLS);
}

/** @param {Element} element */
export function isItem(element) {
  if (isLayoutRow(element)) return false;
  return element.localName === "li" || /^(row|listitem|article|option|treeitem)$/.test(roleOf(element));
}

/** @param {Element} element */
export function isContainer(element) {
  if (element instanceof HTMLTableElement && element.rows[0] && isLayoutRow(element.rows[0])) return false;
  const role = roleOf(element);
  return (
    REGION_ROLES.has(role) ||
    TABLE_ROLES.has(role) ||
    isItem(element) ||
    element.matches("section, iframe, frame, ul, ol") ||
    isFloatingMenu(element)
  );
}

/** @param {Element} element */
function isDrawnCard(element) {
  const style = styleOf(element);

  if (CELL_ROLES.has(roleOf(element)) || isControl(element)) return false;
  return borderWidthsOf(element).every(Boolean) || style.boxShadow !== "none" || style.position === "fixed";
}

/** @param {Element} element @param {Element} anchor */
function encloses(element, anchor) {
  if (!isContainer(element) && !isDrawnCard(element)) return false;
  return element.getElementsByTagName("*").length > 100 || textOf(element) !== textOf(anchor);
}

/** Whether `branch` has words of its own at the place where `path` leads to the anchor: then it is another record.
 * @param {Element} branch @param {Element[]} path outermost first @returns {boolean} */
function mirrors(branch, path) {
  if (branch.localName !== path[0].localName) return false;
  if (path.length > 1)
    return elementsOf(branch).some((child) => shapeOf(child) === shapeOf(path[1]) && mirrors(child, path.slice(1)));
  return isControl(path[0]) ? textOf(branch) !== "" : proseOf(branch).length > 0;
}

/** Whether it is one of several like blocks, perhaps each in a wrapper.
 * @param {Element[]} path from the block inward */
function isAmongCards(path) {
  const [card] = path;
  const parent = parentOf(card);
  if (!parent) return false;
  if (elementsOf(parent).length === 1) return isAmongCards([parent, ...path]);
  return elementsOf(parent).some((other) => other !== card && shapeOf(other) === shapeOf(card) && mirrors(other, path));
}

/** Records may follow each other with no element around each: a title and its lines, or the cells of a grid.
 * @param {Element} ours @param {Element} branch @param {Element} common */
function liesPastNextTitle(ours, branch, common) {
  const siblings = elementsOf(common).filter(isSeen);
  const isPeer = (/** @type {Element} */ other) => shapeOf(other) === shapeOf(ours) && proseOf(other).length > 0;
  const sharesLine = siblings.some((other) => other !== ours && onSameLine(rectOf(other), rectOf(ours)));
  const standsOut =
    (ours.classList.length || ours.matches("dt, b, strong")) && siblings.some((other) => !isPeer(other));
  const [from, to] = [siblings.indexOf(ours), siblings.indexOf(branch)];
  return (sharesLine || standsOut) && (from < to ? siblings.slice(from + 1, to) : siblings.slice(0, to)).some(isPeer);
}

/** Where the ways to the anchor and to the candidate part. `path` leads down to the anchor, `others` to the candidate.
 * @typedef {{common: Element, path: Element[], others: Element[], element: Element}} Fork */

/** Whether `common` is itself one record, so that what it holds belongs together. @param {Fork} fork */
function isOneRecord({ common, path }) {
  return isItem(common) || (!common.matches("dl") && isAmongCards([common, ...path]));
}

/** Whether the candidate's branch is a record like the anchor's, not another part of the same one.
 * @param {Fork} fork */
function isSiblingRecord(fork) {
  const { common, path, others, element } = fork;
  const [ours, branch] = [path[0], others[0]];
  const isBeside = onSameLine(rectOf(branch), rectOf(ours));
  // A table of one row may only lay cards out side by side.
  if (isRow(common))
    return (
      !common.previousElementSibling &&
      !common.nextElementSibling &&
      linesOf(ours).length > 1 &&
      path.length > 1 &&
      mirrors(branch, path)
    );
  if (isBeside && isOneRecord(fork)) return false;
  const isTwin = ours.classList.length > 0 && shapeOf(ours) === shapeOf(branch);
  if (isTwin && !isOneRecord(fork)) {
    const isCell =
      isBeside && /col|cell|span|grid|^.{1,2}$/i.test(ours.classList[0]) && !isDrawnCard(elementsOf(ours)[0] ?? ours);
    if (!isCell && (isBeside ? proseOf(branch).length : textOf(branch) !== textOf(element))) return true;
  }
  const classes = [...ours.classList];
  const sharesClass =
    !classes.length || !branch.classList.length || classes.some((name) => branch.classList.contains(name));
  const isMirrored = (sharesClass || path.length > 1) && mirrors(branch, path);
  if (isMirrored && (linesOf(ours).length > 1 || elementsOf(ours).length > 1)) return true;
  // The anchor fills its branch: a cell if the branches stand side by side, or else a line of some card.
  if (isBeside) return isMirrored && path.length === 1 && elementsOf(common).length === 2 && !classes.length;
  return !isOneRecord(fork) && !isDialog(common) && (isMirrored || liesPastNextTitle(ours, branch, common));
}

/** Whether the anchor is shut in a row, item or box of its own. A card's list of plain facts shuts nothing in.
 * @param {Fork} fork @param {Element} anchor */
function isEnclosed(fork, anchor) {
  const { common, path, others } = fork;
  const enclosures = path.filter((above) => isItem(above) || encloses(above, anchor));
  if (!enclosures.length) return false;
  const isRecord = isOneRecord(fork);
  if (!isRecord && !isDialog(common)) return true;
  const isFact = (/** @type {Element} */ item) => isRecord && !parentOf(item)?.querySelector(CONTROLS);
  const hasPeer = (/** @type {Element} */ enclosure) =>
    [common, ...others].some(
      (other) => shapeOf(other) === shapeOf(enclosure) && (isItem(other) || encloses(other, anchor)),
    );
  return enclosures.some((enclosure) => (isItem(enclosure) && !isFact(enclosure)) || hasPeer(enclosure));
}

/** Records may be mere lines, with a break between them. @param {Fork} fork @param {(text: string) => boolean} says */
function isOnAnotherLine(fork, says) {
  const { common, path, others } = fork;
  const hasBreak = elementsOf(common).some((child) => child.localName === "br");
  if (!hasBreak || isOneRecord(fork) || CELL_ROLES.has(roleOf(common))) return false;
  const nodes = childrenOf(common);
  const at = nodes.indexOf(others[0]);
  const isBreak = (/** @type {Node} */ node) => node.nodeName === "BR";
  const end = nodes.findIndex((node, index) => index > at && isBreak(node));
  const line = nodes.slice(
    nodes.findLastIndex((node, index) => index < at && isBreak(node)) + 1,
    end < 0 ? undefined : end,
  );
  const words = line.map((node) => (node instanceof Element ? proseOf(node).join(" ") : node.textContent)).join(" ");
  return !line.includes(path[0]) && hasWords(words) && !says(words);
}

/** @param {Element} heading @param {Fork} fork */
function isUnderHeading(heading, { common, path, others, element }) {
  const titles = queryAll(`${HEADINGS}, legend`, common).filter((other) => other !== heading && isSeen(other));
  const rivals = titles.filter((other) => headingLevel(other) && headingLevel(other) <= headingLevel(heading));
  const isLoose = !isContainer(common) && !isDrawnCard(common) && !isItem(common);
  if (
    others.some((above) => /^(banner|contentinfo|navigation|complementary)$/.test(roleOf(above))) &&
    common === document.body
  )
    return false;
  // A heading with a body of its own has said where it ends, and a titled block beside it is something else.
  const hasBody = proseOf(path[0]).length > linesOf(heading).length && path[0].querySelector("p, ul, table, dl");
  if (hasBody && isLoose && titles.some((title) => holds(others[0], title))) return false;
  if (!precedes(heading, element)) return !rivals.length && common !== document.body;
  return !rivals.some((rival) => holds(others[0], rival) || (precedes(heading, rival) && precedes(rival, element)));
}

/** With no heading and no row to go by, only a small or marked container holds elements together.
 * @param {Fork} fork @param {Element} anchor @param {boolean} hasRecords */
function isPlainlyTogether({ common, others }, anchor, hasRecords) {
  if (window !== window.top && common === document.body) return !hasRecords;
  if (common.matches("html, body, main, [role=main]")) return false;
  const isTitle = holds(anchor, seenTextNodes(common).find((node) => hasWords(node.data)) ?? null);
  const isMarked = isContainer(common) || isDrawnCard(common);
  if (isDialog(common) || (isTitle && isMarked)) return true;
  const isOwnCard = (/** @type {Element} */ above) =>
    above.matches("section, article") || (isDrawnCard(above) && proseOf(above).length > 1);
  return !hasRecords && !others.slice(0, -1).some(isOwnCard) && (isMarked || isTitle || rectOf(common).height < 320);
}

/** A form's label names all that stands beside it, be that a tree or a table.
 * @param {Fork} fork @param {Element} anchor */
function isCaptionOfBranch({ common, path, others }, anchor) {
  const label = path.find((above) => above instanceof HTMLLabelElement && !above.control);
  if (!label || textOf(path[0]) !== textOf(anchor) || shapeOf(path[0]) === shapeOf(others[0])) return false;
  return path[0].nextElementSibling === others[0] && elementsOf(common).filter(isSeen).length === 2;
}

/** A fixed column is drawn as a second table, level with the first; a merged cell reaches into later rows.
 * @param {Element} anchor @param {Element} element */
function sharesRow(anchor, element) {
  const [ours, theirs] = [closest(anchor, isRow), closest(element, isRow)];
  if (!ours || !theirs || ours === theirs) return false;
  const cell = cellAround(anchor) ?? ours;
  const [band, row] = [rectOf(cell), rectOf(theirs)];
  if (row.top < band.top - 3 || row.bottom > band.bottom + 3) return false;
  if (parentOf(ours) === parentOf(theirs)) return true;
  const common = lineage(ours, 8).find((above) => holds(above, theirs));
  if (!common) return false;
  const touch = (/** @type {Element} */ one, /** @type {Element} */ other) =>
    onSameLine(rectOf(one), rectOf(other)) && gapBetween(rectOf(one), rectOf(other)) <= 3;
  const gridOfRow = (/** @type {Element} */ one) => closest(one, (above) => TABLE_ROLES.has(roleOf(above)));
  // Columns that are pinned on either side have the scrolling ones between them.
  return (
    touch(ours, theirs) ||
    (gridOfRow(ours) !== null && gridOfRow(ours) === gridOfRow(theirs)) ||
    queryAll("tr, [role=row]", common).some(
      (middle) => !holds(middle, ours) && touch(middle, ours) && touch(middle, theirs),
    )
  );
}

/** `isLooseCode`: the words are a code, or echo a search, and are only a part of the anchor's text. `says` tests a text for them.
 * `isRival` tests one for another code of the same pattern.
 * @typedef {{isLooseCode?: boolean, says?: (text: string) => boolean, isRival?: (text: string) => boolean}} Words */

/** @param {Element} anchor @param {Element} element @param {Words} words */
export function belongsWith(anchor, element, { isLooseCode = false, says = () => false, isRival = () => false }) {
  const [ours, theirs] = [lineage(anchor), lineage(element)];
  const common = ours.find((above) => theirs.includes(above));
  if (!common) return false;
  if (common === element || sharesRow(anchor, element)) return true;
  const opener = controlAround(anchor);
  if (opener && referenced(opener, "aria-controls").some((panel) => holds(panel, element))) return true;
  const [path, others] = [ours, theirs].map((line) => line.slice(0, line.indexOf(common)).reverse());
  const fork = { common, path, others, element };
  // The quick answer for all the other rows of a long table.
  if (path.some(isItem) && others.some(isItem)) return false;
  if (isEnclosed(fork, anchor) || isOnAnotherLine(fork, says)) return false;
  const above = others.slice(0, -1);
  const records = above.filter((one) => isItem(one) && (isRow(one) || proseOf(one).length));
  // "Results for A17" does not make every row below it A17's.
  if (records.length && isLooseCode) return false;
  const isNestedLike = (/** @type {Element} */ one) =>
    isItem(common)
      ? records.includes(one) && one.localName === common.localName && roleOf(one) === roleOf(common)
      : common.classList.length && shapeOf(one) === shapeOf(common) && mirrors(one, [common, ...path]);
  if (above.some(isNestedLike)) return false;
  // Nor does a reply own the buttons of the comment that it answers.
  const isReply = (/** @type {Element} */ one, /** @type {number} */ at) =>
    shapeOf(one) === shapeOf(common) &&
    at < path.length - 1 &&
    elementsOf(common).some(
      (own) => own !== path[0] && shapeOf(own) === shapeOf(path[at + 1]) && mirrors(own, path.slice(at + 1)),
    );
  if (common.classList.length && path.some(isReply)) return false;
  if (common === anchor) return true;
  if (!isItem(common) && others[0] !== element && isRival(linesOf(others[0]).join("\n"))) return false;
  if (isCaptionOfBranch(fork, anchor)) return true;
  const heading = path.find(headingLevel);
  if (heading) return isUnderHeading(heading, fork);
  return !isSiblingRecord(fork) && (isItem(common) || isPlainlyTogether(fork, anchor, records.length > 0));
}
