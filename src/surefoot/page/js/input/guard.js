// Checks real input events as they arrive, and cancels those that would reach the wrong element.
import { mayHear } from "../core/bridge.js";
import { forget } from "../core/cache.js";
import { coincide, rectOf } from "../core/geometry.js";
import { watchInputs } from "../core/paints.js";
import { FIELDS } from "../core/selectors.js";
import { focused, holds } from "../core/tree.js";
import { describe } from "../dom/describe.js";
import { hitAt, notePress, receives } from "../dom/layers.js";
import { controlAround } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { beginBurst, endBurst } from "./key-bursts.js";

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput"];

/** `landed`: input reached the element. `stray`: what would have got some of it instead.
 * `cutShort`: a plain button or link was pressed, but was no longer there for the release.
 * @type {{landed: boolean, cutShort?: boolean, stray: string, stop: AbortController} | null} */
let guarding = null;

/** @param {string[]} types @param {(event: Event, state: NonNullable<typeof guarding>) => void} judge */
function guard(types, judge) {
  guarding?.stop.abort();
  const state = { landed: false, stray: "", stop: new AbortController() };
  guarding = state;
  // One that was cut short must not go on swallowing keys.
  endBurst();
  watchInputs();
  const listener = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    forget();
    if (!state.stray) judge(event, state);
    if (state.stray) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of types) addEventListener(type, listener, { capture: true, signal: state.stop.signal });
}

/** With no element, the click is meant for a child frame, and any that arrives here is stray.
 * @param {Element | null} element */
export function guardClick(element) {
  /** @type {DOMRect | null} */
  let pressedAt = null;
  const words = element && textOf(element);
  const leavesField = focused()?.matches(FIELDS) && element !== focused();
  guard(POINTER_EVENTS, (event, state) => {
    const { clientX, clientY, type } = /** @type {PointerEvent} */ (event);
    // The page may keep pointer events to itself.
    const isPress = type === "pointerdown" || (type === "mousedown" && !pressedAt);
    if (!isPress && (type !== "pointerup" || !pressedAt)) return;
    const hit = hitAt(clientX, clientY);
    if (element && receives(element, hit)) {
      state.landed = true;
      notePress(element);
      pressedAt = rectOf(visualOf(element));
      return;
    }
    const visual = element && visualOf(element);
    if (pressedAt && visual) {
      // A press may rightly redraw the element or open a menu over it. It must not push it from under the pointer,
      // nor lose the click because leaving a field redrew the form.
      const isRedrawnByBlur = leavesField && !visual.isConnected && hit && textOf(controlAround(hit) ?? hit) === words;
      state.cutShort = element.matches("button:not([aria-haspopup], [aria-expanded], [role]), a[href], [type=submit]");
      if (!isRedrawnByBlur && (!isSeen(visual) || coincide(pressedAt, rectOf(visual), 2))) return;
    }
    state.stray = hit ? describe(hit) : "the page";
  });
}

/** Keys may reach only these fields, wherever the page moves the focus.
 * @param {Element[]} fields @param {boolean} isBurst @param {boolean} [replaces] */
export function guardKeys(fields, isBurst, replaces = false) {
  // A closing dialog gives back the focus but not the caret, so "select all" and the keys would miss the field.
  const own = focused();
  const isNative = own instanceof HTMLInputElement || own instanceof HTMLTextAreaElement;
  if (isNative && own === fields[0] && (replaces || !own.value)) own.select();
  guard(KEY_EVENTS, (_, state) => {
    const now = focused();
    // A field that is drawn anew while it is typed in passes the focus to its replacement.
    const replaced =
      !fields[0].isConnected && now?.localName === fields[0].localName && coincide(rectOf(now), start, 8);
    if (replaced || fields.some((field) => holds(field, now))) state.landed = true;
    else state.stray = now && now !== document.body ? describe(now) : "the page";
  });
  const start = rectOf(fields[0]);
  if (isBurst) beginBurst();
  return { hearsKeys: !isNative || own !== fields[0] || mayHear("keys", own) };
}

export function endGuard() {
  const { landed = false, stray = "", cutShort = false } = guarding ?? {};
  guarding?.stop.abort();
  guarding = null;
  endBurst();
  return { landed, stray, cutShort };
}

/** The guard stays for as long as there are characters that a burst has held back. */
export function endKeyGuard() {
  const heldBack = endBurst();
  return { heldBack, stray: heldBack && !guarding?.stray ? "" : endGuard().stray };
}

/** For an Enter that is meant for a field alone. */
export function guardForms() {
  guard(["submit", "click"], (_, state) => {
    state.stray = "the form";
  });
}
