// Menus as a person sees them, whatever their markup, and which of them has just been opened.

import { memo } from "../core/cache.js";
import { coincide, gapBetween, overlap, rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { cursorOf, hasOutline, isOutOfFlow, styleOf } from "../core/style.js";
import { closest, holds, lineage, parentOf, queryAll, referenced } from "../core/tree.js";
import { lastPressed } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { hasClickHandler, isControl, isFloatingMenu, isRow, roleOf } from "../dom/roles.js";
import { seenTextNodes } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";

const ADJOINING = 24;
const MOST_PARTS = 2000;

/** A pane of a layout is placed freely too, but lies flat within its parent. @param {Element} box */
function isRaised(box) {
  const skins = [box, ...queryAll("*", box).slice(0, 4)].filter((one) => coincide(rectOf(one), rectOf(box), 16));
  if (skins.some((skin) => styleOf(skin).boxShadow !== "none")) return true;
  const parent = parentOf(box) ?? box;
  const sticksOut = !coincide(overlap(rectOf(box), rectOf(parent)), rectOf(box), 4);
  return (sticksOut || parent === document.body || box.matches(":popover-open")) && skins.some(hasOutline);
}

/** Whether it mostly holds things to click, one to a line: headings and a search box may be among them.
 * @param {Element} box */
function holdsItems(box) {
  const isItem = (/** @type {Element} */ part) =>
    part !== box && holds(box, part) && roleOf(part) !== "listbox" && (isControl(part) || hasClickHandler(part));
  const texts = seenTextNodes(box).flatMap((node) => (hasWords(node.data) && parentOf(node)) || []);
  const items = texts.flatMap((text) => closest(text, isItem) ?? (cursorOf(text) === "pointer" ? text : []));
  const lines = new Set(items.map((item) => Math.round(rectOf(item).top / 8)));
  return items.length * 2 > texts.length && lines.size * 2 > new Set(items).size;
}

/** A box that floats over the page, and is no bar along its edge. @param {Element} box */
function isPopup(box) {
  if (!isOutOfFlow(box) || !isSeen(box) || isRow(box)) return false;
  const { top, height, width } = rectOf(box);
  const isBar = (top < 100 && height > innerHeight * 0.8) || width > innerWidth * 0.8;
  return !isBar && (!isControl(box) || roleOf(box) === "listbox") && isRaised(box);
}

/** @param {Element} element */
export function popupAround(element) {
  return closest(parentOf(element), isPopup);
}

/** A floating box of things to click: also a list box or a popover, with one item or a search box. */
export const isMenu = memo((/** @type {Element} */ box) => {
  if (!isOutOfFlow(box) || box.getElementsByTagName("*").length > MOST_PARTS) return false;
  if (isFloatingMenu(box)) return isSeen(box);
  return isPopup(box) && !box.matches(":modal, [aria-modal=true]") && holdsItems(box);
});

/** @param {Element} element */
export function menuAround(element) {
  return closest(parentOf(element), isMenu);
}

/** The control beside a menu that was pressed last, or that says it is expanded. @param {Element} menu */
function openerOf(menu) {
  const opens = (/** @type {Element | null | undefined} */ one) =>
    !!one?.isConnected &&
    !holds(menu, one) &&
    ([...referenced(one, "aria-controls"), ...referenced(one, "popovertarget")].some((panel) => holds(menu, panel)) ||
      gapBetween(rectOf(visualOf(one)), rectOf(menu)) <= ADJOINING);
  return [lastPressed(), ...queryAll("[aria-expanded=true]")].find(opens);
}

/** The twins that give way to the one in a menu that has just been opened. @param {Element[]} twins */
export function outsideOpenMenu(twins) {
  const inMenus = twins.filter((one) => menuAround(one) && !modalOver(one));
  const menu = inMenus.length === 1 ? menuAround(inMenus[0]) : null;
  const opener = menu && openerOf(menu);
  // Once the item is pressed, its twin may be the button that confirms it; so may one on another floating panel.
  if (!opener || holds(menu, lastPressed())) return [];
  const isOnPanel = (/** @type {Element} */ twin) =>
    lineage(twin).some(
      (above) => isOutOfFlow(above) && !holds(above, opener) && isRaised(above) && !above.querySelector("tr"),
    );
  const others = twins.filter((one) => one !== inMenus[0]);
  return others.some(isOnPanel) ? [] : others;
}
