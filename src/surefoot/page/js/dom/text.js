// The text that a person sees.

import { memo } from "../core/cache.js";
import { gapBetween, inkOf } from "../core/geometry.js";
import { clipped, collapse, hasWords } from "../core/matching.js";
import { displayOf, isFaint, isTransparent, stringsIn, styleOf } from "../core/style.js";
import { childrenOf, isCode, lineage, parentOf, shadowOf, textNodesIn } from "../core/tree.js";
import { isControl } from "./roles.js";
import { isGone, isSeen, isTextSeen } from "./visibility.js";

/** `asDrawn` adds what style sheets write beside the text, which is too slow to ask for when names are compared.
 * `inFull` restores shortened text. `isCovered` picks text to leave out.
 * @typedef {{instead?: (element: Element) => string | undefined, anyColumn?: boolean, asDrawn?: boolean,
 *   anyColour?: boolean, inFull?: boolean, isCovered?: (node: Text) => unknown}} TextOptions */

const ICON_FONT = /^[^,]*(icons?|symbols)\b/i;
const TOOLTIPS = ["title", "aria-label", "data-title", "data-tooltip", "data-original-title", "data-bs-original-title"];

/** The children of a flex row count as blocks, though they read as one line. */
const separatorInRow = memo((/** @type {Element} */ element) => {
  const parent = parentOf(element);
  if (!parent || !displayOf(parent).endsWith("flex") || styleOf(parent).flexDirection !== "row") return "\n";
  const others = [element.previousElementSibling, element.nextElementSibling].flatMap((one) =>
    one?.textContent?.trim() ? one : [],
  );
  const gap = Math.max(
    Number.parseFloat(styleOf(parent).columnGap) || 0,
    ...others.map((other) => gapBetween(inkOf(element), inkOf(other))),
  );
  return gap < 1 ? "" : gap < 12 ? " " : "\n";
});

/** What a style sheet writes before or after an element's content, unless that is an icon or an ornament.
 * @param {Element} element @param {"::before" | "::after"} pseudo */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.startsWith('"') || content.includes("counter")) return "";
  const text = stringsIn(content.replace(/" \/ ".*/, '"')).replace(/\p{Co}/gu, "");
  const isSign = /^\s*[-−–+\p{Sc}%‰°℃℉().,:：/✓✔✗✘☑☒★☆][^\p{L}]*$/u.test(text);
  // A sign on a background of its own is a button, such as the plus that unfolds a row.
  if (!hasWords(text) && !(isSign && isTransparent(style.backgroundColor))) return "";
  const isHidden =
    style.display === "none" ||
    style.visibility !== "visible" ||
    Number(style.opacity) <= 0.1 ||
    isFaint(style.color) ||
    [style.fontSize, style.height, style.width].some((length) => Number.parseFloat(length) < 2) ||
    style.transform.startsWith("matrix(0, 0,");
  const isTooltip = style.position === "absolute" && hasWords(text) && element.matches(":hover") && element.textContent;
  if (isHidden || isTooltip || ICON_FONT.test(style.fontFamily) || !isSeen(element)) return "";
  const gap = pseudo === "::before" ? style.marginRight : style.marginLeft;
  const isApart = Number.parseFloat(gap) >= 3 || (!style.display.startsWith("inline") && hasWords(text));
  return isApart ? ` ${text} ` : text;
}

/** What keeps a node's digits from joining those before it, if they are drawn differently: `$24<sup>50</sup>` is
 * "$24.50", and `10<sup>3</sup>` is "10^3". @param {string} before @param {Node} node */
export function digitSeparator(before, node) {
  if (!/^\d/.test(node.textContent ?? "") || !/\d/.test(before.at(-1) ?? "")) return "";
  const first = node instanceof Element ? seenTextNodes(node)[0] : node;
  const line = seenTextNodes(lineAround(parentOf(node) ?? document.body));
  const last = line[line.indexOf(/** @type {Text} */ (first)) - 1];
  const parents = first && last ? [last, first].flatMap((one) => parentOf(one) ?? []) : [];
  if (parents.length < 2) return "";
  const [isStruck, isNextStruck] = parents.map((one) => styleOf(one).textDecorationLine.includes("line-through"));
  if (isStruck !== isNextStruck) return " ";
  const [size, nextSize] = parents.map((one) => Number.parseFloat(styleOf(one).fontSize));
  const rise = inkOf(last).bottom - inkOf(first).bottom;
  if (Math.abs(size - nextSize) < 1 && (rise < 3 || rise > size)) return "";
  if (nextSize > size) return " ";
  const isPrice = /[\p{Sc}元]/u.test(line.map(({ data }) => data).join("")) && !/\.\d+$|,\d\d$/.test(before);
  return isPrice && /^\d\d(?!\d)/.test(node.textContent ?? "") ? "." : "^";
}

/** The whole of a text that the page has cut with an ellipsis and kept in a tooltip; else the text itself.
 * @param {Element} element @param {string} text */
export function unshortened(element, text) {
  if (!text.includes("…") && !text.includes("...")) return text;
  const [start, end, ...more] = collapse(text).split(/ ?(?:…+|\.{3,}) ?/);
  if (more.length || !(start || end) || element.closest("button, [role=button]")) return text;
  const tips = lineage(element, 3).flatMap((above) => TOOLTIPS.map((name) => collapse(above.getAttribute(name) ?? "")));
  const isWhole = (/** @type {string} */ tip) =>
    tip.length > start.length + end.length && tip.startsWith(start) && tip.endsWith(end);
  return tips.find(isWhole) ?? text;
}

