// The options in a drop-down's open list.
import { hearsWheel } from "./bridge.js";
import { closest, elementsOf, holds, lineage, parentOf, queryAll, rectOf } from "./dom.js";
import { faceOf, isTextInput } from "./faces.js";
import { onSameLine } from "./geometry.js";
import { hold } from "./handles.js";
import { spellingsOf, wholeName } from "./labels.js";
import { paneOf, scrollPane } from "./panes.js";
import { popupsOf } from "./popups.js";
import { isIconFont, linesOf, seenTextNodes, textOf } from "./text.js";
import { checkedState } from "./values.js";
import { isOnScreen, isRendered, isSeen, whyDisabled } from "./visibility.js";
import { hasWords, keyOf, squashed } from "./words.js";

const OPTIONS = "[role=option], [role=treeitem], [role^=menuitem]";

/** @param {Text} node @param {Element} popup @param {boolean} hasRoles */
function optionAround(node, popup, hasRoles) {
  const line = lineage(node).filter((above) => holds(popup, above));
  const declared = line.find((above) => above.matches(hasRoles ? OPTIONS : "li, dd, tr"));
  if (declared || hasRoles) return declared;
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
    const options = [...labels.keys()];
    const parents = new Set(options.flatMap((option) => lineage(parentOf(option), 6)));
    return options.flatMap((option) => {
      const isParent = parents.has(option);
      if ((isParent && !option.matches("[role=treeitem], [aria-expanded]")) || option.matches("dt, [role=group]"))
        return [];
      const lines = linesOf(option, {
        instead: (part) => (part !== option && (labels.has(part) || isIconFont(part)) ? "" : undefined),
      });
      return { option, label: labels.get(option) ?? option, lines, isParent };
    });
  });
}

/** How closely a text is the wanted one: 0 to the letter, 1 but for case and decoration, 2 but for a count.
 * @param {string} wanted */
export function closeness(wanted) {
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

/** The best matches among things that each have several spellings.
 * @template T @param {T[]} things @param {(thing: T) => string[]} spellings @param {string} wanted */
export function bestMatches(things, spellings, wanted) {
  const rate = closeness(wanted);
  const rated = things.map((thing) => ({
    thing,
    rating: Math.min(...spellings(thing).map((text, at) => (rate(text) ?? 99) + (at ? 3 : 0))),
  }));
  const best = Math.min(...new Set(rated.map(({ rating }) => rating)));
  return best < 99 ? rated.filter(({ rating }) => rating === best).map(({ thing }) => thing) : [];
}

/** @param {ReturnType<typeof optionsOf>[number]} found */
function describeOption({ option, label, lines, isParent }) {
  const isOwn = (/** @type {Element} */ part) => onSameLine(rectOf(faceOf(part)), rectOf(label));
  const toggle = queryAll("input[type=checkbox], input[type=radio], [role=checkbox], [role=radio]", option).find(
    (one) => isSeen(faceOf(one)) && isOwn(one),
  );
  const isArrow = (/** @type {Element} */ part) =>
    isSeen(part) &&
    isOwn(part) &&
    rectOf(part).right <= rectOf(label).left + 2 &&
    !textOf(part) &&
    !(toggle && holds(faceOf(toggle), part));
  const arrow = queryAll("svg, i, button, [role=button], [role=img]", option).find(isArrow);
  const expanded = closest(label, (above) => holds(option, above) && above.hasAttribute("aria-expanded"))?.getAttribute(
    "aria-expanded",
  );
  const isTicked = toggle ? checkedState(toggle) === true : option.matches("[aria-selected=true], [aria-checked=true]");
  return {
    id: hold(label),
    text: lines.join(" "),
    label: textOf(label),
    toggle: toggle ? hold(toggle) : null,
    arrow: arrow ? hold(arrow) : null,
    chosen: isTicked,
    disabled: !!whyDisabled(label) || !!whyDisabled(option),
    folded: expanded === "false" && !isParent && (!!arrow || !option.matches("[role=treeitem]")),
    unfolded: expanded === "true" || isParent,
  };
}

/** With `under`, only what that option has unfolded: the next column of a cascade, or a branch of a tree.
 * @param {Element} widget @param {string} wanted @param {Element | null} under */
export function listOptions(widget, wanted, under) {
  const popups = popupsOf(widget);
  let options = optionsOf(widget);
  if (under) {
    const indent = rectOf(under).left + 4;
    const column = options.filter(({ option }) => rectOf(option).left >= rectOf(under).right - 2);
    const leftmost = Math.min(...column.map(({ option }) => rectOf(option).left));
    const later = options.slice(options.findIndex(({ label }) => label === under) + 1);
    const end = later.findIndex(({ label }) => rectOf(label).left <= indent);
    const branch = end < 0 ? later : later.slice(0, end);
    const isTree =
      branch.length &&
      rectOf(branch[0].label).top >= rectOf(under).bottom - 2 &&
      rectOf(branch[0].option).left < rectOf(under).right;
    options = isTree ? branch : column.filter(({ option }) => rectOf(option).left < leftmost + 20);
  }
  // An option's later lines describe it.
  const spellings = (/** @type {(typeof options)[number]} */ { option, lines, isParent }) => [
    lines.join(" "),
    ...(isParent ? [] : spellingsOf(option)),
    lines[0] ?? "",
  ];
  const search = [faceOf(widget), ...popups]
    .flatMap((top) => [top, ...queryAll("input", top)])
    .findLast(
      (one) =>
        isTextInput(one) &&
        !one.readOnly &&
        !one.disabled &&
        isRendered(one) &&
        (isSeen(one) || holds(faceOf(widget), one)),
    );
  const multiple = popups.some(
    (popup) =>
      popup.matches("[aria-multiselectable=true]") ||
      popup.querySelector("[aria-multiselectable=true], [type=checkbox]"),
  );
  return {
    open: popups.length > 0,
    multiple: multiple || (widget instanceof HTMLSelectElement && widget.multiple),
    search: search ? hold(search) : null,
    texts: options.map(({ lines }) => lines.join(" ")),
    matches: bestMatches(options, spellings, wanted).map(describeOption),
    chosen: options
      .filter(({ option }) => option.matches("[aria-selected=true], [aria-checked=true], :has(:checked)"))
      .map(describeOption)
      .filter(({ chosen }) => chosen),
    folded: options
      .filter(({ option }) => option.matches("[role=treeitem][aria-expanded=false]"))
      .map(describeOption)
      .filter(({ folded }) => folded),
  };
}

/** Scrolls the list by most of its height, or to its start. Whether it moved.
 * @param {Element} widget @param {boolean} toStart */
export function scrollOptions(widget, toStart) {
  const last = optionsOf(widget).at(-1);
  const pane = last && paneOf(last.option);
  if (!pane || !popupsOf(widget).some((popup) => holds(popup, pane))) return false;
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

/** The button that some lists and calendars want pressed to keep a choice. @param {Element} widget */
export function confirmButton(widget) {
  const texts = popupsOf(widget)
    .flatMap(seenTextNodes)
    .filter((node) => /^(ok|apply|done|confirm|确定|确认|完成)$/.test(keyOf(node.data)));
  const button = texts.length === 1 ? parentOf(texts[0]) : null;
  return button && !button.closest(OPTIONS) && !whyDisabled(button) ? hold(button) : null;
}
