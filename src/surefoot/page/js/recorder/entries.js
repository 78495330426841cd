// The field that a person is working in. Their presses and keys are told as they come, and are folded into one
// `fill`, `select` or `check` once the field holds something new. What cannot be folded stays as it was done.
import { refresh } from "../core/bridge.js";
import { held } from "../core/handles.js";
import { holds, queryAll } from "../core/tree.js";
import { drawnRole } from "../dom/custom-controls.js";
import { modalOver } from "../dom/modals.js";
import { isTextInput, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { linesOf } from "../dom/text.js";
import { checkedState, chosenIn, codeBoxesOf, isDropDown, sliderLevel, valueIn } from "../dom/values.js";
import { inputOf, rangeEndsOf, visualOf } from "../dom/visuals.js";
import { confirmButton } from "../widgets/options.js";
import { expectPopup, looksLikeChoices, pinPopup, popupsOf, unpinPopup } from "../widgets/popups.js";
import { amendMove, beginMove, retractMove, whileReacting } from "./channel.js";
import { namingOf } from "./naming.js";
import { choiceIn, datesAndTimesOf, dayAt, enteredIn, isEditor, secrecyOf } from "./values.js";

/** @typedef {"toggle" | "slider" | "list" | "text"} FieldKind */

/** @type {FieldWork | null} */
let activeWork = null;

export function currentWork() {
  return activeWork;
}

/** @param {Element} widget @returns {FieldKind} */
function kindOfField(widget) {
  const role = roleOf(widget) || drawnRole(widget);
  if (TOGGLE_ROLES.has(role)) return "toggle";
  if (role === "slider") return "slider";
  const isSuggesting = widget instanceof HTMLInputElement && widget.list;
  return isDropDown(widget) && !isSuggesting ? "list" : "text";
}

/** The work in this field, which ends that in any other. @param {Element} widget */
export function workOn(widget) {
  if (activeWork?.owns(widget)) return activeWork;
  endWork();
  activeWork = new FieldWork(rangeEndsOf(widget)[0] ?? widget);
  return activeWork;
}

export function endWork() {
  activeWork?.end();
  activeWork = null;
}

const areSame = (/** @type {unknown} */ one, /** @type {unknown} */ other) =>
  JSON.stringify(one) === JSON.stringify(other);

class FieldWork {
  /** The presses and keys that are not folded yet. @type {number[]} */
  parts = [];
  /** @type {string[]} */
  days = [];
  /** What Python has been told that the field is set to. @type {{verb: string, value: string[]} | null} */
  told = null;
  option = "";
  search = "";
  searchKey = 0;
  hasPicked = false;
  hasOpened = false;
  mayClear = false;
  isSent = false;
  erases = false;

  /** @param {Element} widget */
  constructor(widget) {
    this.widget = widget;
    this.kind = kindOfField(widget);
    this.secret = this.kind === "text" ? secrecyOf(widget) : "";
    this.initial = this.held();
    const verb = this.kind === "toggle" ? "check" : this.kind === "list" ? "select" : "fill";
    this.naming = namingOf(widget, verb);
    const input = inputOf(widget);
    const takesText = this.kind === "list" && input && isTextInput(input) && !input.readOnly;
    this.asField = takesText && !(widget instanceof HTMLSelectElement) ? namingOf(widget, "fill") : null;
    const onlyTakesFocus = this.kind === "text" && !input?.hasAttribute("readonly");
    this.key = beginMove({ verb: "click", target: namingOf(widget, "click"), weak: true, spare: onlyTakesFocus });
    if (this.kind !== "toggle") expectPopup(widget);
  }

  /** @returns {string[]} */
  held() {
    const { widget, kind } = this;
    if (kind === "toggle") return [String(checkedState(widget) === true)];
    if (kind === "slider" && !widget.matches("input")) return [String(sliderLevel(widget) ?? valueIn(widget))];
    return kind === "list" ? chosenIn(widget) : enteredIn(widget);
  }

  /** Whether it is the field or a piece of it. @param {Element} element */
  owns(element) {
    const { widget } = this;
    if (!widget.isConnected) return false;
    const boxes = widget instanceof HTMLInputElement && this.kind === "text" ? codeBoxesOf(widget) : [];
    return element === widget || holds(visualOf(widget), element) || boxes.some((box) => box === element);
  }

  popups() {
    return this.widget.isConnected && /list|text/.test(this.kind) ? popupsOf(this.widget) : [];
  }

  /** @param {Element} element */
  offers(element) {
    return this.popups().some((popup) => holds(popup, element));
  }

  showsChoices() {
    const shows = this.popups().some(looksLikeChoices);
    this.hasOpened ||= shows;
    return shows;
  }

  /** Whether the press only keeps a choice that is folded already. @param {Element} hit */
  isConfirmedBy(hit) {
    const button = this.told && this.hasPicked && confirmButton(this.widget);
    return !!button && (holds(held(button), hit) || holds(hit, held(button)));
  }

  /** A press in the field's popup, or a key that may pick from it. @param {number} key @param {Element | null} hit */
  pick(key, hit) {
    if (key) this.parts.push(key);
    amendMove(this.key, { weak: false, spare: false });
    if (hit) {
      const day = dayAt(this.widget, hit);
      if (day) this.days.push(day);
      this.option = linesOf(hit.closest("[role=option], li, dd") ?? hit)[0] ?? "";
    }
    // What floats up from now on is the page's answer to the choice.
    pinPopup(this.widget);
    this.hasPicked = true;
    this.searchKey = 0;
  }

  /** A press on the field itself, which may open its popup anew. */
  reopen() {
    if (!this.showsChoices() && this.hasPicked) expectPopup(this.widget);
  }

  /** A cross was pressed, or Backspace. */
  mayHaveCleared() {
    this.mayClear = true;
    this.option = "";
  }

  /** @param {string} verb @param {string[]} value @param {object} [more] */
  tell(verb, value, more = {}) {
    if (!areSame(this.told, { verb, value })) {
      const target = verb === "fill" ? (this.asField ?? this.naming) : this.naming;
      amendMove(this.key, {
        verb,
        value,
        target,
        initial: this.initial,
        secret: this.secret,
        weak: false,
        spare: false,
        ...more,
      });
    }
    this.told = { verb, value };
    for (const key of this.parts.splice(0)) retractMove(key);
  }

  /** The person has edited the text in `input`. @param {Element} input */
  typed(input) {
    if (!this.widget.isConnected) return;
    if (this.kind === "list") return this.searched(input);
    const value = this.held();
    // A field that empties itself, as a chat's does, was not emptied by the person.
    if (!value.join("") && !this.erases) return;
    const isFormatted = isEditor(input) && queryAll("b, strong, i, em, u, a, img, li, table", input).length > 0;
    this.hasPicked = false;
    unpinPopup();
    this.tell("fill", value, { formatted: isFormatted });
  }

  /** @param {Element} input */
  searched(input) {
    if (!isTextInput(input) || (!input.value && !this.erases) || input.value === this.search) return;
    this.search = input.value;
    this.hasPicked = this.mayClear = false;
    this.option = "";
    if (this.asField && this.owns(input) && this.told?.verb !== "select") this.tell("fill", [input.value]);
    else if (this.searchKey) amendMove(this.searchKey, { value: [input.value] });
    else {
      this.searchKey = beginMove({ verb: "type", value: [input.value] });
      this.parts.push(this.searchKey);
    }
  }

  /** Reads the field after the person has set or picked something. */
  look() {
    if (!this.widget.isConnected) return;
    const now = this.held();
    if (this.kind === "toggle" || this.kind === "slider") {
      const isRadio = /radio/.test(roleOf(this.widget));
      const verb = this.kind === "slider" ? "fill" : now[0] === "true" ? "check" : "uncheck";
      if (this.told || !areSame(now, this.initial) || (isRadio && verb === "check")) this.tell(verb, now);
    } else if (this.hasPicked && (this.kind === "text" || this.days.length)) {
      const shown = enteredIn(this.widget);
      const dates = datesAndTimesOf(shown, this.days);
      const isNew = this.told ? !areSame(dates, this.told.value) : this.days.length || !areSame(shown, this.initial);
      if (dates && isNew) this.tell("fill", dates);
    } else if (this.hasPicked || this.mayClear) this.lookAtChoice();
  }

  lookAtChoice() {
    const choice = choiceIn(this.widget, this.option);
    if (!choice) return;
    const isPressed = choice.includes(this.option);
    if (areSame(choice, [this.search]) && !isPressed && this.asField && enteredIn(this.widget)[0]) return;
    const before = this.told?.verb === "select" ? this.told.value : this.initial;
    if (!areSame(choice, before) || isPressed) this.tell("select", choice);
  }

  /** The browser's own list or picker has given a value. */
  setNatively() {
    const value = this.held();
    if (this.kind !== "list") return this.tell("fill", value);
    this.tell("select", value);
    this.hasPicked = false;
    setTimeout(() => {
      refresh();
      const hasReset = !areSame(value, this.initial) && areSame(this.held(), this.initial);
      if (hasReset && areSame(this.told?.value, value)) amendMove(this.key, { resets: true });
    });
  }

  lookWhileReacting() {
    whileReacting(() => activeWork === this && this.look());
  }

  end() {
    const input = this.widget.isConnected && inputOf(this.widget);
    if (input && this.told && this.kind === "text" && isEditor(input) && !this.isSent) this.typed(input);
    if (!this.isSent) this.look();
    this.showsChoices();
    if (input && !this.told && modalOver(input)) amendMove(this.key, { spare: false });
    if (this.told?.verb === "select" || (this.told && this.days.length)) {
      for (const key of this.parts) amendMove(key, { spare: true });
    } else if (this.hasOpened && !this.hasPicked && !this.isSent) this.abandon();
  }

  /** A list was opened, perhaps searched, and left. */
  abandon() {
    for (const key of this.parts) retractMove(key);
    if (!this.told) return retractMove(this.key);
    if (this.kind !== "list") return;
    setTimeout(() => {
      refresh();
      if (this.widget.isConnected && enteredIn(this.widget)[0] !== this.search) retractMove(this.key);
    }, 500);
  }
}
