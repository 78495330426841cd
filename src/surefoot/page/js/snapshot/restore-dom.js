// Rebuilds a document from serialize-dom.js's data. Node by node, since parsing markup would rearrange some of it.
import { hearsClicks, hearsWheel } from "../core/bridge.js";
import { hold } from "../core/handles.js";
import { everyAnimation, focused, queryAll } from "../core/tree.js";
import { XHTML } from "./serialize-dom.js";

/** @import { SerializedDocument, SerializedNode } from "./serialize-dom.js" */

/** @type {[Element, SerializedNode][]} */
let restored = [];

/** Nothing runs here, so no custom element is ever defined. @param {string} css */
function withDefined(css) {
  return css.replaceAll(":defined", ":not([data-surefoot-undefined])");
}

/** Parsers take names that scripts may not give. @param {() => void} work */
function unlessMisnamed(work) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

/** @param {SerializedNode} node */
function elementFor({ tag = "span", namespace = XHTML, attributes = {}, picture }) {
  /** @type {Element} */
  let element = document.createElement("span");
  unlessMisnamed(() => {
    element = namespace === XHTML ? document.createElement(tag) : document.createElementNS(namespace, tag);
  });
  for (const [name, value] of Object.entries(attributes)) {
    const space = name.startsWith("xlink:") ? "http://www.w3.org/1999/xlink" : null;
    unlessMisnamed(() => (space ? element.setAttributeNS(space, name, value) : element.setAttribute(name, value)));
  }
  if (picture && tag !== "canvas") element.setAttribute(tag === "img" ? "src" : "poster", picture);
  return element;
}

/** @param {SerializedNode} node @param {Node} parent */
function textFor({ text = "", width }, parent) {
  if (width === undefined) return new Text(parent.nodeName.toLowerCase() === "style" ? withDefined(text) : text);
  const blank = Object.assign(document.createElement("surefoot-blank"), { textContent: text });
  blank.style.cssText = `display: inline-block; width: ${width}px; white-space: nowrap; overflow-x: clip`;
  return blank;
}

/** @param {Element} element @param {SerializedNode} node */
async function loadingOf(element, { picture }) {
  if (element instanceof HTMLCanvasElement && picture) {
    const image = Object.assign(new Image(), { src: picture });
    await image.decode().then(
      () => element.getContext("2d")?.drawImage(image, 0, 0),
      () => null,
    );
  } else if (element instanceof HTMLImageElement) await element.decode().catch(() => null);
  else if (
    element.matches("link[rel~=stylesheet i][href]:not([disabled], [href=''], [type]:not([type='text/css' i]))") ||
    (element instanceof HTMLStyleElement && element.sheet?.cssRules[0] instanceof CSSImportRule)
  ) {
    await new Promise((resolve) => {
      for (const ending of ["load", "error"]) element.addEventListener(ending, resolve);
    });
  }
}

/** Gives the handles of the elements that need more than this document can do.
 * @param {SerializedDocument} serialized */
export async function restoreDom(serialized) {
  document.open();
  document.write(serialized.quirks ? "<html>" : "<!doctype html>");
  document.close();
  const sheets = serialized.sheets.map((css) => {
    const sheet = new CSSStyleSheet({ baseURL: serialized.base });
    sheet.replaceSync(withDefined(css));
    return sheet;
  });
  document.head.append(Object.assign(document.createElement("base"), { href: serialized.base }));
  const top = document.createDocumentFragment();
  /** @type {Node[]} */
  const built = [];
  restored = [];
  for (const node of serialized.nodes) {
    const parent = built[node.parent] ?? top;
    if (node.sheets) {
      const root = /** @type {Element} */ (parent).attachShadow({ mode: "open" });
      root.adoptedStyleSheets = node.sheets.map((index) => sheets[index]);
      built.push(root);
      continue;
    }
    const made = parent.appendChild(node.tag ? elementFor(node) : textFor(node, parent));
    built.push(made);
    if (node.tag) restored.push([/** @type {Element} */ (made), node]);
  }
  (top.querySelector("head") ?? top.firstElementChild)?.prepend(...document.head.childNodes);
  document.documentElement.replaceWith(top);
  document.adoptedStyleSheets = serialized.adopted.map((index) => sheets[index]);
  await Promise.all(restored.map(([element, node]) => loadingOf(element, node)));
  const isWanted = (/** @type {SerializedNode} */ node) =>
    node.states || node.meant || /^i?frame$/.test(node.tag ?? "");
  return serialized.nodes.flatMap((node, index) =>
    isWanted(node) ? [[index, hold(/** @type {Element} */ (built[index]))]] : [],
  );
}

/** @param {Element} element @param {SerializedNode} node */
function restoreValue(element, { value, checked, mixed, hears }) {
  if (value !== undefined) Object.assign(element, { value });
  if (checked !== undefined)
    Object.assign(element, element.localName === "option" ? { selected: checked } : { checked });
  if (mixed) Object.assign(element, { indeterminate: true });
  for (const kind of hears ?? []) (kind === "click" ? hearsClicks : hearsWheel).add(element);
}

/** @param {HTMLDialogElement} dialog */
export function reopenAsModal(dialog) {
  dialog.removeAttribute("open");
  dialog.showModal();
  /** @type {HTMLElement | null} */ (focused())?.blur();
}

/** @param {HTMLElement} element */
export function reopenPopover(element) {
  // One that is not manual would close the others.
  element.popover = "manual";
  element.showPopover();
}

/** The rest of the state, which needs the layout. @param {number[]} scroll */
export async function finishRestore([left, top]) {
  for (const [element, node] of restored) restoreValue(element, node);
  for (const layer of ["modal", "top modal", "popover"]) {
    for (const [element] of restored.filter(([, node]) => node.layer === layer)) {
      if (element instanceof HTMLDialogElement && layer !== "popover") reopenAsModal(element);
      else if (element instanceof HTMLElement) reopenPopover(element);
    }
  }
  for (const animation of everyAnimation()) animation.cancel();
  for (const [element, { pins }] of restored) {
    for (const [pseudo, style] of Object.entries(pins ?? {})) {
      unlessMisnamed(() => element.animate([style, style], { fill: "both", pseudoElement: pseudo || null }));
    }
  }
  await comeToRest();
  for (const [element, { scroll }] of restored) {
    if (scroll) element.scrollTo({ left: scroll[0], top: scroll[1], behavior: "instant" });
  }
  scrollPageTo(left, top);
  restored = [];
}

/** Gives whether it was read to its end, which a script that tries to leave it prevents. */
export async function documentLoaded() {
  while (document.readyState !== "complete") {
    await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
  }
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return location.protocol !== "about:" && load?.domContentLoadedEventStart > 0;
}

/** Ends the animations that would end, and waits for the fonts. Gives whether the page has scripts. */
export async function comeToRest() {
  for (const animation of everyAnimation()) {
    const ends = animation.effect?.getComputedTiming().endTime;
    if (animation.playState === "running" && animation.playbackRate && Number.isFinite(ends)) animation.finish();
  }
  // Layout asks for the fonts that it needs.
  document.documentElement.getBoundingClientRect();
  await Promise.allSettled([...document.fonts].filter((font) => font.status === "loading").map((font) => font.loaded));
  return queryAll("script, [onload], [onerror]").length > 0;
}

/** Gives how far it got. @param {number} left @param {number} top */
export function scrollPageTo(left, top) {
  scrollTo({ left, top, behavior: "instant" });
  return [scrollX, scrollY];
}
