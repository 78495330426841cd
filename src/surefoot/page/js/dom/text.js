// The text that a person sees.
import { memo } from "../core/cache.js";
import { gapBetween, inkOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { displayOf, styleOf } from "../core/style.js";
import { childrenOf, isCode, lineage, parentOf, shadowOf, textNodesIn } from "../core/tree.js";
import { isControl } from "./roles.js";
import { isGone, isSeen, isTextSeen } from "./visibility.js";

/** @typedef {{instead?: (element: Element) => string | undefined, anyColumn?: boolean}} TextOptions */

/** The children of a flex row count as blocks, though they read as one line. @param {Element} element */
function separatorInRow(element) {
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
}

/** Words that a style sheet puts into an empty element. @param {Element} element */
function generatedWords(element) {
  const contents = ["::before", "::after"].map(
    (pseudo) => /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "",
  );
  return contents.filter((words) => /\p{L}{2}/u.test(words) && isSeen(element) && !isIconFont(element)).join(" ");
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
  return !element.firstElementChild && /^[^,]*(icons?|symbols)\b/i.test(styleOf(element).fontFamily);
}

/** @param {Element} element */
export function isLigature(element) {
  const only = element.firstChild;
  return only instanceof Text && !only.nextSibling && /^\s*[a-z][a-z\d_]+\s*$/.test(only.data) && isIconFont(element);
}

/** What a form control shows as text of its own. Typed text is left out: it is no evidence of anything.
 * @param {Element} element */
function ownTextOfControl(element) {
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
  if (!element.firstChild && !shadowOf(element) && !element.matches("slot, img, br, hr, td, svg *"))
    return generatedWords(element);
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (!child.data.trim()) text += child.data && " ";
      else if (isTextSeen(child, element, options.anyColumn)) {
        const keepsLines = child.data.includes("\n") && styleOf(element).whiteSpaceCollapse !== "collapse";
        text += keepsLines ? child.data : child.data.replace(/\s+/g, " ");
      }
    } else if (child instanceof Element && displayOf(child) !== "none") {
      const inner = gatherText(child, options);
      const separator = separatorOf(child);
      text += inner || separator === "\n" ? separator + inner + separator : "";
    }
  }
  return text;
}

/** One entry for each block of text. @param {Element} element @param {TextOptions} [options] */
export function linesOf(element, options = {}) {
  return gatherText(element, options).split("\n").map(collapse).filter(Boolean);
}

export const textOf = memo((/** @type {Element} */ element) => linesOf(element).join(" "));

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
