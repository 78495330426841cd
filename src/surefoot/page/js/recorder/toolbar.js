// The recorder's toolbar. Its shadow root is closed and made in this world, so neither the page nor the finder sees
// into it; the top layer and a constructed style sheet keep the page's styles and policy from touching it.
import { hasArea, holdsPoint, overlap, rectOf } from "../core/geometry.js";
import { queryAll } from "../core/tree.js";
import { recording } from "./channel.js";

/** @import { Box } from "../core/geometry.js" */

const TOOLBAR_STYLE = `
:host { all: initial !important; display: contents !important }
:host::before, :host::after { content: none !important }
[popover] { inset: auto; margin: 0; overflow: visible; box-sizing: border-box; direction: ltr }
.bar { right: 16px; bottom: 16px; display: flex; align-items: center; gap: 4px; padding: 5px 6px 5px 12px;
  border: 1px solid #57606a; border-radius: 9px; background: #1f2328; color: #fff; box-shadow: 0 3px 12px #0006;
  font: 13px/20px system-ui, sans-serif; white-space: nowrap; cursor: move; user-select: none }
.message { max-width: 300px; margin-right: 8px; overflow: hidden; text-overflow: ellipsis }
.message::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 7px;
  border-radius: 50%; background: #ff5a52 }
.tool { padding: 3px 10px; border-radius: 6px; background: #3a4048; cursor: pointer }
.tool:hover { background: #57606a }
.tool.on { background: #1f6feb }
.mark { padding: 0; border: 2px solid #1f6feb; border-radius: 3px; background: #1f6feb22; pointer-events: none }
.aside { pointer-events: none }`;

/** In English and in Chinese. @type {Record<string, [string, string]>} */
const TOOLBAR_WORDS = {
  read: ["Read text", "读取文字"],
  table: ["Read table", "读取表格"],
  expect: ["Expect", "检查"],
  finish: ["Finish", "完成"],
  "": ["Recording", "录制中"],
  pointing: ["Click it; Esc cancels", "请点选，Esc 取消"],
  taken: ["Recorded", "已记录"],
  missed: ["That cannot be used", "无法使用此处"],
};

/** @type {{host: Element, bar: HTMLElement, mark: HTMLElement, message: Element, tools: Map<string, Element>} | null} */
let toolbarParts = null;

/** @param {string} key */
function toolbarWord(key) {
  return TOOLBAR_WORDS[key][navigator.language.startsWith("zh") ? 1 : 0];
}

function buildToolbar() {
  const part = (/** @type {string} */ className, textContent = "") =>
    Object.assign(document.createElement("div"), { className, textContent });
  const host = document.createElement("surefoot-toolbar");
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(TOOLBAR_STYLE);
  root.adoptedStyleSheets = [sheet];
  const [bar, mark, message] = [part("bar"), part("mark"), part("message")];
  const tools = new Map(["read", "table", "expect", "finish"].map((name) => [name, part("tool", toolbarWord(name))]));
  bar.append(message, ...tools.values());
  bar.popover = mark.popover = "manual";
  root.append(mark, ...(window === window.top ? [bar] : []));
  return { host, bar, mark, message, tools };
}

/** @param {Element} element */
export function isToolbar(element) {
  return element === toolbarParts?.host;
}

function mountedToolbar() {
  if (!(document.documentElement instanceof HTMLElement) || !recording.isHeard || recording.isOver) return null;
  toolbarParts ??= buildToolbar();
  if (!toolbarParts.host.isConnected) document.documentElement.append(toolbarParts.host);
  return toolbarParts;
}

/** Draws it as `recording` says, above whatever the page has put in the top layer since. */
export function showToolbar() {
  if (recording.isOver) toolbarParts?.host.remove();
  if (!recording.mode) markBox(null);
  const parts = window === window.top && document.body ? mountedToolbar() : null;
  if (!parts) return;
  parts.message.textContent = toolbarWord(recording.message || (recording.mode && "pointing"));
  for (const [name, tool] of parts.tools) tool.classList.toggle("on", name === recording.mode);
  if (document.querySelector(":modal, :popover-open")) parts.bar.togglePopover(false);
  parts.bar.togglePopover(true);
  if (recording.place) parts.bar.style.inset = recording.place;
  else if (!recording.mode && !parts.bar.matches(":hover")) stepAside(parts.bar);
}

/** A page's main button is often just where the toolbar is. @param {HTMLElement} bar */
function stepAside(bar) {
  const boxes = queryAll("button, input, select, textarea, [role=button]")
    .filter((control) => control.checkVisibility())
    .map(rectOf);
  const covered = (/** @type {Box} */ spot) => boxes.filter((box) => hasArea(overlap(box, spot))).length;
  const now = bar.getBoundingClientRect();
  if (!covered(now)) return;
  const spots = [innerHeight - now.height - 16, 4].flatMap((top) =>
    [innerWidth - now.width - 32, (innerWidth - now.width) / 2, 16].map(
      (left) => new DOMRect(left, top, now.width, now.height),
    ),
  );
  bar.style.inset = insetFor(spots.reduce((best, spot) => (covered(spot) < covered(best) ? spot : best), now));
}

/** From the right, so that the buttons stay put when the message changes. @param {DOMRect} box */
function insetFor({ top, right }) {
  return `${top}px ${document.documentElement.clientWidth - right}px auto auto`;
}

/** @param {Box | null} box */
export function markBox(box) {
  const mark = (box ? mountedToolbar() : toolbarParts)?.mark;
  if (!mark?.isConnected) return;
  mark.togglePopover(box !== null);
  if (!box) return;
  const sides = {
    left: box.left - 2,
    top: box.top - 2,
    width: box.right - box.left + 4,
    height: box.bottom - box.top + 4,
  };
  for (const [side, pixels] of Object.entries(sides)) mark.style.setProperty(side, `${pixels}px`);
}

/** A tool's name, "bar" or "". By place, since a modal dialog makes the toolbar inert and takes its events.
 * @param {MouseEvent} event */
export function toolAt({ clientX, clientY }) {
  const isUnder = (/** @type {Element} */ part) => holdsPoint(part.getBoundingClientRect(), [clientX, clientY]);
  if (!toolbarParts || !isUnder(toolbarParts.bar)) return "";
  return [...toolbarParts.tools].find(([, tool]) => isUnder(tool))?.[0] ?? "bar";
}

/** @param {number} across @param {number} down */
export function shiftToolbar(across, down) {
  if (!toolbarParts) return;
  const { left, top, width, height } = toolbarParts.bar.getBoundingClientRect();
  const x = Math.max(0, Math.min(left + across, innerWidth - width));
  const y = Math.max(0, Math.min(top + down, innerHeight - height));
  recording.place = toolbarParts.bar.style.inset = insetFor(new DOMRect(x, y, width, height));
}

/** Lets hit tests pass through it for a while. @param {() => void} measure */
export function withoutToolbar(measure) {
  toolbarParts?.bar.classList.add("aside");
  try {
    measure();
  } finally {
    toolbarParts?.bar.classList.remove("aside");
  }
}
