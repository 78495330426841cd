// Whether a thing belongs to the same row, card, section, dialog or frame as some words.
import {
  closest,
  elementsOf,
  holds,
  lineage,
  memo,
  parentOf,
  precedes,
  queryAll,
  rectOf,
  referenced,
  styleOf,
} from "./dom.js";
import { onSameLine } from "./geometry.js";
import {
  CELL_ROLES,
  controlAround,
  DIALOG_ROLES,
  headingLevel,
  isControl,
  isFloatingMenu,
  REGION_ROLES,
  roleOf,
  TABLE_ROLES,
} from "./roles.js";
import { linesOf, seenTextNodes, textOf } from "./text.js";
import { isSeen } from "./visibility.js";
import { hasWords } from "./words.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";

/** @param {Element} element */
export function isRow(element) {
  return roleOf(element) === "row";
}

/** @param {Element} element */
function isItem(element) {
  return element.localName === "li" || /^(row|listitem|article|option|treeitem)$/.test(roleOf(element));
}

/** @param {Element} element */
export function isContainer(element) {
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
  const sides = [style.borderTopWidth, style.borderRightWidth, style.borderBottomWidth, style.borderLeftWidth];
  if (CELL_ROLES.has(roleOf(element)) || isControl(element)) return false;
  return (
    sides.every((width) => Number.parseFloat(width) > 0) || style.boxShadow !== "none" || style.position === "fixed"
  );
}

/** Its words outside controls. @type {(element: Element) => string[]} */
const proseOf = memo((element) =>
  linesOf(element, { instead: (part) => (isControl(part) ? "" : undefined) }).filter(hasWords),
);

/** @param {Element} element @param {Element} anchor */
function encloses(element, anchor) {
  if (!isContainer(element) && !isDrawnCard(element)) return false;
  return element.getElementsByTagName("*").length > 100 || textOf(element) !== textOf(anchor);
}

/** @param {Element} element */
function shapeOf(element) {
  return `${element.localName}.${element.classList[0] ?? ""}`;
}

/** Whether `branch` has words of its own at the place where `path` leads to the anchor: then it is another record.
 * @param {Element} branch @param {Element[]} path outermost first @returns {boolean} */
function mirrors(branch, path) {
  if (branch.localName !== path[0].localName) return false;
  if (path.length > 1)
    return elementsOf(branch).some((child) => shapeOf(child) === shapeOf(path[1]) && mirrors(child, path.slice(1)));
  return isControl(path[0]) ? textOf(branch) !== "" : proseOf(branch).length > 0;
}

/** Whether it is one of several like blocks, perhaps each in a wrapper. @param {Element[]} path from the block inward */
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

/** Whether the candidate's branch is a record like the anchor's, not another part of the same one.
 * @param {Element[]} path outermost first @param {Element} branch @param {Element} common */
function isSiblingRecord(path, branch, common) {
  const [ours] = path;
  if (isRow(common)) return false;
  const classes = [...ours.classList];
  const sharesClass =
    !classes.length || !branch.classList.length || classes.some((name) => branch.classList.contains(name));
  const isMirrored = (sharesClass || path.length > 1) && mirrors(branch, path);
  if (isMirrored && (linesOf(ours).length > 1 || elementsOf(ours).length > 1)) return true;
  // The anchor fills its branch: a cell if the branches stand side by side, or else a line of some card.
  if (onSameLine(rectOf(branch), rectOf(ours))) return false;
  const isCard =
    isItem(common) || DIALOG_ROLES.has(roleOf(common)) || (!common.matches("dl") && isAmongCards([common, ...path]));
  return !isCard && (isMirrored || liesPastNextTitle(ours, branch, common));
}

/** @param {Element} heading @param {Element} element @param {Element} common @param {Element} branch */
function isUnderHeading(heading, element, common, branch) {
  const rivals = queryAll(HEADINGS, common).filter(
    (other) => other !== heading && headingLevel(other) <= headingLevel(heading) && isSeen(other),
  );
  if (!precedes(heading, element)) return !rivals.length && common !== document.body;
  const ownsBranch = (/** @type {Element} */ rival) => holds(branch, rival);
  return !rivals.some((rival) => ownsBranch(rival) || (precedes(heading, rival) && precedes(rival, element)));
}

/** A fixed column is drawn as a second table, level with the first; a merged cell reaches into later rows.
 * @param {Element} anchor @param {Element} element */
function sharesRow(anchor, element) {
  const [ours, theirs] = [closest(anchor, isRow), closest(element, isRow)];
  if (!ours || !theirs || ours === theirs) return false;
  const cell = closest(anchor, (above) => CELL_ROLES.has(roleOf(above))) ?? ours;
  const [band, row] = [rectOf(cell), rectOf(theirs)];
  if (row.top < band.top - 3 || row.bottom > band.bottom + 3) return false;
  if (parentOf(ours) === parentOf(theirs)) return true;
  const touches = row.left <= rectOf(ours).right + 3 && row.right >= rectOf(ours).left - 3;
  return touches && lineage(ours, 8).some((above) => holds(above, theirs));
}

/** @param {Element} anchor @param {Element} element @param {boolean} isLooseCode */
export function belongsWith(anchor, element, isLooseCode) {
  const [ours, theirs] = [lineage(anchor), lineage(element)];
  const common = ours.find((above) => theirs.includes(above));
  if (!common) return false;
  if (common === element || sharesRow(anchor, element)) return true;
  const opener = controlAround(anchor);
  if (opener && referenced(opener, "aria-controls").some((panel) => holds(panel, element))) return true;
  const path = ours.slice(0, ours.indexOf(common)).reverse();
  const others = theirs.slice(0, theirs.indexOf(common));
  const branch = others[others.length - 1];
  if (path.some(isItem) || path.some((above) => encloses(above, anchor))) return false;
  const records = others.filter(
    (above) => isItem(above) && above !== element && (isRow(above) || proseOf(above).length),
  );
  // "Results for A17" does not make every row below it A17's.
  if (records.length && isLooseCode) return false;
  const isLikeCommon = (/** @type {Element} */ record) =>
    record.localName === common.localName && roleOf(record) === roleOf(common);
  if (common === anchor) return !records.some(isLikeCommon);
  const heading = path.find(headingLevel);
  if (heading) return isUnderHeading(heading, element, common, branch);
  if (isSiblingRecord(path, branch, common)) return false;
  if (isItem(common)) return !records.some(isLikeCommon);
  if (window !== window.top && common === document.body) return !records.length;
  if (common.matches("html, body, main, [role=main]")) return false;
  const isTitle = holds(anchor, seenTextNodes(common).find((node) => hasWords(node.data)) ?? null);
  if (DIALOG_ROLES.has(roleOf(common)) || (isTitle && (isContainer(common) || isDrawnCard(common)))) return true;
  if (
    records.length ||
    others
      .slice(1)
      .some((above) => above.matches("section, article") || (isDrawnCard(above) && proseOf(above).length > 1))
  )
    return false;
  return isContainer(common) || isDrawnCard(common) || isTitle || rectOf(common).height < 320;
}
