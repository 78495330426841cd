import { closest, focused, holds, queryAll, shadowOf } from "../core/tree.js";
import { isEditingHost, isFileInput, isNativeToggle, isTextInput, PRESS_ROLES, roleOf } from "../dom/roles.js";
import { typedIn } from "../dom/values.js";
import { visualOf, widgetOf } from "../dom/visuals.js";
import { focusAndButtons } from "../locate/purpose.js";
import { beginMove, retractMove, whileReacting } from "./channel.js";
import { currentWork, endWork, workOn } from "./entries.js";
import { mayOpenPicker, tellFiles } from "./files.js";
import { noteUse } from "./hovers.js";
import { namingOf } from "./naming.js";
import { fieldAt } from "./pointer.js";
import { isEditor } from "./values.js";

/** @typedef {NonNullable<ReturnType<typeof currentWork>>} Work */

const SILENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|OS|\w+Lock|Dead|Process|Unidentified|Compose)$/;
/** Python hears of what the browser does at these. */
const BROWSER_KEYS = /^(Alt\+(Arrow(Left|Right)|Home)|Meta\+[[\]]|(\w+\+)*F5|(Control|Meta)\+(Shift\+)?[lnrtw])$/i;
const EDITING_KEYS = /^(.|Space|Backspace|Delete|Insert|Home|End|Page\w+|Arrow\w+)$/u;

/** The field that the person has just edited. A script's `execCommand` sends a trusted `input` too, but no `beforeinput`.
 * @type {Element | null} */
let beingEdited = null;
let isKeyDown = false;
let hasHadInput = false;

