// What the page shows of a step's outcome, and of how current its data is.

import { held, hold } from "../core/handles.js";
import { phrase } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { closest, focused, holds, lineage, queryAll } from "../core/tree.js";
import { anyOf, wholeText } from "../core/words.js";
import { isDialog, isRow, roleOf } from "../dom/roles.js";
import { linesOf, textOf } from "../dom/text.js";
import { elementsContainingText } from "../dom/text-search.js";
import { isPassword, valueIn } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { briefPurposeOf, pressedByKey } from "../locate/purpose.js";
import { hasNewText, scan, wasWritten } from "./changes.js";
import { fieldsStoppedSince, messagesSince } from "./messages.js";
import { wasTouched, workedOn } from "./outside-input.js";
import { undoneChange, watchRecord } from "./rollback.js";

const IN_PROGRESS = wholeText("in_progress");
const QUESTION = new RegExp(anyOf("confirmation_prompt"), "i");
const KNOWN_LANGUAGE = /^(en|zh|$)/i;

let isSubmitting = false;

function showsLogin() {
  const fields = queryAll(FIELDS).filter(
    (field) => field.matches("input:not([type=checkbox])") && isSeen(visualOf(field)),
  );
  return fields.filter(isPassword).length === 1 && fields.length <= 4;
}

/** Whether a page that has just loaded asks for something to be sent. */
function asks() {
  const forms = queryAll("form[method=post i]").filter(
    (form) => !form.closest("header, nav, footer") && form.querySelector("[type=submit], button"),
  );
  const own = forms.filter(
    (form) =>
      new URL(form.getAttribute("action") ?? "", document.baseURI).pathname === location.pathname ||
      form.querySelector(FIELDS),
  );
  if (!own.length) return "";
  const isQuestion = (/** @type {Element} */ form) =>
    !queryAll(FIELDS, form).some(isSeen) && QUESTION.test(textOf(form.parentElement ?? form));
  return own.some(isQuestion) ? "question" : "form";
}

/** @param {number} since when the step began */
function outcomeSince(since) {
  scan();
  if (!document.documentElement) return null;
  const isNew = performance.timeOrigin >= since;
  const isForeign = !KNOWN_LANGUAGE.test(document.documentElement.lang);
  return {
    messages: messagesSince(since).map(({ element: _, isShown, ...rest }) => ({
      ...rest,
      is_shown: isShown,
      is_foreign: isForeign,
    })),
    invalid: fieldsStoppedSince(since, isSubmitting),
    undone: undoneChange(),
    showsLogin: !!document.querySelector("[type=password]") && showsLogin(),
    asks: isNew ? asks() : "",
  };
}

/** The form or dialog that something belongs to. @param {Element} element */
function formOf(element) {
  return (
    /** @type {HTMLInputElement} */ (element).form ??
    closest(element, (above) => above.matches("form") || isDialog(above))
  );
}

/** What each field holds now, or null if it has left the page.
 * @param {Element | null} control what is about to be pressed; by default, what has the focus
 * @param {(Element | null)[]} fields */
function valuesBefore(control, fields) {
  const pressed = control ?? focused();
  const form = pressed && formOf(pressed);
  return fields.map((field) => {
    if (!field?.isConnected) return null;
    const own = formOf(field);
    const beside = lineage(visualOf(field), 3).find((above) => holds(above, pressed));
    return {
      value: valueIn(field) ?? textOf(field),
      sort: `${roleOf(field)} ${closest(field, isDialog) !== null}`,
      // A dialog's own button does not send the form behind it.
      is_in_form: form ? holds(form, field) || own === form : !own || !pressed || !closest(field, isDialog),
      is_its_part: !!beside && queryAll(FIELDS, beside).length <= 1 && !!pressed && !/\p{L}/u.test(textOf(pressed)),
    };
  });
}

/** Why what the element shows may not be current, and whether it has been written since the last action.
 * @param {Element} element @param {number} since @param {number | null} askedAt when data was last asked for */
function freshnessOf(element, since, askedAt) {
  scan();
  const isMarked = (/** @type {Element} */ part) => part.getAttribute("aria-busy") === "true" && isSeen(part);
  const working = messagesSince(since).find(
    (one) => one.isShown && one.at >= since && !one.came_with_page && IN_PROGRESS.test(one.text),
  );
  const own =
    element.querySelector("tr, [role=row]") || closest(element, isRow) ? "" : (valueIn(element) ?? textOf(element));
  const words = working?.text ?? (IN_PROGRESS.test(own) ? own : "");
  const isBusy = closest(element, isMarked) || queryAll("[aria-busy=true]", element).some(isMarked);
  return {
    busy: isBusy ? "it is marked busy" : words && `the page says "${words}"`,
    isWritten: askedAt !== null && hasNewText(element, askedAt),
    isMessage: messagesSince(since).some(
      (one) => one.at >= since && holds(element, one.element) && one.kind !== "text",
    ),
  };
}

/** Just before an input. @param {Element} element @param {boolean} isPressed */
function triggerOf(element, isPressed) {
  const purpose = briefPurposeOf(element);
  isSubmitting = isPressed && purpose.submits;
  scan();
  watchRecord(isPressed ? element : null);
  const messages = messagesSince(Number.POSITIVE_INFINITY).filter((one) => !one.came_with_page || one.kind !== "text");
  return {
    ...purpose,
    messages: messages.map((one) => one.text),
    has_password_field: queryAll("[type=password]").some(isSeen),
  };
}

/** @param {number} handle */
function heldOrNull(handle) {
  try {
    return held(handle);
  } catch {
    return null;
  }
}

function shownText() {
  const fields = queryAll(FIELDS).filter((field) => !isPassword(field) && isSeen(visualOf(field)));
  const lines = document.documentElement ? linesOf(document.documentElement) : [];
  return { lines, values: fields.map(valueIn).filter(Boolean) };
}

export const OBSERVE_COMMANDS = {
  shownText,
  freshnessOf,
  outcomeSince,
  /** @param {Element | null} control @param {number[]} handles */
  valuesBefore: (control, handles) => valuesBefore(control, handles.map(heldOrNull)),
  /** @param {number[]} handles */
  workedOn: (handles) => workedOn(handles.map(heldOrNull)),
  wasTouched,
  triggerOf,
  /** @param {boolean} isPressed */
  triggerOfFocus(isPressed) {
    const now = focused();
    if (now?.matches("iframe, frame")) return { frame: hold(now) };
    return now && now !== document.body ? triggerOf(pressedByKey(now, isPressed), isPressed) : null;
  },
  /** Whether a value that left its field was put elsewhere. @param {Element} field @param {string} value @param {number} since */
  isShownElsewhere: (field, value, since) =>
    elementsContainingText(value).some((passage) => hasNewText(passage, since)) ||
    queryAll(FIELDS).some((other) => other !== field && wasWritten(other, since) && valueIn(other) === value),
  holdMessages: () => performance.dispatchEvent(new Event("surefoot:hold")),
  /** Those of the texts that stand somewhere that was written since then. @param {string[]} texts @param {number} since */
  rewrittenAmong(texts, since) {
    scan();
    const isInMessage = (/** @type {string} */ text) =>
      messagesSince(since).some((one) => one.at >= since && phrase(text)(one.text));
    return texts.filter(
      (text) => isInMessage(text) || elementsContainingText(text).some((passage) => hasNewText(passage, since)),
    );
  },
};
