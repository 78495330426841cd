/** @import { RowKind } from "./markup.js" */

/** `place` is the distance from the top of all that scrolls, and `index` the row's `aria-rowindex`.
 * @typedef {{row: Element, kind: RowKind, cells: Record<string, string>,
 *   links: Record<string, string>, words: string, place: number, height: number, index: number}} ScannedRow */

const LONGEST_COMPARED = 30;

/** @param {ScannedRow[]} rows */
function areNumbered(rows) {
  return rows.every(({ index }, at) => index > (rows[at - 1]?.index ?? 0));
}

/** The rows after the last known one, or null if they do not surely join on.
 * @param {ScannedRow[]} known @param {ScannedRow[]} drawn @returns {ScannedRow[] | null} */
export function rowsAfter(known, drawn) {
  const last = known.at(-1);
  if (!last || !drawn.length) return drawn;
  const drift = (/** @type {number} */ at) => Math.abs(drawn[at].place - last.place);
  if (last.index && areNumbered(drawn)) {
    const at = drawn.findIndex(({ index }) => index === last.index);
    // Some grids number the rows that are drawn, not those of the whole.
    if (at >= 0 && drift(at) < last.height / 2) return drawn.slice(at + 1);
  }
  const repeatsKnown = (/** @type {number} */ at) => {
    const compared = Math.min(at + 1, known.length, LONGEST_COMPARED);
    return known.slice(-compared).every(({ words }, step) => words === drawn[at + 1 - compared + step].words);
  };
  const joints = [...drawn.keys()].filter(repeatsKnown).sort((a, b) => drift(a) - drift(b));
  const [nearest] = joints;
  // Where rows differ in height, a grid corrects their places as it measures them.
  if (joints.length && (drift(nearest) < last.height / 2 || (joints.length === 1 && nearest > 0))) {
    return drawn.slice(nearest + 1);
  }
  if (drawn[drawn.length - 1].place < last.place - last.height / 2) return [];
  if (Math.abs(drawn[0].place - last.place - last.height) < 3) return drawn;
  return joints.length === 1 ? drawn.slice(nearest + 1) : null;
}

/** Whether new rows could be placeholders, or reused elements that still hold their old text.
 * @param {ScannedRow[]} known @param {ScannedRow[]} fresh */
export function mayBeStale(known, fresh) {
  const earlier = new Set(known.slice(-4 * LONGEST_COMPARED).map(({ words }) => words));
  return fresh.some(({ words }) => earlier.has(words) || !earlier.add(words));
}
