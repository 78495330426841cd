import { rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { closest, holds, lineage, queryAll } from "../core/tree.js";
import { drawnRole } from "../dom/custom-controls.js";
import { hitAt } from "../dom/layers.js";
import { controlAround, isEditingHost, isFileInput, PRESS_ROLES, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isDropDown } from "../dom/values.js";
import { fieldOfVisual, visualOf, widgetOf } from "../dom/visuals.js";
import { amendMove, beginMove, latestMove, retractMove, whileReacting } from "./channel.js";
import { followDrag, wordsOfItem } from "./drags.js";
import { currentWork, endWork, workOn } from "./entries.js";
import { mayOpenPicker, tellFiles } from "./files.js";
import { noteUse, tellHoversFor } from "./hovers.js";
import { looksClickable, namingOf, subjectAt } from "./naming.js";
import { calendarAround, datesAndTimesOf, textFieldValues } from "./values.js";

const DRAG_PIXELS = 8;

/** @typedef {{key: number, subject: Element, x: number, y: number, isDown: boolean, earlier: Press | null,
 *   destinationAt?: ReturnType<typeof followDrag>, item?: object}} Press */

/** @type {Press | null} */
let lastPress = null;
/** The presses in a calendar that no field opened, after the one that opened it. @type {number[]} */
let calendarPresses = [];
/** @type {(() => void) | null} */
let afterRelease = null;

/** The field that a press or key here works. @param {Element} hit */
export function fieldAt(hit) {
  const host = closest(hit, isEditingHost);
  if (host) return widgetOf(host);
  const control = controlAround(hit);
  if (control && isFileInput(control)) return null;
  if (control && (control.matches(FIELDS) || isDropDown(control) || /^menuitem./.test(roleOf(control))))
    return widgetOf(control);
  const drawn = lineage(hit, 8)
    .map((above) => fieldOfVisual(above) ?? (drawnRole(above) ? above : null))
    .find(Boolean);
  const listed = closest(hit, (above) =>
    above.matches("select, [role=listbox][aria-label], [role=listbox][aria-labelledby]"),
  );
  // A chip's cross belongs to its list; a search button or an editor's Bold does not belong to the text.
  if (drawn && (!control || isDropDown(drawn))) return widgetOf(drawn);
  if (listed && (listed.matches("select") || !closest(listed, isFloating))) return listed;
  if (control && PRESS_ROLES.has(roleOf(control))) return null;
  const labelled = hit.closest("label")?.control;
  if (labelled) return isFileInput(labelled) ? null : widgetOf(labelled);
  const track = lineage(hit, 3).find((above) => rectOf(above).height < 50 && !textOf(above) && thumbsIn(above).length);
  return track && thumbsIn(track).length === 1 ? widgetOf(thumbsIn(track)[0]) : null;
}

const thumbsIn = (/** @type {Element} */ track) => queryAll("[role=slider]", track);
const isFloating = (/** @type {Element} */ element) => getComputedStyle(element).position === "absolute";

/** @param {PointerEvent} event @param {Element} hit */
function isOnScrollBar(event, hit) {
  const scrolls = hit.scrollHeight > hit.clientHeight || hit.scrollWidth > hit.clientWidth;
  return scrolls && hit.clientWidth > 0 && (event.offsetX > hit.clientWidth || event.offsetY > hit.clientHeight);
}

/** @param {PointerEvent} event */
export function onPress(event) {
  const hit = hitAt(event.clientX, event.clientY) ?? document.documentElement;
  const earlier = lastPress;
  lastPress = null;
  if (event.button > 2 || isOnScrollBar(event, hit)) return;
  const work = currentWork();
  const isInPopup = event.button === 0 && work?.offers(hit);
  if (work && isInPopup) return pressInPopup(work, hit);
  const field = event.button === 0 ? fieldAt(hit) : null;
  if (field) return pressOnField(field, hit);
  const wasChoosing = work?.showsChoices();
  endWork();
  const subject = subjectAt(hit);
  const invites = looksClickable(subject);
  // A press on nothing in particular is how people close a list.
  if (wasChoosing && !invites) return;
  tellHoversFor(subject);
  const opener = latestMove();
  const key = beginMove({
    verb: "click",
    target: namingOf(subject, "click"),
    button: ["left", "middle", "right"][event.button],
    held: ["Control", "Meta", "Shift", "Alt"].filter((name) => event.getModifierState(name)),
    weak: (!invites && !subject.matches("canvas")) || event.button === 2,
    backdrop: !invites && rectOf(hit).height > innerHeight * 0.6 && !subject.matches("canvas"),
    drawn: subject.matches("canvas"),
    spare: !!work && !invites && !textOf(hit),
  });
  lastPress = { key, subject, x: event.clientX, y: event.clientY, isDown: true, earlier };
  mayOpenPicker(key, hit.closest("label") ?? subject);
  if (!invites && event.button === 0) watchForMarking(key, hit);
  const calendar = calendarAround(hit);
  if (calendar) watchForDate(calendar, key, opener);
  else calendarPresses = [];
}

/** @param {NonNullable<ReturnType<typeof currentWork>>} work @param {Element} hit */
function pressInPopup(work, hit) {
  work.look();
  const subject = subjectAt(hit);
  // What lies open beside a text field may be a menu that has nothing to do with it.
  if (work.kind === "text" && !work.hasPicked && hit.closest("[role=menu]")) tellHoversFor(subject);
  const isPlain = !work.isConfirmedBy(hit) && !hit.matches("input[type=search], input[type=text], select, option");
  work.pick(isPlain ? beginMove({ verb: "click", target: namingOf(subject, "click") }) : 0, hit);
  noteUse(subject);
}

/** @param {Element} field @param {Element} hit */
function pressOnField(field, hit) {
  if (!currentWork()?.owns(field)) {
    endWork();
    tellHoversFor(visualOf(field));
  }
  const work = workOn(field);
  work.reopen();
  // A cross in the box takes a choice away.
  if (work.kind === "list" && !hasWords(textOf(hit)) && rectOf(hit).width < 40) work.mayHaveCleared();
  mayOpenPicker(work.key, field);
}

/** A row that takes clicks through its table shows that only by being marked.
 * @param {number} key @param {Element} hit */
function watchForMarking(key, hit) {
  const row = closest(hit, (above) => above.matches("tr, li, [role=row]"));
  const marks = () =>
    row &&
    `${row.className.replace(/\S*(hover|focus)\S*/g, "").trim()} ${row.ariaSelected} ${row.matches(":has(:checked)")}`;
  const before = marks();
  whileReacting(() => latestMove() === key && marks() !== before && amendMove(key, { weak: false }));
}

/** A calendar behind a button of its own writes into some field.
 * @param {Element} calendar @param {number} key @param {number} opener */
function watchForDate(calendar, key, opener) {
  calendarPresses = [...(calendarPresses.length ? calendarPresses : [opener]), key];
  const before = [...textFieldValues()].filter(([input]) => !holds(calendar, input));
  afterRelease = () => {
    const changed = before.filter(([input, value]) => input.isConnected && input.value !== value);
    const value = changed.length === 1 && datesAndTimesOf([changed[0][0].value], []);
    if (!value || calendarPresses.at(-1) !== key) return;
    const target = namingOf(widgetOf(changed[0][0]), "fill");
    if (!target.wordings.length) return;
    const [first, ...others] = calendarPresses.splice(0);
    for (const earlier of others.slice(0, -1)) retractMove(earlier);
    amendMove(first, { opens: true });
    amendMove(key, { verb: "fill", target, value, weak: false });
  };
}

/** @param {MouseEvent} event */
export function onPointerMove(event) {
  const press = lastPress;
  if (!press?.isDown || press.destinationAt) return;
  const isFar = Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
  if ((isFar && event.buttons === 1) || event.type === "dragstart") {
    const words = wordsOfItem(press.subject);
    press.destinationAt = followDrag(words);
    press.item = namingOf(words, "click");
  }
}

/** @param {MouseEvent} event */
export function onRelease(event) {
  const press = lastPress;
  if (press?.isDown && press.destinationAt) tellDrop(press, press.destinationAt, event);
  if (press) press.isDown = false;
  currentWork()?.lookWhileReacting();
  if (afterRelease) whileReacting(afterRelease);
  afterRelease = null;
}

/** @param {Press} press @param {ReturnType<typeof followDrag>} destinationAt @param {MouseEvent} event */
function tellDrop({ key, subject, item }, destinationAt, { clientX, clientY, type }) {
  const isSelecting = type === "pointerup" && !getSelection()?.isCollapsed;
  const destination = type === "dragend" || isSelecting ? null : destinationAt(clientX, clientY);
  // A shaky hand still clicks.
  if (!destination && type === "pointerup" && !isSelecting && holds(subject, hitAt(clientX, clientY))) return;
  const to = destination && namingOf(destination, "click");
  amendMove(key, { verb: "drag", target: item, to, weak: true, spare: !destination, backdrop: false });
}

/** @param {DragEvent} event */
export function onDrop(event) {
  const hit = hitAt(event.clientX, event.clientY);
  if (lastPress?.isDown || !hit || !event.dataTransfer?.files.length) return onRelease(event);
  endWork();
  tellFiles(subjectAt(hit), event.dataTransfer.files, true);
}

/** Only this event counts presses, and it comes well before `dblclick`, which a page that is leaving never sends.
 * @param {MouseEvent} event */
export function onMouseDown(event) {
  const [press, first] = [lastPress, lastPress?.earlier];
  if (!press || !first) return;
  press.earlier = null;
  if (event.detail !== 2 || event.button !== 0 || first.key !== press.key - 1) return;
  if (first.subject !== press.subject && first.subject.isConnected) return;
  retractMove(press.key);
  amendMove(first.key, { verb: "double_click" });
}
