// The options in a drop-down's open list.

import { hearsClicks, hearsWheel } from "../core/bridge.js";
import { onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { collapse, hasWords, keyOf, squashed } from "../core/matching.js";
import { hasOutline, styleOf } from "../core/style.js";
import { closest, elementsOf, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { showsField } from "../dom/field-hints.js";
import { spellingsOf, wholeName } from "../dom/labels.js";
import { paneOf, scrollPane } from "../dom/panes.js";
import { isClickable, isTextInput } from "../dom/roles.js";
import { isIconFont, linesWithout, seenTextNodes, textOf } from "../dom/text.js";
import { besideBadges, checkedState, piecesIn } from "../dom/values.js";
import { isOnScreen, isRendered, isSeen, whyDisabled } from "../dom/visibility.js";
import { inputOf, visualOf } from "../dom/visuals.js";
import { SAYS_LOADING } from "../tables/cells.js";
import { floats, isPinnedPopup, popupsOf } from "./popups.js";

const OPTIONS = "[role=option], [role=treeitem], [role^=menuitem]";
const CONFIRM_CHOICE = wholeText("confirm_choice");

/** @param {Text} node @param {Element} popup @param {boolean} hasRoles */
function optionAround(node, popup, hasRoles) {
  const line = lineage(node).filter((above) => holds(popup, above));
  const declared = line.find((above) => above.matches(hasRoles ? OPTIONS : "li, dd, tr"));
  // Some trees draw an option within each node.
  if (declared || hasRoles) return line.find((above) => above.matches("[role=treeitem]")) ?? declared;
  // The outermost part that is still a single line of the list.
  const first = line[0];
  return (
    line.findLast(
      (above) =>
        above !== popup &&
        rectOf(above).height < Math.max(rectOf(first).height * 1.9, 44) &&
        elementsOf(above).every((part) => !textOf(part) || onSameLine(rectOf(part), rectOf(first))),
    ) ?? first
  );
}

/** @param {Element} option @param {Element} label */
function toggleIn(option, label) {
  return queryAll("input[type=checkbox], input[type=radio], [role=checkbox], [role=radio]", option).find(
    (one) => isSeen(visualOf(one)) && onSameLine(rectOf(visualOf(one)), rectOf(label)),
  );
}

/** What unfolds a node of a tree. Without roles, it must hear clicks of its own and be made to turn, since a click
 * on any other icon would choose the option. @param {Element} option @param {Element} label */
function arrowIn(option, label) {
  const toggle = toggleIn(option, label);
  const isBefore = (/** @type {Element} */ part) =>
    isSeen(part) &&
    onSameLine(rectOf(part), rectOf(label)) &&
    rectOf(part).right <= rectOf(label).left + 6 &&
    !hasWords(textOf(part)) &&
    !(toggle && holds(visualOf(toggle), part));
  const turns = (/** @type {Element} */ part) =>
    /transform|all/.test(styleOf(part).transitionProperty) && /[1-9]/.test(styleOf(part).transitionDuration);
  const actsAlone = (/** @type {Element} */ part) => {
    const own = lineage(part, 4).filter((above) => above !== option && !holds(above, label));
    return own.some(turns) && own.some((one) => hearsClicks.has(one));
  };
  const icons = queryAll("*", option).filter(
    (part) => part.matches("svg, i, button, [role=button], [role=img]") || isClickable(part),
  );
  return icons.find((part) => isBefore(part) && (option.matches("[role=treeitem]") || actsAlone(part)));
}

/** @param {Element} option @param {Element} label */
function isBranch(option, label) {
  return option.matches("[role=treeitem], [aria-expanded], [aria-haspopup]") || !!arrowIn(option, label);
}

/** A cascade marks the options that lead on. @param {Element} option @param {Element} label */
function pointsOn(option, label) {
  const isAfter = (/** @type {Element} */ part) => isSeen(part) && rectOf(part).left >= rectOf(option).right - 48;
  const drawsMark = getComputedStyle(option, "::after").content !== "none" || /[>›»▸▶]$/.test(textOf(option));
  return drawsMark || queryAll("svg, i, [role=img]", option).some((part) => isAfter(part) && !holds(part, label));
}

/** @param {Element} widget */
function optionsOf(widget) {
  return popupsOf(widget).flatMap((popup) => {
    const hasRoles = queryAll(OPTIONS, popup).some((one) => isSeen(one) && textOf(one));
    /** @type {Map<Element, Element>} */
    const labels = new Map();
    for (const node of seenTextNodes(popup)) {
      const [option, label] = [optionAround(node, popup, hasRoles), parentOf(node)];
      if (
        option &&
        label &&
        !isIconFont(label) &&
        (!labels.has(option) || !hasWords(textOf(labels.get(option) ?? label)))
      )
        labels.set(option, label);
    }
    // Without roles, the heading of a group is told by its cursor.
    const invites = (/** @type {Element} */ option) =>
      /pointer|not-allowed/.test(styleOf(labels.get(option) ?? option).cursor);
    const isHeading = (/** @type {Element} */ option) =>
      !hasRoles && !invites(option) && !option.querySelector("input");
    const rows = [...labels.keys()];
    const areFew = rows.filter(isHeading).length * 2 < rows.length;
    const options = areFew
      ? rows.filter((option) => !isHeading(option) || isBranch(option, labels.get(option) ?? option))
      : rows;
    const parents = new Set(options.flatMap((option) => lineage(parentOf(option), 6)));
    return options.flatMap((option) => {
      const isParent = parents.has(option);
      if ((isParent && !isBranch(option, labels.get(option) ?? option)) || option.matches("dt, [role=group]"))
        return [];
      const lines = linesWithout(option, (part) => part !== option && (labels.has(part) || isIconFont(part)));
      return { option, label: labels.get(option) ?? option, lines, isParent };
    });
  });
}

/** How closely a text is the wanted one: 0 to the letter, 1 but for case and decoration, 2 but for a count.
 * @param {string} wanted */
function closeness(wanted) {
  const isWhole = wholeName(wanted);
  return (/** @type {string} */ text) =>
    text === wanted.trim()
      ? 0
      : squashed(text) === squashed(wanted)
        ? 0.5
        : keyOf(text) === keyOf(wanted)
          ? 1
          : isWhole(text)
            ? 2
            : null;
}

/** The best matches among items that each have several spellings.
 * @template T @param {T[]} items @param {(item: T) => string[]} spellings @param {string} wanted */
export function bestMatches(items, spellings, wanted) {
  const rate = closeness(wanted);
  const rated = items.map((item) => ({
    item,
    rating: Math.min(...spellings(item).map((text, at) => (rate(text) ?? 99) + (at ? 3 : 0))),
  }));
  const best = Math.min(...new Set(rated.map(({ rating }) => rating)));
  return best < 99 ? rated.filter(({ rating }) => rating === best).map(({ item }) => item) : [];
}

/** @typedef {ReturnType<typeof optionsOf>[number]} Row */

/** `aria-selected` often marks only the highlighted option, so it is a tick only where several may be selected.
 * @param {Row} row */
function isTicked({ option, label }) {
  const toggle = toggleIn(option, label);
  if (toggle) return checkedState(toggle) === true;
  return option.matches("[aria-checked=true], [aria-multiselectable=true] [aria-selected=true]");
}

/** @param {Row} row @param {Row[]} rows */
function isUnfolded(row, rows) {
  const { option, label, isParent } = row;
  const said = closest(label, (above) => holds(option, above) && above.hasAttribute("aria-expanded"))?.ariaExpanded;
  if (said || isParent || !arrowIn(option, label)) return said === "true" || isParent;
  const next = rows[rows.indexOf(row) + 1];
  return !!next && rectOf(next.label).left > rectOf(label).left + 4;
}

/** What the rows move in, by a scroll bar or by the list's own doing. @param {Element} option */
function scrollerOf(option) {
  return lineage(parentOf(option), 6).find(
    (above) => styleOf(above).overflowY !== "visible" && above.scrollHeight > above.clientHeight + 4,
  );
}

/** @param {Row[]} rows @param {Element[]} popups */
function scrollingPaneOf(rows, popups) {
  const pane = rows.length ? paneOf(rows[rows.length - 1].option) : null;
  return pane && popups.some((popup) => holds(popup, pane)) ? pane : null;
}

/** Whether the list has room for many more rows than it has drawn. @param {Row[]} rows @param {Element[]} popups */
function isVirtual(rows, popups) {
  const [first, last] = [rows[0]?.option, rows.at(-1)?.option];
  const pane = last && scrollerOf(last);
  if (!pane || !popups.some((popup) => holds(popup, pane)) || !holds(pane, first)) return false;
  return pane.scrollHeight > rectOf(last).bottom - rectOf(first).top + 4 * rectOf(last).height;
}

/** @param {Row} row @param {Row[]} rows */
function describeOption(row, rows) {
  const { option, label, lines } = row;
  const [toggle, arrow] = [toggleIn(option, label), arrowIn(option, label)];
  const pane = scrollerOf(option);
  return {
    id: hold(label),
    text: lines.join(" "),
    label: lines[0] ?? "",
    toggle: toggle ? hold(toggle) : null,
    arrow: arrow ? hold(arrow) : null,
    ticked: isTicked(row),
    disabled: !!whyDisabled(label) || !!whyDisabled(option),
    branches: isBranch(option, label) || pointsOn(option, label),
    unfolded: isUnfolded(row, rows),
    is_nested: rows.some((other) => rectOf(other.label).left < rectOf(label).left - 4),
    row: pane ? (rectOf(option).top - rectOf(pane).top + pane.scrollTop) / rectOf(option).height : 0,
  };
}

/** What an option has unfolded: a branch of a tree, or the next column of a cascade.
 * @param {Row[]} rows @param {Element} under */
function rowsUnder(rows, under) {
  if (!isSeen(under)) return [];
  const box = rectOf(under);
  const at = rows.findIndex(({ label }) => label === under);
  const later = at >= 0 && isBranch(rows[at].option, under) ? rows.slice(at + 1) : [];
  const end = later.findIndex(({ label }) => rectOf(label).left <= box.left + 4);
  const branch = end < 0 ? later : later.slice(0, end);
  if (branch.length && rectOf(branch[0].label).top >= box.bottom - 2 && rectOf(branch[0].option).left < box.right)
    return branch;
  const beyond = rows.filter(({ option }) => rectOf(option).left >= box.right - 2);
  const leftmost = Math.min(...beyond.map(({ option }) => rectOf(option).left));
  return beyond.filter(({ option }) => rectOf(option).left < leftmost + 20);
}

/** @param {Element} widget @param {Element[]} popups */
function searchBoxOf(widget, popups) {
  const inputs = [inputOf(widget), ...queryAll("input", visualOf(widget))].filter(
    (one) => one && (isSeen(one) || one === inputOf(widget)),
  );
  return [...inputs, ...popups.flatMap((popup) => queryAll("input", popup).filter(isSeen))].findLast(
    (one) => one && isTextInput(one) && !one.readOnly && !one.disabled && isRendered(one),
  );
}

/** @param {Element} option */
function withoutBadges(option) {
  const pieces = seenTextNodes(option)
    .filter(({ data }) => hasWords(data))
    .map((node) => ({ part: parentOf(node) ?? option, text: collapse(node.data) }));
  return besideBadges(pieces, option)?.text ?? "";
}

/** The words that follow a picker which shows only its caption, in no box. Null for any other drop-down.
 * @param {Element} widget @param {string} name what the step calls it */
export function listedBelow(widget, name) {
  const visual = visualOf(widget);
  const [piece, ...others] = piecesIn(widget);
  if (!piece || others.length || piece.isPrompt || !wholeName(name)(piece.text)) return null;
  if (lineage(piece.part, 4).some((above) => holds(visual, above) && hasOutline(above))) return null;
  const next = lineage(visual, 2).find((above) => above.nextElementSibling)?.nextElementSibling;
  return next && !showsField(next) && !floats(next) && !next.matches("script") ? textOf(next) : null;
}

/** As opposed to an option that is called "Loading". @param {Row} row */
function isLoadingNotice({ option, lines }) {
  const text = lines.join(" ");
  return SAYS_LOADING.test(text) && (!/^[a-z]+$/i.test(text) || !!whyDisabled(option));
}

/** @param {Element} widget @param {string} wanted @param {Element | null} under */
export function listOptions(widget, wanted, under) {
  const popups = popupsOf(widget);
  const drawn = optionsOf(widget);
  const all = drawn.filter((row, at) => (at > 0 && at < drawn.length - 1) || !isLoadingNotice(row));
  const rows = under ? rowsUnder(all, under) : all;
  // An option's later lines describe it.
  const spellings = (/** @type {Row} */ { option, lines, isParent }) => [
    lines.join(" "),
    ...(isParent ? [] : spellingsOf(option)),
    lines[0] ?? "",
    isParent ? "" : withoutBadges(option),
  ];
  const texts = (/** @type {Row[]} */ some) => some.map(({ lines }) => lines.join(" "));
  const has = (/** @type {string} */ selector) =>
    popups.some((one) => one.matches(selector) || one.querySelector(selector));
  const search = searchBoxOf(widget, popups);
  const isCascade = () => all.some((row) => !isTicked(row) && pointsOn(row.option, row.label));
  const leaves = rows.filter((row) => !row.isParent);
  return {
    open: popups.length > 0,
    multiple:
      has("[aria-multiselectable=true], [type=checkbox], [role=checkbox]") ||
      (has("[role=menuitemcheckbox]") && !isCascade()),
    is_virtual: isVirtual(rows, popups),
    is_loading: all.length < drawn.length,
    scrolls: !!scrollingPaneOf(rows, popups),
    search: search ? hold(search) : null,
    highlights: has("[aria-selected=true]") || (!!search?.getAttribute("aria-activedescendant") && rows.length > 0),
    texts: texts(rows),
    matches: wanted ? bestMatches(rows, spellings, wanted).map((row) => describeOption(row, all)) : [],
    ticked: texts(leaves.filter(isTicked)),
    selected: texts(leaves.filter((row) => isTicked(row) || row.option.ariaSelected === "true")),
    folded: rows.flatMap((row) => {
      const arrow = row.option.matches("[role=treeitem]:not([aria-expanded])") ? null : arrowIn(row.option, row.label);
      const place = `${Math.round(rectOf(row.label).left)} ${row.lines}`;
      return arrow && !isUnfolded(row, all) ? { arrow: hold(arrow), place } : [];
    }),
  };
}

/** Scrolls the list by most of its height, or to its start. Whether it moved.
 * @param {Element} widget @param {boolean} toStart @param {Element | null} under */
export function scrollOptions(widget, toStart, under) {
  const rows = under ? rowsUnder(optionsOf(widget), under) : optionsOf(widget);
  const [last, pane] = [rows.at(-1), scrollingPaneOf(rows, popupsOf(widget))];
  if (!last || !pane) return false;
  if (toStart && under && holds(pane, under)) return false;
  const ahead = rectOf(last.option).top - rectOf(pane).top - rectOf(last.option).height;
  return scrollPane(pane, toStart ? -pane.scrollTop : Math.max(ahead, pane.clientHeight / 2));
}

/** Where to turn the wheel, if the list is cut off without a scroll position. @param {Element} widget */
export function wheelSpot(widget) {
  const options = optionsOf(widget).filter(({ label }) => isOnScreen(label));
  const middle = options[options.length >> 1];
  const pane =
    middle &&
    lineage(middle.option).find(
      (above) => hearsWheel.has(above) && popupsOf(widget).some((popup) => holds(popup, above)),
    );
  return pane && options.length > 4 && pane.scrollTop === 0
    ? { id: hold(middle.label), distance: rectOf(pane).height * 0.8 }
    : null;
}

/** As opposed to an option that happens to be called "Done". @param {Element} part */
function isButton(part) {
  const isOption = part.closest("li") !== null;
  const isNarrow = (/** @type {Element} */ one) =>
    rectOf(one).width < rectOf(parentOf(one) ?? one).width && hasOutline(one);
  return !!part.closest("button, [role=button]") || (!isOption && lineage(part, 2).some(isNarrow));
}

/** The button that some lists and calendars want pressed to keep a choice. @param {Element} widget */
function confirmButtonOf(widget) {
  const texts = popupsOf(widget)
    .filter(isPinnedPopup)
    .flatMap(seenTextNodes)
    .filter((node) => CONFIRM_CHOICE.test(keyOf(node.data)));
  const button = texts.length === 1 ? parentOf(texts[0]) : null;
  return button && !button.closest(`${OPTIONS}, dd`) && isButton(button) ? button : null;
}

/** @param {Element} widget */
export function hasConfirmButton(widget) {
  return confirmButtonOf(widget) !== null;
}

/** @param {Element} widget */
export function confirmButton(widget) {
  const button = confirmButtonOf(widget);
  return button && !whyDisabled(button) ? hold(button) : null;
}
