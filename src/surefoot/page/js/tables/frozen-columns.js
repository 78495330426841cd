// Frozen columns that a kit draws as a table of their own, beside the one that scrolls.
import { rectOf } from "../core/geometry.js";
import { TABLES } from "../core/selectors.js";
import { styleOf } from "../core/style.js";
import { areNearInTree, holds, lineage } from "../core/tree.js";
import { nameOf } from "../dom/names.js";
import { linesWithout } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { depthOf } from "./columns.js";
import { rowBox } from "./markup.js";
import { windowOn } from "./row-panes.js";

/** @import { Grid } from "./markup.js" */

const WIDEST_JOINT = 6;

/** @param {Grid} grid @param {Grid} other */
function ownBranchesOf(grid, other) {
  return lineage(grid.body).filter((above) => !holds(above, other.body));
}

/** A table with a title or a name of its own stands for itself. @param {Grid} grid @param {Grid} other */
function standsAlone(grid, other) {
  const [ours, theirs] = [nameOf(grid.body), nameOf(other.body)];
  const branch = ownBranchesOf(grid, other).at(-1) ?? grid.body;
  const outside = linesWithout(branch, (part) => part.matches(TABLES));
  return outside.length > 0 || (ours !== "" && theirs !== "" && ours !== theirs);
}

/** @param {Grid} grid @param {Grid} other */
function haveLevelRows(grid, other) {
  const [ours, theirs] = [grid.bodyRows, other.bodyRows];
  const areLevel = (/** @type {(row: Element) => number} */ topOf) =>
    ours.every((row, at) => Math.abs(topOf(row) - topOf(theirs[at])) < rowBox(row).height / 3);
  return ours.length === theirs.length && (areLevel((row) => rowBox(row).top) || areLevel(depthOf));
}

/** @param {Grid} grid @param {Grid} other */
export function isFrozenPartOf(grid, other) {
  if (!other.headRows.length || !areNearInTree(grid.body, other.body) || !isSeen(grid.head) || !isSeen(other.head))
    return false;
  const [ours, theirs] = [windowOn(grid.head, other.head), windowOn(other.head, grid.head)];
  const joint = Math.min(Math.abs(ours.left - theirs.right), Math.abs(ours.right - theirs.left));
  const scrolls = ownBranchesOf(grid, other).some((above) => /auto|scroll/.test(styleOf(above).overflowX));
  return (
    scrolls &&
    joint < WIDEST_JOINT &&
    Math.abs(ours.top - theirs.top) < WIDEST_JOINT &&
    haveLevelRows(grid, other) &&
    !standsAlone(grid, other) &&
    !standsAlone(other, grid)
  );
}

/** A grid and its frozen parts, from left to right. @param {Grid} grid */
export function sideBySide(grid) {
  return [grid, ...grid.frozenParts].sort((a, b) => windowOn(a.head, b.head).left - windowOn(b.head, a.head).left);
}

/** The widest first, since frozen columns may sit in a pane that could scroll too. @param {Grid[]} all */
export function widestFirst(all) {
  return all.toSorted((a, b) => rectOf(b.head).width - rectOf(a.head).width);
}
