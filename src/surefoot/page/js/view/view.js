// The walk that turns a frame into the lines of the view.

import { rectOf, sticksOut } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { collapse, keyOf } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { displayOf, isOutOfFlow, styleOf } from "../core/style.js";
import { childrenOf, elementsOf, holds, isCode, outermost, queryAll } from "../core/tree.js";
import { drawnRole, drawnSliders } from "../dom/custom-controls.js";
import { describeCover, quote, shownName, shownRole } from "../dom/describe.js";
import { iconWordsIn } from "../dom/icons.js";
import { hitAt } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { nameOf } from "../dom/names.js";
import { refCounter } from "../dom/refs.js";
import {
  CELL_ROLES,
  DIALOG_ROLES,
  headingLevel,
  isClickable,
  isControl,
  isFileInput,
  isTextInput,
  REGION_ROLES,
  roleOf,
  startsPointer,
  TABLE_ROLES,
} from "../dom/roles.js";
import { digitSeparator, generatedText, iconText, isLigature, linesOf, separatorOf, textOf } from "../dom/text.js";
import { isDropDown } from "../dom/values.js";
import { isGone, isOnScreen, isSeen, isTextSeen } from "../dom/visibility.js";
import { fieldOfVisual, inputOf, visualOf, widgetOf } from "../dom/visuals.js";
import { whyFrameUnseen } from "../locate/find.js";
import { isCaptcha } from "../vision/captchas.js";
import { isSurface, kindOfSurface, nameOfSurface, standsForItsLayers } from "../vision/opaque.js";
import {
  isDrawing,
  isStraightLine,
  isWorthListing,
  itemStates,
  SHAPES,
  sizeWords,
  swatchColour,
} from "./appearance.js";
import { pictureNumber } from "./canvases.js";
import {
  isCard,
  isClickableRow,
  isDelegatedItem,
  isSlot,
  isSuggestionList,
  suggestionsIn,
  takesPointer,
} from "./clickables.js";
import { controlData, modalNotes, regionData } from "./elements.js";
import { escapeBars, namePatternOf, tileRows } from "./rows.js";

/** @import { Parts, ViewElement } from "./elements.js" */
/** The fields of vocabulary/view_lines.py's `ViewLine`: depth, kind, urgency, parts, is_over_budget and name_pattern.
 * @typedef {[number, string, number, Parts, boolean?, string?]} Line */

/** While a line is put together as text, an element in it is its number between two of these. */
const MARK = "\0";
const FIRST_ITEMS = 5;
const MOST_SHAPES = 40;

/** A slider's track takes clicks too, but its thumb stands for it. @param {Element} element */
function holdsThumb(element) {
  return drawnSliders(null).some((thumb) => thumb.parentElement === element);
}

/** About how many tokens a line takes without refs and notes, so that the same items are walked whatever covers them.
 * @param {Parts} parts */
function sizeOf(parts) {
  const texts = parts.map((part) =>
    typeof part === "string" ? part : part.label + part.shows + (part.value && ` = ${part.value}`) + part.choices,
  );
  return (texts.join("").match(/\w+|\S/g)?.length ?? 0) + 2;
}

class ViewWalk {
  /** @param {number} mostPerList words and signs, each of which is at least a token */
  constructor(mostPerList) {
    /** @type {Set<Element>} */
    this.suggestions = new Set();
    this.listsAllShapes = false;
    /** Of the drawing that is being walked. @type {{listed: number, leftOut: number} | null} */
    this.shapes = null;
    this.mostPerList = mostPerList;
    this.length = 0;
    /** @type {Line[]} */
    this.lines = [];
    /** @type {ViewElement[]} */
    this.elements = [];
    this.depth = 0;
    this.pending = "";
    /** @type {Element | null} */
    this.pendingFrom = null;
    /** @type {Element | null} */
    this.wrapper = null;
    this.hasControl = false;
    this.inCell = false;
    this.urgent = false;
    this.isLateItem = false;
  }

  /** @param {ViewElement} element */
  mark(element) {
    return ` ${MARK}${this.elements.push(element) - 1}${MARK} `;
  }