/** @param {KeyboardEvent} event */
function chordOf(event) {
  const key = event.key === " " ? "Space" : event.key;
  const held = ["Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
  const shift = event.shiftKey && (key.length > 1 || held.length) ? ["Shift"] : [];
  // AltGr types characters, and some systems report it as Control with Alt.
  return event.getModifierState("AltGraph") ? key : [...held, ...shift, key].join("+");
}

/** @param {string} chord @param {boolean} weak whether it counts only if the page answers it */
function tellKey(chord, weak) {
  const { own, buttons = [] } = focusAndButtons() ?? {};
  const focus = own && { ...own, text: "" };
  return beginMove({
    verb: "press",
    value: [chord],
    weak,
    focus,
    buttons: buttons.map((one) => ({ ...one, text: "" })),
  });
}

/** The work that the focus belongs to, which a list's own search box is a part of. @param {Element} now */
function workAtFocus(now) {
  const work = currentWork();
  if (work && (work.owns(now) || work.offers(now))) return work;
  const field = fieldAt(now);
  return field && workOn(field);
}

/** @param {KeyboardEvent} event */
export function onKeyDown(event) {
  // Enter and the digits choose among an input method's candidates.
  if (event.isComposing || event.keyCode === 229 || !event.key || SILENT_KEYS.test(event.key)) return;
  [isKeyDown, hasHadInput] = [true, false];
  const [now, chord] = [focused() ?? document.documentElement, chordOf(event)];
  if (BROWSER_KEYS.test(chord)) return;
  const current = currentWork();
  const isTab = event.key === "Tab" && !/Control|Alt|Meta/.test(chord);
  noteUse(now === document.body ? null : now);
  if (isTab && !current?.showsChoices()) {
    endWork();
    tellKey(chord, true);
    return;
  }
  const work = current?.kind === "list" && current.showsChoices() ? current : workAtFocus(now);
  if (work) return keyInField(work, now, event, chord);
  endWork();
  const isPressable = PRESS_ROLES.has(roleOf(now)) || isFileInput(now);
  if (isPressable && (chord === "Enter" || (chord === "Space" && roleOf(now) !== "link"))) tellActivation(now);
  else if (!event.repeat) tellKey(chord, true);
}

/** @param {Element} control */
function tellActivation(control) {
  mayOpenPicker(beginMove({ verb: "click", target: namingOf(control, "click") }), control);
}

/** @param {Work} work @param {Element} now @param {KeyboardEvent} event @param {string} chord */
function keyInField(work, now, event, chord) {
  const takesText = isTextInput(now) || closest(now, isEditingHost) !== null;
  const isCommand = /Control|Alt|Meta/.test(chord) && !/^(Shift\+)?([acvxyzbiu]|[A-Z]\w+)$/i.test(event.key);
  work.erases = /^(Backspace|Delete)$/.test(event.key) || /\+[xz]$/.test(chord);
  if (now instanceof HTMLSelectElement) return;
  if (work.kind === "toggle" && event.key === "Enter" && isNativeToggle(now)) return submitFrom(now);
  if (work.kind === "toggle" || work.kind === "slider") return work.lookWhileReacting();
  const isChoosing = work.showsChoices();
  if (isChoosing && /^(Arrow(Up|Down)|Enter|Tab|Escape)$/.test(chord)) return keyInList(work, chord);
  if (work.kind === "list" && !takesText && !isCommand && event.key !== "Escape") return keyInList(work, chord);
  if (event.key === "Enter") return enterInField(work, now, chord);
  if (isCommand || !EDITING_KEYS.test(event.key === " " ? "Space" : event.key)) {
    work.isSent = true;
    endWork();
    tellKey(chord, true);
  } else if (work.kind === "list") {
    if (work.erases && isTextInput(now) && !now.value) work.mayHaveCleared();
    work.lookWhileReacting();
  } else {
    // A mask, a spinner or an editor may take the key itself, and send no `input`.
    const before = JSON.stringify(work.held());
    whileReacting(() => {
      if (currentWork() === work && !hasHadInput && JSON.stringify(work.held()) !== before) work.typed(now);
    });
  }
}

/** @param {Work} work @param {string} chord */
function keyInList(work, chord) {
  const key = tellKey(chord, false);
  if (/^(Enter|Tab|Space)$/.test(chord)) work.pick(key, null);
  else work.parts.push(key);
  work.lookWhileReacting();
}

/** @param {Work} work @param {Element} now @param {string} chord */
function enterInField(work, now, chord) {
  const isMultiline = now instanceof HTMLTextAreaElement || isEditor(now);
  if (!isMultiline || /Control|Alt|Meta/.test(chord)) {
    if (isMultiline && work.told) work.typed(now);
    work.isSent = true;
    endWork();
    tellKey(chord, false);
    return;
  }
  // It makes a new line, unless the page takes it for Send.
  const shape = () => `${typedIn(now)} ${queryAll("*", visualOf(work.widget)).length}`;
  const before = shape();
  work.parts.push(tellKey(chord, false));
  const hadText = typedIn(now).trim() !== "";
  whileReacting(() => {
    if (currentWork() !== work || !work.parts.length) return;
    if (now.isConnected && shape() !== before && (typedIn(now).trim() || !hadText)) {
      for (const key of work.parts.splice(0)) retractMove(key);
      return;
    }
    work.isSent = true;
    endWork();
  });
}

/** @param {HTMLInputElement} toggle */
function submitFrom(toggle) {
  const button = toggle.form?.querySelector("button:not([type=button], [type=reset]), [type=submit]");
  if (!button) return;
  endWork();
  tellActivation(button);
}

export function onKeyUp() {
  isKeyDown = false;
  if (currentWork()?.kind === "toggle") currentWork()?.lookWhileReacting();
}

/** Inside a closed shadow root, an event shows only the host. @param {Event} event */
function sourceOf(event) {
  const [first] = event.composedPath();
  return first instanceof Element ? (shadowOf(first) && holds(first, focused()) && focused()) || first : null;
}

/** @param {Event} event a `beforeinput`, or a `paste`, which an editor may keep from becoming one */
export function onEdit(event) {
  const source = sourceOf(event);
  // Enter in a single line edits nothing.
  if (source instanceof HTMLInputElement && /** @type {InputEvent} */ (event).inputType === "insertLineBreak") return;
  const work = source && workAtFocus(source);
  if (!source || !work) return;
  beingEdited = source;
  if (event instanceof InputEvent) work.erases = /^(delete|history)/.test(event.inputType);
  const isDrawnLater = isEditor(source) || event.type === "paste" || source.matches("[maxlength='1']");
  if (isDrawnLater) whileReacting(() => currentWork() === work && work.typed(source));
}

/** @param {Event} event */
export function onInput(event) {
  const source = sourceOf(event);
  if (!source) return;
  const work = currentWork();
  if (isFileInput(source)) return source.files ? tellFiles(source, source.files, false) : undefined;
  if (isNativeToggle(source)) {
    // A script's `click()` sends a trusted `input` as well. Arrow keys move among the radio buttons of a group.
    if (work?.widget === widgetOf(source)) work.look();
    else if (isKeyDown && work?.kind === "toggle" && source.type === "radio") workOn(widgetOf(source)).look();
  } else if (event instanceof InputEvent && event.inputType) {
    if (beingEdited === source && work) work.typed(source);
    [beingEdited, hasHadInput] = [null, true];
  } else if (work?.offers(source) && !work.owns(source)) work.pick(0, null);
  // The browser's own doing, on the person's behalf: a list, a picker or autofill.
  else workOn(widgetOf(source)).setNatively();
}
