// What using a control would do, as far as the page shows. Python judges the facts.
import { centreOf, holdsPoint, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { clipped, hasWords } from "../core/matching.js";
import { BUTTONS, CONTROLS, FIELDS, SUBMITTERS } from "../core/selectors.js";
import { isOutOfFlow } from "../core/style.js";
import { closest, focused, lineage, queryAll } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { describe, shownName, shownRole } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { controlAround, isDialog, isEditingHost, isRow, isTextInput, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { startOfText, textOf } from "../dom/text.js";
import { isPassword, valueIn } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { inputOf, visualOf } from "../dom/visuals.js";
import { recordKeysOf } from "./record-keys.js";

const SAVES = new RegExp(
  `(?<![a-z])(${anyOf("saving_verbs")}|${anyOf("sending_verbs")}|${anyOf("assent")})(?![a-z])`,
  "i",
);
const LARGE_BLOCK = 1000;
const SEARCH_WORDS = new RegExp(anyOf("search_field"), "i");

/** A click on a label, or in the middle of a card, lands on a control. @param {Element} element */
function pressedThrough(element) {
  const label = element.closest("label");
  const own = controlAround(element) ?? label?.control;
  if (own) return own;
  const middle = centreOf(rectOf(element));
  return queryAll(CONTROLS, element).findLast((one) => holdsPoint(rectOf(one), middle) && isSeen(one)) ?? element;
}

/** @param {Element} element @returns {HTMLFormElement | null} */
function formAround(element) {
  return /** @type {HTMLInputElement} */ (element).form ?? element.closest("form");
}

/** The form, or for one that is made of plain blocks, the smallest that has a field and a button.
 * @param {Element} element */
function fieldGroupOf(element) {
  const isGroup = (/** @type {Element} */ above) => above.querySelector(FIELDS) && above.querySelector(BUTTONS);
  return formAround(element) ?? lineage(element, 8).find(isGroup) ?? null;
}

/** @param {Element} field */
function isForSearching(field) {
  const names = [...labelsOf(field), field.getAttribute("name") ?? ""];
  return field.matches("[type=search], [role=searchbox]") || names.some((name) => SEARCH_WORDS.test(name));
}

/** @param {Element | null} group */
function jobOfGroup(group) {
  // A search box somewhere on the page says nothing about the page's other buttons.
  if (!group || (!group.matches("form") && (queryAll(BUTTONS, group).length > 4 || textOf(group).length > 200)))
    return "";
  const fields = queryAll(FIELDS, group).filter((one) => isSeen(visualOf(one)) && !TOGGLE_ROLES.has(roleOf(one)));
  const passwords = fields.filter(isPassword).length;
  if (passwords) return passwords === 1 && fields.length <= 4 && !group.querySelector("textarea") ? "login" : "";
  const address = group.matches("form") ? group.getAttribute("action") || location.pathname : "";
  if (/\/(export|download)(\.\w+)?\/?(\?|$)/i.test(address)) return "export";
  const isSearch =
    group.closest("search, [role=search]") ||
    (fields.length && fields.every(isForSearching) && !group.querySelector("table [type=checkbox]"));
  return isSearch ? "search" : "";
}

/** Without a form, a search's button is the one that follows its field on the same line.
 * @param {Element} control @param {Element | null} group */
function jobOfControl(control, group) {
  const job = jobOfGroup(group);
  if (!group || job !== "search" || control.matches(FIELDS) || formAround(control)) return job;
  const parts = queryAll(`${FIELDS}, ${BUTTONS}`, group).filter(isSeen);
  const before = parts[parts.indexOf(control) - 1];
  return before?.matches(FIELDS) && rectOf(before).bottom > centreOf(rectOf(control))[1] ? job : "";
}

/** The items of a sidebar lead to pages, unlike those of a menu that drops down in it. @param {Element} item */
function isInNavigation(item) {
  const isBar = (/** @type {Element} */ above) => /^(navigation|complementary)$/.test(roleOf(above));
  const around = closest(item, (above) => isBar(above) || isOutOfFlow(above));
  return around !== null && isBar(around);
}

/** @param {Element} control */
function kindOfControl(control) {
  const role = roleOf(control);
  if (TOGGLE_ROLES.has(role)) return "toggle";
  if (control.matches(FIELDS) || isEditingHost(control) || role === "listbox") return "field";
  if (role === "tab" || control.matches("summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false])"))
    return "opener";
  if (control instanceof HTMLAnchorElement && /^(https?|file):/.test(control.href)) {
    const isScripted = control.matches("[onclick], [data-method], [data-turbo-method], [href=''], [href='#']");
    return isScripted ? "button" : "link";
  }
  if (role === "menuitem" && isInNavigation(control)) return "link";
  return control.matches(CONTROLS) ? "button" : "text";
}

/** All that it is called, since a page may show one thing and label it another. @param {Element} control */
function wordsOnControl(control) {
  const words = [shownName(control), ...labelsOf(control), control.matches(FIELDS) ? "" : textOf(control)];
  if (words.some(hasWords)) return [...new Set(words.filter(hasWords))].map((text) => clipped(text, 200));
  return [control, ...queryAll("i, span, svg, use", control).slice(0, 5)].map(
    (part) => `${part.getAttribute("class") ?? ""} ${part.getAttribute("href") ?? ""}`,
  );
}

/** The question that a button answers: the dialog around it, or else the nearest block that says more than buttons do.
 * @param {Element} control */
function questionAround(control) {
  const saysMore = (/** @type {Element} */ above) =>
    above.getElementsByTagName("*").length > LARGE_BLOCK ||
    textOf(above).length > queryAll(`${BUTTONS}, a`, above).map(textOf).join(" ").length + 3;
  const block = closest(control, isDialog) ?? lineage(control, 7).find(saysMore);
  return block ? startOfText(block, 300) : "";
}

/** @param {Element} control */
function recordAround(control) {
  return closest(
    control,
    (above) => isRow(above) || (above.matches("li, article") && textOf(above) !== textOf(control)),
  );
}

/** The part of `purposeOf` that every step can afford. @param {Element} element */
export function briefPurposeOf(element) {
  const control = pressedThrough(element);
  const [form, group, kind] = [formAround(control), fieldGroupOf(control), kindOfControl(control)];
  const in_record = recordAround(control) !== null;
  const sends = (/** @type {Element} */ button) => (form && button.matches(SUBMITTERS)) || SAVES.test(textOf(button));
  // A button elsewhere on the page does not say that a field waits for it.
  const isLoose = !!group?.matches("body, main");
  return {
    words: wordsOnControl(control),
    kind,
    use: kind === "field" && isForSearching(control) ? "search" : jobOfControl(control, group),
    submits: form !== null && control.matches(SUBMITTERS),
    has_save_button:
      (kind === "field" || kind === "toggle") &&
      !in_record &&
      !isLoose &&
      !!group &&
      queryAll(BUTTONS, group).some(sends),
    in_record,
    question:
      kind === "button" && closest(control, isDialog) && !closest(control, isDialog)?.querySelector(FIELDS)
        ? questionAround(control)
        : "",
  };
}

/** What Enter or Space would press, or else what has the focus. @param {Element} now @param {boolean} isPressed */
export function pressedByKey(now, isPressed) {
  const form = isPressed && now.matches("input") && formAround(now);
  return (form && queryAll(SUBMITTERS).find((one) => formAround(one) === form)) || now;
}

/** @param {Element} element */
export function purposeOf(element) {
  const control = pressedThrough(element);
  const [form, group, kind] = [formAround(control), fieldGroupOf(control), kindOfControl(control)];
  const submits = form !== null && control.matches(SUBMITTERS);
  // Not the form's properties, which a field named "action" or "method" hides.
  const ofForm = (/** @type {string} */ name) => control.getAttribute(`form${name}`) ?? form?.getAttribute(name) ?? "";
  const href = control instanceof HTMLAnchorElement ? control.href : "";
  const input = (kind === "field" && inputOf(control)) || control;
  const row = recordAround(control);
  const method = control.getAttribute("data-method") ?? control.getAttribute("data-turbo-method") ?? "get";
  return {
    what: describe(control),
    role: shownRole(control),
    name: shownName(control),
    words: wordsOnControl(control),
    kind,
    address: submits ? (URL.parse(ofForm("action"), document.baseURI)?.href ?? "") : href,
    posts: (submits ? ofForm("method") : method).toLowerCase().match(/^(post|put|patch|delete)$/) !== null,
    use: kind === "field" && isForSearching(control) ? "search" : jobOfControl(control, group),
    question: kind === "field" ? "" : questionAround(control),
    chosen: group ? queryAll("select", group).slice(0, 20).map(valueIn).filter(Boolean) : [],
    record: row ? clipped(textOf(row), 120) : "",
    ...recordKeysOf(control),
    awaits_button:
      control.matches("select") && form?.querySelector(SUBMITTERS) != null && !control.hasAttribute("onchange"),
    is_password: isPassword(input),
    takes_text: isTextInput(input) || isEditingHost(input),
    longest: input instanceof HTMLInputElement || input instanceof HTMLTextAreaElement ? input.maxLength : -1,
    text: isTextInput(input) ? /** @type {HTMLInputElement} */ (input).value : clipped(textOf(element), 20_000),
  };
}

/** What has the focus, and the buttons that Enter would press from there. */
export function focusAndButtons() {
  const now = focused();
  if (!now || (now === document.body && !isEditingHost(now))) return null;
  if (now.matches("iframe, frame")) return { frame: hold(now) };
  const own = purposeOf(now);
  if (own.kind !== "field" && own.kind !== "toggle") return { own, buttons: [own] };
  const [form, group] = [formAround(now), fieldGroupOf(now)];
  const first = form && queryAll(SUBMITTERS).find((one) => formAround(one) === form);
  if (first) return { own, buttons: [purposeOf(first)] };
  const buttons = group ? queryAll(BUTTONS, group).filter(isSeen).slice(0, 8).map(purposeOf) : [];
  const posts = form?.getAttribute("method")?.toLowerCase() === "post";
  return { own, buttons: [...buttons, { ...own, kind: "button", words: [], posts }] };
}
