// `within`: whether a thing belongs to the same row, card, section, dialog or frame as some words.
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
import { faceOf, isTextInput } from "./faces.js";
import { wholeName } from "./labels.js";
import { modalOver } from "./layers.js";
import { nameOf } from "./names.js";
import { isFragment, partPassages, wholePassages } from "./passages.js";
import {
  CELL_ROLES,
  controlAround,
  DIALOG_ROLES,
  headingLevel,
  isControl,
  REGION_ROLES,
  roleOf,
  TABLE_ROLES,
} from "./roles.js";
import { linesOf, seenTextNodes, textOf } from "./text.js";
import { isPassword } from "./values.js";
import { isSeen } from "./visibility.js";
import { hasWords, phrase } from "./words.js";

/** A lower rank is better evidence; only the best rank on the whole page, frames included, counts.
 * @typedef {{rank: number, anchors: Element[], has: (element: Element) => boolean}} Scope */

export const NO_RANK = 99;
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
    element.matches("section, iframe, frame, ul, ol")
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
  if (isRow(element) || (isItem(element) && element !== anchor)) return true;
  return (isContainer(element) || isDrawnCard(element)) && textOf(element) !== textOf(anchor);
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

/** Whether the candidate's branch is a record like the anchor's, not another part of the same one.
 * @param {Element[]} path outermost first @param {Element} branch @param {Element} common */
function isSiblingRecord(path, branch, common) {
  const [ours] = path;
  const sharesClass =
    !ours.classList.length ||
    !branch.classList.length ||
    [...ours.classList].some((name) => branch.classList.contains(name));
  if (!(sharesClass || path.length > 1) || !mirrors(branch, path)) return false;
  if (isRow(common)) return false;
  if (linesOf(ours).length > 1 || elementsOf(ours).length > 1) return true;
  // The anchor fills its branch: a cell if the branches stand side by side, or a line of a card among cards.
  const isBeside = rectOf(branch).top < rectOf(ours).bottom - 2 && rectOf(ours).top < rectOf(branch).bottom - 2;
  const parent = parentOf(common);
  const amongCards =
    parent &&
    elementsOf(parent).some(
      (other) => other !== common && shapeOf(other) === shapeOf(common) && mirrors(other, [common, ...path]),
    );
  return !(isBeside || amongCards || isItem(common) || DIALOG_ROLES.has(roleOf(common)));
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
function belongsWith(anchor, element, isLooseCode) {
  const [ours, theirs] = [lineage(anchor), lineage(element)];
  const common = ours.find((above) => theirs.includes(above));
  if (!common) return false;
  if (common === anchor || common === element || sharesRow(anchor, element)) return true;
  const opener = controlAround(anchor);
  if (opener && referenced(opener, "aria-controls").some((panel) => holds(panel, element))) return true;
  const path = ours.slice(0, ours.indexOf(common)).reverse();
  const others = theirs.slice(0, theirs.indexOf(common));
  const branch = others[others.length - 1];
  if (path.some((above) => encloses(above, anchor))) return false;
  const records = others.filter(
    (above) => isItem(above) && above !== element && (isRow(above) || proseOf(above).length),
  );
  // "Results for A17" does not make every row below it A17's.
  if (records.length && isLooseCode) return false;
  const heading = path.find(headingLevel);
  if (heading) return isUnderHeading(heading, element, common, branch);
  if (isSiblingRecord(path, branch, common)) return false;
  if (isItem(common))
    return !records.some((record) => record.localName === common.localName && roleOf(record) === roleOf(common));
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

/** @param {Element[]} containers @param {Element[]} anchors @param {number} rank @param {boolean} [isLooseCode]
 * @returns {Scope} */
export function scopeAround(containers, anchors, rank, isLooseCode = false) {
  const seen = [...containers, ...anchors].filter((element) => isSeen(faceOf(element)));
  const inFront = seen.filter((element) => !modalOver(element));
  const kept = inFront.length ? inFront : seen;
  // A row that has the words is meant, not the section around it whose heading repeats them.
  const inRows = kept.filter((anchor) => anchors.includes(anchor) && closest(anchor, isRow));
  const isAroundRow = (/** @type {Element} */ anchor) =>
    !inRows.includes(anchor) && anchors.includes(anchor) && inRows.some((inner) => belongsWith(anchor, inner, false));
  const chosen = kept.filter((anchor) => !isAroundRow(anchor));
  return {
    rank: chosen.length ? rank + (inFront.length ? 0 : 2) : NO_RANK,
    anchors: chosen,
    has: (element) =>
      chosen.some((anchor) =>
        containers.includes(anchor) ? holds(anchor, element) : belongsWith(anchor, element, isLooseCode),
      ),
  };
}

/** @param {string} words @param {boolean} partOnly */
export function scopeOfWords(words, partOnly) {
  const named = queryAll("[aria-label], [aria-labelledby], [title], fieldset, table").filter(isContainer);
  const typed = queryAll("tr input, [role=row] input")
    .filter(isTextInput)
    .filter((input) => !isPassword(input));
  /** @param {(text: string) => boolean} test @param {Element[]} passages @param {number} rank */
  const build = (test, passages, rank) => {
    const anchors = [...passages, ...typed.filter((input) => input.value && test(input.value))];
    return scopeAround(
      named.filter((one) => nameOf(one) && test(nameOf(one))),
      anchors,
      rank,
      rank > 0 && /\d/.test(words),
    );
  };
  const whole = partOnly
    ? null
    : build(
        wholeName(words),
        wholePassages(words).filter((one) => !isFragment(one)),
        0,
      );
  if (whole?.rank === 0) return whole;
  const part = build(phrase(words), partPassages(words), 1);
  return whole && whole.rank < part.rank ? whole : part;
}