  /** @param {string} text with marks @returns {Parts} */
  partsOf(text) {
    return text
      .split(MARK)
      .map((piece, at) => (at % 2 ? this.elements[Number(piece)] : piece))
      .filter(Boolean);
  }

  /** @param {string} kind @param {Parts} parts @param {Element} source */
  push(kind, parts, source, namePattern = "") {
    let urgency = this.isLateItem ? 4 : kind === "text" ? 3 : 2;
    if (this.urgent) urgency = this.isLateItem ? 1 : 0;
    else if (isOnScreen(source)) urgency = this.isLateItem ? 2 : 1;
    this.lines.push([this.depth, kind, urgency, parts, false, namePattern]);
    if (this.mostPerList !== Number.POSITIVE_INFINITY) this.length += sizeOf(parts);
  }

  flush() {
    if (this.inCell) {
      this.pending += " ";
      return;
    }
    const text = collapse(this.pending);
    if (this.pendingFrom && /[^\s\p{Co}|·•/]/u.test(text))
      this.push(this.hasControl ? "control" : "text", this.partsOf(text), this.pendingFrom);
    Object.assign(this, { pending: "", pendingFrom: null, hasControl: false });
  }

  /** @param {string} text @param {Element} source */
  add(text, source) {
    this.pending += text;
    if (text.trim()) this.pendingFrom ??= source;
  }

  /** @param {Element} control */
  control(control) {
    // A caption that has just gone by is the control's name, and need not stand twice.
    const last = this.lines.at(-1);
    const before = this.pending.trim() || (!this.inCell && last?.[1] === "text" ? last[3].join("") : "");
    if (before && (control.matches(FIELDS) || drawnRole(control)) && keyOf(before) === keyOf(shownName(control))) {
      if (this.pending.trim()) this.pending = "";
      else this.lines.pop();
    }
    this.add(this.mark(controlData(control, this.wrapper)), visualOf(control));
    this.hasControl = true;
    this.wrapper = null;
  }

  /** @param {Element} element */
  children(element) {
    this.add(generatedText(element, "::before").replaceAll(MARK, ""), element);
    for (const child of childrenOf(element)) {
      if (!(child instanceof Element && separatorOf(child))) this.pending += digitSeparator(this.pending, child);
      if (child instanceof Element) this.visit(child);
      else if (child instanceof Text) {
        if (!child.data.trim()) this.pending += " ";
        else if (isTextSeen(child, element, { anyColumn: this.inCell }))
          this.add(child.data.replaceAll(MARK, ""), element);
      }
    }
    this.add(generatedText(element, "::after").replaceAll(MARK, ""), element);
  }

  /** @param {ViewElement} head @param {Element} element @param {() => void} walk */
  section(head, element, walk) {
    if (this.inCell) return walk();
    this.flush();
    const { urgent } = this;
    const role = shownRole(element);
    this.urgent ||= (DIALOG_ROLES.has(role) || role === "alert" || role === "menu") && isOnScreen(element);
    this.push("section", [head], element);
    const start = this.lines.length;
    this.depth++;
    walk();
    this.flush();
    this.depth--;
    this.urgent = urgent;
    if (this.lines.length === start && head.role !== "drawing") this.lines.pop();
  }

  /** @param {Element} row @param {Element[]} [parts] */
  row(row, parts = elementsOf(row)) {
    this.flush();
    const cells = [];
    const firstElement = this.elements.length;
    const isClickable = isClickableRow(row);
    this.inCell = true;
    for (const cell of parts) {
      if (isGone(cell)) continue;
      this.pending = "";
      if (CELL_ROLES.has(roleOf(cell)) && !(roleOf(cell) === "columnheader" && startsPointer(cell)))
        this.cell(cell, isClickable);
      else this.visit(cell);
      const sorted = cell.getAttribute("aria-sort")?.replaceAll(MARK, "");
      cells.push(
        collapse(this.pending).replaceAll("|", "\\|") + (sorted && sorted !== "none" ? ` (sorted ${sorted})` : ""),
      );
    }
    Object.assign(this, { inCell: false, pending: "", pendingFrom: null, hasControl: false });
    if (!cells.some(Boolean)) return;
    const states = roleOf(row) === "row" ? itemStates(row, isClickable) : "";
    const marks = isClickable
      ? this.mark({ ...regionData(row, "row", ""), states }).trimEnd()
      : states && ` (${states})`;
    this.elements.slice(firstElement).forEach(escapeBars);
    const pattern = cells[0].startsWith(MARK) ? namePatternOf(cells.map((cell) => this.partsOf(cell))) : "";
    this.push("row", this.partsOf(`|${cells.join("|")}|${marks}`), row, pattern);
  }