/** What keeps an element's text apart from its neighbours': a line break, a space or nothing.
 * @param {Element} element */
export function separatorOf(element) {
  const display = displayOf(element);
  if (element.localName === "br" || element.localName === "button") return "\n";
  if (display === "block" && /^(span|b|i|em|strong|small|sup)$/.test(element.localName)) return separatorInRow(element);
  if (display === "contents") return "";
  if (!display.startsWith("inline") && !display.startsWith("ruby")) return "\n";
  const style = styleOf(element);
  const gaps = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
  return gaps.some((gap) => Number.parseFloat(gap) >= 3) ? " " : "";
}

/** An icon font draws a word such as "delete" as a picture. @param {Element} element */
export function isIconFont(element) {
  return !element.firstElementChild && ICON_FONT.test(styleOf(element).fontFamily);
}

/** @param {Element} element */
export function isLigature(element) {
  const only = element.firstChild;
  return only instanceof Text && !only.nextSibling && /^\s*[a-z][a-z\d_]+\s*$/.test(only.data) && isIconFont(element);
}

/** What a form control shows as text of its own. Typed text is left out: it is no evidence of anything.
 * @param {Element} element */
export function ownTextOfControl(element) {
  if (element instanceof HTMLSelectElement) {
    const isList = element.multiple || element.size > 1;
    return [...(isList ? element.options : element.selectedOptions)].map((option) => option.label).join("\n");
  }
  if (element instanceof HTMLInputElement) return /^(submit|button|reset)$/.test(element.type) ? element.value : "";
  return element instanceof HTMLTextAreaElement ? "" : undefined;
}

/** @param {Element} element @param {TextOptions} options */
function gatherText(element, options) {
  if (isCode(element) || isGone(element)) return "";
  const instead = options.instead?.(element);
  if (instead !== undefined) return instead;
  const own = ownTextOfControl(element);
  if (own !== undefined) return own && isSeen(element) ? ` ${own} ` : "";
  if (/^(iframe|canvas|video|audio|object)$/.test(element.localName) || isLigature(element)) return "";
  const isEmpty = !element.firstChild && !shadowOf(element) && !element.matches("slot, img, br, hr, td, svg *");
  if (isEmpty && !options.asDrawn) {
    const words = generatedText(element, "::before") + generatedText(element, "::after");
    return /\p{L}{2}/u.test(words) ? words : "";
  }
  let text = options.asDrawn ? generatedText(element, "::before") : "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (!child.data.trim()) text += child.data && " ";
      else if (isTextSeen(child, element, options) && !options.isCovered?.(child)) {
        const keepsLines = child.data.includes("\n") && styleOf(element).whiteSpaceCollapse !== "collapse";
        text += digitSeparator(text, child) + (keepsLines ? child.data : child.data.replace(/\s+/g, " "));
      }
    } else if (child instanceof Element && displayOf(child) !== "none") {
      const inner = gatherText(child, options);
      const separator = separatorOf(child);
      if (inner || separator === "\n") text += (separator || digitSeparator(text, child)) + inner + separator;
    }
  }
  if (options.asDrawn) text += generatedText(element, "::after");
  return options.inFull ? unshortened(element, text) : text;
}

/** One entry for each block of text. @param {Element} element @param {TextOptions} [options] */
export function linesOf(element, options = {}) {
  return gatherText(element, options).split("\n").map(collapse).filter(Boolean);
}

export const textOf = memo((/** @type {Element} */ element) => linesOf(element).join(" "));

/** Without reading the rest. @param {Element} element @param {number} most */
export function startOfText(element, most) {
  let length = 0;
  const count = (/** @type {Text} */ node) => {
    length += collapse(node.data).length;
  };
  const lines = linesOf(element, { instead: () => (length > most ? "" : undefined), isCovered: count });
  return clipped(lines.join(" "), most);
}

/** @param {Element} element */
export function seenTextNodes(element) {
  return textNodesIn(element).filter((node) => {
    const parent = parentOf(node);
    return parent && !parent.closest("select, textarea") && isTextSeen(node, parent) && !isLigature(parent);
  });
}

/** All its text, seen or not. @param {Element} element */
export function sourceText(element) {
  return collapse(
    textNodesIn(element)
      .map((node) => node.data)
      .join(" "),
  );
}

/** What a picture or an icon says for itself. @param {Element} element */
export function iconText(element) {
  const said = ["aria-label", "alt", "title"].map((name) => element.getAttribute(name)).find(Boolean);
  const drawn = element.localName === "svg" ? element.querySelector("title") : isLigature(element) ? element : null;
  return collapse(said ?? drawn?.textContent ?? "");
}

/** @param {Element} element */
export function lineAround(element) {
  return lineage(element).find((above) => !displayOf(above).startsWith("inline")) ?? element;
}

/** Its words outside controls. @type {(element: Element) => string[]} */
export const proseOf = memo((element) => linesWithout(element, isControl).filter(hasWords));

/** Its lines, leaving out the parts that pass the test.
 * @param {Element} element @param {(part: Element) => unknown} test */
export function linesWithout(element, test) {
  return linesOf(element, { instead: (part) => (test(part) ? "" : undefined) });
}
