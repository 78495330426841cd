// Whether text is visible, now or at any moment since an action.
import { refresh } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { folded, phrase } from "../core/matching.js";
import { rootsIn } from "../core/tree.js";
import { lineAround, linesOf } from "../dom/text.js";
import { elementsContainingText } from "../dom/text-search.js";
import { framesIn } from "../locate/find.js";
import { nextChange } from "./settle.js";

const LONG_PAGE = 20_000;

const blockOf = memo((/** @type {Element} */ element) => linesOf(element).join("\n"));

/** @param {string[]} texts @param {boolean} isGlance */
function visibleAmong(texts, isGlance) {
  const root = document.documentElement;
  // While a page loads, text may be there that its style sheets or scripts are about to hide.
  const awaitsStyles =
    document.readyState === "interactive" &&
    [...document.querySelectorAll("link[rel=stylesheet]")].some(
      (link) => !(/** @type {HTMLLinkElement} */ (link).sheet),
    );
  if (!root || (isGlance && (document.readyState === "loading" || awaitsStyles))) return [];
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
    elementsContainingText(text)
      .slice(0, 3)
      .some((passage) => phrase(text)(blockOf(lineAround(passage))));
  return texts.filter((text) => isInBlock(text) || phrase(text)(blockOf(root)));
}

/** `isGlance`: the page has not settled yet. @param {string[]} texts */
export function sight(texts, isGlance = false) {
  return { visible: visibleAmong(texts, isGlance), frames: framesIn() };
}

/** Resolves as soon as any text appears or disappears, since a toast may not outlast its page.
 * @param {string[]} texts @param {string[]} known @param {number} most milliseconds */
export async function nextSight(texts, known, most) {
  const deadline = Date.now() + most;
  for (;;) {
    const started = Date.now();
    const now = sight(texts, true);
    if (String(now.visible) !== String(known) || started >= deadline) return now;
    // A page that is slow to read gets most of the time for itself.
    const cost = Date.now() - started;
    if (cost > 10) await new Promise((resolve) => setTimeout(resolve, cost * 2));
    await nextChange(50);
    refresh();
  }
}
