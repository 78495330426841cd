// A list of like cards, read as a table.

import { memo } from "../core/cache.js";
import { hasWords } from "../core/matching.js";
import { TABLES } from "../core/selectors.js";
import { styleOf } from "../core/style.js";
import { closest, elementsOf, holds, lineage, outermost, parentOf, queryAll, shapeOf } from "../core/tree.js";
import { readText } from "../dom/covered-text.js";
import { headingLevel, roleOf } from "../dom/roles.js";
import { lineAround, linesOf, linesWithout, seenTextNodes, textOf } from "../dom/text.js";
import { isFragment } from "../dom/text-search.js";
import { isSeen } from "../dom/visibility.js";
import { gridOfBoxes } from "./box-grids.js";
import { linkIn, SAYS_LOADING } from "./cells.js";
import { inDrawnOrder } from "./markup.js";

/** @import { RowKind, Sheet } from "./markup.js" */

/** A search or a last page may leave one card, which is known by those that were read before it.
 * @type {Set<string>} */
const kindsOfCardsRead = new Set();

/** @param {Element} card */
function kindInList(card) {
  return `${lineage(card).map(shapeOf)} ${buildOf(card)}`;
}

/** The tags of a card's children, which stay the same when a class marks it as odd, new or chosen.
 * @param {Element} card */
function buildOf(card) {
  return [card, ...elementsOf(card)].map((part) => part.localName).join();
}

/** The largest family of like children that have text. @type {(list: Element) => Element[]} */
export const cardsIn = memo((list) => {
  const children = elementsOf(list).filter((child) => isSeen(child) && textOf(child));
  const family = [...Map.groupBy(children, shapeOf).values()].reduce((a, b) => (b.length > a.length ? b : a), []);
  const [kinds, builds] = [new Set(family.map(shapeOf)), new Set(family.map(buildOf))];
  const names = [...(family[0]?.classList ?? [])];
  const isRelated = (/** @type {Element} */ child) =>
    kinds.has(shapeOf(child)) ||
    (child.localName === family[0].localName && names.some((name) => child.classList.contains(name))) ||
    /^(listitem|article)$/.test(roleOf(child)) ||
    (builds.has(buildOf(child)) && child.childElementCount > 1);
  const cards = children.filter(isRelated);
  return cards.length && styleOf(cards[0]).position === "absolute" ? inDrawnOrder(cards) : cards;
});

export function cardLists() {
  const lists = queryAll("*", document.documentElement).filter((list) => {
    const only = list.childElementCount === 1 ? list.firstElementChild : null;
    const isDeclared = /^(list|feed)$/.test(roleOf(list)) || (only && kindsOfCardsRead.has(kindInList(only)));
    if (list.childElementCount < (isDeclared ? 1 : 2) || list.closest(`${TABLES}, nav, select`) || !isSeen(list))
      return false;
    const cards = cardsIn(list);
    if (isDeclared) return cards.length > 0 && !list.querySelector(TABLES);
    const shapes = new Set(cards.map((card) => shapeOf(elementsOf(card)[0] ?? card)));
    const hasOwnList = (/** @type {Element} */ card) =>
      card.querySelector(`${TABLES}, form label`) || linesOf(card).length > 30;
    return (
      cards.length > 1 &&
      shapes.size <= 2 &&
      (gridOfBoxes(list) || cards.filter((card) => partsOf(card).length > 1).length > cards.length / 2) &&
      !cards.some(hasOwnList)
    );
  });
  // Two sections side by side look alike too; the longer list inside one of them is what is meant.
  const isWrapper = (/** @type {Element} */ list) =>
    lists.some(
      (inner) =>
        inner !== list &&
        holds(list, inner) &&
        cardsIn(inner).length > cardsIn(list).length &&
        partsOf(cardsIn(inner)[0]).length > 1 &&
        cardsIn(list).length < 3,
    );
  return outermost(lists.filter((list) => !isWrapper(list)));
}

/** The elements that hold a card's separate pieces of text. @param {Element} card */
function partsOf(card) {
  const parents = seenTextNodes(card)
    .filter((node) => hasWords(node.data))
    .flatMap((node) => parentOf(node) ?? []);
  const whole = parents.map(
    (part) =>
      closest(part, (above) => holds(card, above) && above.matches("dd, dt, h1, h2, h3, h4, h5, h6")) ??
      (isFragment(part) && holds(card, lineAround(part)) ? lineAround(part) : part),
  );
  return [...new Set(whole)].filter(
    (part, _, all) => !all.some((other) => other !== part && other !== card && holds(other, part)),
  );
}

/** @param {Element} card @returns {{key: string, header: string, text: string, part: Element}[]} */
function fieldsOfCard(card) {
  const parts = partsOf(card);
  /** @type {ReturnType<typeof fieldsOfCard>} */
  const fields = [];
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at];
    const text =
      part === card ? linesWithout(card, (one) => one !== card && parts.includes(one)).join(" ") : readText(part);
    const inline = /^([^\d:：]{1,24})(?:: |：)\s*(.+)$/.exec(text);
    if ((part.matches("dt") || /[:：]$/.test(text)) && parts[at + 1] && !parts[at + 1].matches("dt")) {
      const header = text.replace(/\s*[:：]$/, "");
      fields.push({ key: header, header, text: readText(parts[++at]), part: parts[at] });
    } else if (inline && !headingLevel(part)) fields.push({ key: inline[1], header: inline[1], text: inline[2], part });
    else {
      const key = lineage(part).slice(0, lineage(part).indexOf(card)).map(shapeOf).join(" ");
      fields.push({ key, header: headingLevel(part) ? "title" : "", text, part });
    }
  }
  return fields.map((field, at) => ({
    ...field,
    key: `${field.key} ${fields.slice(0, at).filter(({ key }) => key === field.key).length}`,
  }));
}

/** Columns are matched by label or by place in the markup, so a card that lacks a piece leaves a gap.
 * @param {{row: Element}[]} cards @param {boolean} withLinks @returns {Sheet} */
export function readCards(cards, withLinks) {
  if (cards.length) kindsOfCardsRead.add(kindInList(cards[0].row));
  const records = cards.map(({ row }) => fieldsOfCard(row));
  const headers = new Map(records.flat().map(({ key, header }) => [key, header]));
  const rows = records.map((fields, at) => {
    const inOrder = [...headers.keys()].map((key) => fields.find((field) => field.key === key));
    const isLoading = fields.every(({ text }) => SAYS_LOADING.test(text));
    return {
      row: cards[at].row,
      kind: /** @type {RowKind} */ (!fields.length ? "blank" : isLoading ? "loading" : "data"),
      texts: inOrder.map((field) => field?.text ?? ""),
      links: withLinks ? inOrder.map((field) => (field ? linkIn(field.part) : "")) : [],
    };
  });
  return { columns: [...headers].map(([key, header]) => ({ key, header })), rows };
}
