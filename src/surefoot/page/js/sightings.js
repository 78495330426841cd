// Whether text is visible, now or at any moment since an action.
import { refresh } from "./bridge.js";
import { memo, rootsIn } from "./dom.js";
import { framesIn } from "./find.js";
import { lineAround, partPassages } from "./passages.js";
import { nextChange } from "./settle.js";
import { linesOf } from "./text.js";
import { folded, phrase } from "./words.js";

const LONG_PAGE = 20_000;

const blockOf = memo((/** @type {Element} */ element) => linesOf(element).join("\n"));

/** @param {string[]} texts */
function visibleAmong(texts) {
  const root = document.documentElement;
  if (!root) return [];
  const values = [...document.querySelectorAll("input[type=submit], input[type=button], input[type=reset]")].map(
    (input) => input.getAttribute("value"),
  );
  const source = folded([root, ...rootsIn(document)].map((tree) => tree.textContent).join() + values.join());
  // Laying out a long page's text is slow, and most of the time the words are not even in its markup.
  const isInMarkup = (/** @type {string} */ text) =>
    (folded(text).match(/[a-z]+|\S/g) ?? []).every((word) => source.includes(word));
  if (source.length > LONG_PAGE && !texts.some(isInMarkup)) return [];
  const isInBlock = (/** @type {string} */ text) =>
    source.length > LONG_PAGE &&
    partPassages(text)
      .slice(0, 3)
      .some((passage) => phrase(text)(blockOf(lineAround(passage))));
  return texts.filter((text) => isInBlock(text) || phrase(text)(blockOf(root)));
}

/** @param {string[]} texts */
export function sight(texts) {
  return { visible: visibleAmong(texts), frames: framesIn() };
}

/** Resolves as soon as any text appears or disappears, since a toast may not outlast its page.
 * @param {string[]} texts @param {string[]} known @param {number} most milliseconds */
export async function nextSight(texts, known, most) {
  const deadline = Date.now() + most;
  for (;;) {
    const started = Date.now();
    const now = sight(texts);
    if (String(now.visible) !== String(known) || started >= deadline) return now;
    // A page that is slow to read gets most of the time for itself.
    const cost = Date.now() - started;
    if (cost > 10) await new Promise((resolve) => setTimeout(resolve, cost * 2));
    await nextChange(50);
    refresh();
  }
}
