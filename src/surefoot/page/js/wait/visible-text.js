// Whether text is visible, now or at any moment since an action.

import { refresh } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { folded, phrase } from "../core/matching.js";
import { parentOf, queryAll, rootsIn, textNodesIn } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { isOpaque, layerOverText } from "../dom/covered-text.js";
import { modalHiding } from "../dom/modals.js";
import { isDialog } from "../dom/roles.js";
import { generatedText, lineAround, linesOf, ownTextOfControl } from "../dom/text.js";
import { elementsContainingText } from "../dom/text-search.js";
import { framesIn } from "../locate/find.js";
import { nextChange } from "./settle.js";

const LONG_PAGE = 20_000;
const MANY_ELEMENTS = 400;

const blockOf = memo((/** @type {Element} */ element) => linesOf(element, { asDrawn: true }).join("\n"));

/** Whether the text is still there when the parts that pass the test are left out.
 * @param {string} text @param {(node: Text) => unknown} isCovered */
function showsWithout(text, isCovered) {
  const blocks = [...elementsContainingText(text).slice(0, 3).map(lineAround), document.documentElement];
  return blocks.some((block) => phrase(text)(linesOf(block, { asDrawn: true, isCovered }).join("\n")));
}

/** @param {Text} node */
function modalOverText(node) {
  return modalHiding(parentOf(node) ?? document.documentElement);
}

/** A dialog only puts the page out of use for a while, and does not replace it. @param {Text} node */
function isReplaced(node) {
  const modal = modalOverText(node);
  return modal ? !isDialog(modal) && isOpaque(modal) : layerOverText(node);
}

const SUCCESS = new RegExp(`\\b${anyOf("success", "en")}\\b|${anyOf("success", "zh")}`, "i");
const IN_CLAUSE = "[^\\n.,;:!?。，；：！？]";
/** The words of what would follow from a success, as in "once it is saved" or 提交成功后. */
const CONDITIONAL = new RegExp(
  `(?:\\b${anyOf("condition_before", "en")}\\b|${anyOf("condition_before", "zh")})${IN_CLAUSE}*|${anyOf("success", "zh")}${anyOf("condition_after")}`,
  "gi",
);

/** @param {string} wanted @param {string} text */
function states(wanted, text) {
  const isAboutSuccess = SUCCESS.test(wanted) && !wanted.match(CONDITIONAL);
  return phrase(wanted)(isAboutSuccess ? text.replace(CONDITIONAL, "\n") : text);
}

const withoutSigns = memo((/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]+/gu, ""));

/** Each piece stands between line breaks. @param {string[]} pieces */
function asMaterial(pieces) {
  return folded(`\n${pieces.join("\n")}\n`);
}

/** Whether it is inside a piece, or is the end of one, any whole ones and the start of one. Slots and unseen pieces
 * make their order no guide. @param {string} word @param {string} material */
function canBeMade(word, material) {
  /** @type {number[]} */
  const joints = [];
  for (let at = 1; at < word.length; at++) {
    const ways = [word.slice(0, at), ...joints.map((joint) => `\n${word.slice(joint, at)}`)];
    if (ways.some((way) => material.includes(`${way}\n`))) joints.push(at);
  }
  return [word, ...joints.map((joint) => `\n${word.slice(joint)}`)].some((rest) => material.includes(rest));
}

/** Laying out a long page's text is slow, and most of the time it lacks the very words. @param {string[]} texts */
function hasWordsFor(texts) {
  const wordsOf = (/** @type {string} */ text) => folded(text).match(/[a-z]+|[\p{L}\p{N}]/gu) ?? [];
  const areIn = (/** @type {string} */ material) =>
    texts.some((text) => wordsOf(text).every((word) => material.includes(word) || canBeMade(word, material)));
  const written = asMaterial([...textNodesIn(document.documentElement).map(({ data }) => data), ...controlTexts()]);
  if (areIn(written)) return true;
  const generated = queryAll("*").flatMap((one) => [generatedText(one, "::before"), generatedText(one, "::after")]);
  return areIn(written + asMaterial(generated.filter(Boolean)));
}

function controlTexts() {
  return queryAll("input, select").map((control) => ownTextOfControl(control) ?? "");
}

/** @param {string[]} texts @param {boolean} isGlance */
function laidOutAmong(texts, isGlance) {
  const root = document.documentElement;
  // While a page loads, text may be there that its style sheets or scripts are about to hide.
  const awaitsStyles =
    document.readyState === "interactive" &&
    [...document.querySelectorAll("link[rel=stylesheet]")].some(
      (link) => !(/** @type {HTMLLinkElement} */ (link).sheet),
    );
  if (!root || (isGlance && (document.readyState === "loading" || awaitsStyles))) return [];
  const source = folded([...[root, ...rootsIn(document)].map((tree) => tree.textContent), ...controlTexts()].join());
  const isLong = source.length > LONG_PAGE || document.getElementsByTagName("*").length > MANY_ELEMENTS;
  // Glances come one after another, so they ask for the words in one piece.
  const isInOnePiece = texts.some((text) => isLong && withoutSigns(source).includes(withoutSigns(folded(text))));
  if (isLong && !isInOnePiece && (isGlance || !hasWordsFor(texts))) return [];
  const isInBlock = (/** @type {string} */ text) =>
    isLong &&
    elementsContainingText(text)
      .slice(0, 3)
      .some((passage) => states(text, blockOf(lineAround(passage))));
  return texts.filter((text) => isInBlock(text) || states(text, blockOf(root)));
}

/** `behind` has the texts that only show behind a modal dialog. `isGlance`: the page has not settled yet.
 * @param {string[]} texts */
export function sight(texts, isGlance = false) {
  const laidOut = laidOutAmong(texts, isGlance);
  const visible = laidOut.filter((text) => showsWithout(text, (node) => modalOverText(node) ?? layerOverText(node)));
  const behind = laidOut.filter((text) => !isGlance && !visible.includes(text) && showsWithout(text, isReplaced));
  return { visible, behind, frames: framesIn() };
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