  /** One with no words may have an icon, or be a place to click. @param {Element} cell @param {boolean} isInClickableRow */
  cell(cell, isInClickableRow) {
    this.children(cell);
    if (this.pending.trim() || roleOf(cell) === "columnheader") return;
    const icon = cell.firstElementChild && iconWordsIn(cell, true);
    if (icon) this.add(`icon ${quote(icon)}`, cell);
    else if (!isInClickableRow && isSlot(cell)) this.control(cell);
  }

  /** The children of a table body or a list: the first few matter most, and a huge rest is only counted.
   * @param {Element} parent */
  items(parent) {
    const { isLateItem, length } = this;
    let skipped = 0;
    let digest = 0;
    const sumUp = () => {
      if (skipped) this.lines.push([this.depth, "skipped", skipped, [String(digest)]]);
      skipped = 0;
    };
    elementsOf(parent).forEach((item, index) => {
      if (this.length - length > this.mostPerList) {
        const { top, bottom } = rectOf(item);
        if (bottom <= 0 || top >= innerHeight) {
          if (bottom > top) skipped++;
          // Lets a change in these rows be noticed all the same.
          const text = item.textContent ?? "";
          for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) | 0;
          return;
        }
      }
      sumUp();
      const start = this.lines.length;
      const isOverBudget = this.length - length > this.mostPerList;
      this.isLateItem = isLateItem || index >= FIRST_ITEMS;
      this.visit(item);
      this.flush();
      if (isOverBudget) for (const line of this.lines.slice(start)) line[4] = true;
    });
    sumUp();
    this.isLateItem = isLateItem;
  }

  /** @param {Element} element */
  visit(element) {
    if (isCode(element)) return;
    const widget = fieldOfVisual(element);
    if (!widget && isGone(element)) {
      if (displayOf(element) !== "none")
        for (const layer of element.querySelectorAll(":modal, :popover-open")) this.visit(layer);
      if (isFileInput(element) && visualOf(element) !== element) this.control(element);
      return;
    }
    // A control sets itself apart.
    const isSpaced = this.inCell && isControl(element) && !element.firstElementChild && isSeen(element);
    const separator = isSpaced ? " " : separatorOf(element);
    const edge = () => (separator === "\n" ? this.flush() : this.add(separator, element));
    edge();
    if (widget && widgetOf(widget) === widget) this.widget(widget, element);
    else this.plain(element);
    edge();
  }

  /** A widget is one control, whatever its markup; an open list or a frame inside it is shown too.
   * @param {Element} widget @param {Element} visual */
  widget(widget, visual) {
    const fields = queryAll("input", visual).filter(
      (one) => isTextInput(one) && widgetOf(one) === one && one !== widget && isSeen(one),
    );
    for (const field of [widget, ...fields]) this.control(field);
    if (rectOf(visual).height > 100) this.flush();

    // Some kits keep their chips in a listbox, and those are the widget's value.
    const isOwnPart = (/** @type {Element} */ part) =>
      part !== widget &&
      !holds(part, inputOf(widget)) &&
      (roleOf(part) !== "listbox" || sticksOut(rectOf(part), rectOf(visual)));
    const wanted = isDropDown(widget) ? "[role=listbox]" : "a[href], button, [role=listbox], iframe";
    for (const part of queryAll(wanted, visual))
      if (isOwnPart(part) && isSeen(part) && (textOf(part) || nameOf(part))) this.plain(part);
    const isOpenList = (/** @type {Element} */ part) =>
      isOutOfFlow(part) && isOwnPart(part) && sticksOut(rectOf(part), rectOf(visual)) && !part.querySelector(wanted);
    for (const part of outermost(
      queryAll(":is(div, ul):not([role=listbox], [role=listbox] *)", visual).filter(isOpenList),
    ))
      this.visit(part);
  }

  /** @param {Element} element */
  plain(element) {
    const role = shownRole(element);
    if (role === "frame") return this.frame(element);
    if (isControl(element) && !(role === "listbox" && !element.matches("select"))) {
      if (element.matches(FIELDS) && (widgetOf(element) !== element || fieldOfVisual(visualOf(element)) === element))
        return;
      const inner = element.matches(FIELDS) ? null : element.querySelector(CONTROLS);
      if (inner && isSeen(inner) && shownName(inner) === shownName(element)) this.wrapper = element;
      else if (isSeen(visualOf(element))) this.control(element);
      return inner ? this.nested(element) : undefined;
    }
    if (element instanceof HTMLLabelElement && element.control && isSeen(visualOf(element.control))) {
      const isName = keyOf(shownName(element.control)) === keyOf(textOf(element));
      if (isName) return this.nested(element);
    }
    if (element.localName === "caption") return this.nested(element);
    if (role === "row" && !this.inCell && !element.querySelector("table")) return this.row(element);
    if (headingLevel(element) && !this.inCell && textOf(element)) {
      this.flush();
      this.add(`${"#".repeat(headingLevel(element))} `, element);
      this.hasControl = this.inCell = true;
      this.children(element);
      this.inCell = false;
      return this.flush();
    }
    if (isDrawing(element)) return this.drawing(element);
    if (isSuggestionList(element)) for (const item of suggestionsIn(element)) this.suggestions.add(item);
    if (this.leaf(element, role)) return;
    const isLong =
      element.childElementCount > FIRST_ITEMS * 2 &&
      ![...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const isList =
      isLong && !this.inCell && (/^(rowgroup|list|listbox|grid|table)$/.test(role) || element.childElementCount > 40);
    const tiles = this.inCell || isList ? [] : tileRows(element);
    const walk = () => {
      for (const row of tiles) this.row(row[0], row);
      if (isList) this.items(element);
      else if (!tiles.length) this.children(element);
    };
    const name = REGION_ROLES.has(role) || TABLE_ROLES.has(role) || role === "listbox" ? shownName(element) : null;
    if (name === null && isCard(element) && !holdsThumb(element) && !element.matches("tbody"))
      return this.section(
        { ...regionData(element, "clickable", ""), states: itemStates(element, true) },
        element,
        walk,
      );
    if (name === null || (!name && /^(form|group|article)$/.test(role))) return walk();
    this.section(regionData(element, role, name), element, walk);
  }

  /** Only the controls inside it. @param {Element} element */
  nested(element) {
    for (const child of elementsOf(element)) {
      const isOwn = isControl(child) || fieldOfVisual(child) || /^(group|menu)$/.test(roleOf(child));
      if (isOwn) this.visit(child);
      else if (!isGone(child)) this.nested(child);
    }
  }

  /** Pictures, and small elements that take clicks without a role. @param {Element} element @param {string} role */
  leaf(element, role) {
    if (isSurface(element) && (rectOf(element).width > 100 || !isClickable(element))) {
      if (standsForItsLayers(element)) this.surface(element);
      return true;
    }
    if (element.matches("img") && rectOf(element).width >= 40 && isSeen(element) && isCaptcha(element))
      this.add(" (a CAPTCHA, for a person to solve) ", element);
    if (this.shapes && element.matches(SHAPES)) {
      this.shape(element);
      return true;
    }
    if (this.suggestions.has(element) && isSeen(element)) {
      this.control(element);
      return true;
    }
    const isItem =
      isDelegatedItem(element) || isSlot(element) || (/^(li|text)$/.test(element.localName) && takesPointer(element));
    if (
      !holdsThumb(element) &&
      (isClickable(element) || isItem || drawnRole(element) === "slider") &&
      !element.querySelector(CONTROLS) &&
      (element.textContent?.length ?? 0) < 300 &&
      isSeen(element)
    ) {
      const isDelegating = !startsPointer(element) && !isItem && elementsOf(element).filter(textOf).length > 1;
      if (linesOf(element).length < 2 && !isDelegating) {
        this.control(element);
        return true;
      }
    }
    const isPainted = element instanceof HTMLElement && !element.firstChild && element.style.backgroundColor;
    const colour = isPainted && !iconText(element) && isSeen(element) && swatchColour(element);
    if (colour) this.add(` colour ${quote(colour)} `, element);
    const isPicture = role === "image" || element.matches("svg, canvas, video");
    if (!isPicture && !isLigature(element) && (element.firstChild || !iconText(element))) return false;
    if (!isSeen(element)) return true;
    if (iconText(element) && (!isLigature(element) || element.closest("td, [role=cell], [role=gridcell]")))
      this.add(` ${role === "progressbar" ? role : "image"} ${quote(iconText(element))} `, element);
    return !element.matches("svg:has(text, foreignObject, a)");
  }

  /** @param {Element} svg */
  drawing(svg) {
    if (!isSeen(svg)) return;
    const head = { ...regionData(svg, "drawing", iconText(svg)), states: sizeWords(svg) };
    this.section(head, svg, () => {
      const shapes = { listed: 0, leftOut: 0 };
      this.shapes = shapes;
      this.children(svg);
      if (shapes.leftOut) this.add(` (${shapes.leftOut} more shapes; look within the drawing) `, svg);
      this.shapes = null;
    });
  }

  /** @param {Element} shape */
  shape(shape) {
    if (!this.shapes || shape.closest("defs, clipPath, mask, marker, pattern, symbol")) return;
    if (!this.listsAllShapes && (this.shapes.listed >= MOST_SHAPES || !isWorthListing(shape))) this.shapes.leftOut++;
    // A level or upright line has no area.
    else if (isSeen(shape) || (isStraightLine(shape) && styleOf(shape).visibility === "visible")) {
      this.shapes.listed++;
      this.control(shape);
      this.flush();
    }
  }

  /** Python adds what OCR reads in it. @param {Element} surface */
  surface(surface) {
    const states = isCaptcha(surface) ? "a CAPTCHA, for a person to solve" : "opaque: its content is drawn in pixels";
    const head = { ...regionData(surface, kindOfSurface(surface), nameOfSurface(surface)), states };
    if (this.inCell) return this.add(this.mark(head), surface);
    this.flush();
    this.push("section", [head], surface);
    this.lines.push([this.depth + 1, "drawn", 2, [String(hold(surface)), String(pictureNumber(surface))]]);
  }

  /** @param {Element} frame */
  frame(frame) {
    if (whyFrameUnseen(frame)) return;
    const { inCell } = this;
    this.inCell = false;
    if (!inCell) this.flush();

    const { left, top, width, height } = rectOf(frame);
    const hits = isOnScreen(frame) ? [0.1, 0.5, 0.9].map((at) => hitAt(left + width * at, top + height * at)) : [];
    const cover = modalOver(frame) ?? (hits.includes(frame) ? null : hits.find((hit) => hit && !holds(hit, frame)));
    const obstacle = cover ? `covered by ${describeCover(cover, frame)}` : "";
    this.push("section", [{ ...regionData(frame, "frame", nameOf(frame)), obstacle }], frame);
    this.lines.push([this.depth + 1, "frame", 0, [String(hold(frame))]]);
    this.inCell = inCell;
  }
}

/** @param {Element[] | null} tops @param {number | null} mostPerList @param {number} lastRef */
export function view(tops, mostPerList, lastRef) {
  modalNotes.clear();
  refCounter.last = lastRef;
  const walk = new ViewWalk(mostPerList ?? Number.POSITIVE_INFINITY);
  if (tops) walk.listsAllShapes = true;
  for (const top of tops ?? (document.documentElement ? [document.documentElement] : [])) {
    walk.visit(top);
    walk.flush();
  }
  // As arrays, which keep the JSON short.
  const packed = (/** @type {Parts[number]} */ part) =>
    typeof part === "string"
      ? part
      : [part.ref, part.role, part.label, part.shows, part.value, part.choices, part.states, part.obstacle];
  return {
    lines: walk.lines.map((line) => [...line.slice(0, 3), line[3].map(packed), ...line.slice(4)]),
    lastRef: refCounter.last,
    title: document.title,
    url: location.href,
    modals: [...modalNotes],
  };
}
