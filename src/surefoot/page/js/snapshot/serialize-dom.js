// Serializes a document as it is now, with all that markup alone would lose. restore-dom.js rebuilds it.
// The nodes are part of a stored format, so a key may be added but never changed.
import { hearsClicks, hearsWheel } from "../core/bridge.js";
import { rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { styleOf } from "../core/style.js";
import { everyAnimation, queryAll, shadowOf } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { textsWithSecrets } from "../dom/secrets.js";

/** A text, a shadow root or an element. `parent` is an earlier node's index, and -1 for the document.
 * `pins` are computed styles, by pseudo-element, that nothing else would bring back.
 * @typedef {{parent: number, text?: string, width?: number, sheets?: number[], tag?: string, namespace?: string,
 *   attributes?: Record<string, string>, value?: string, checked?: boolean, mixed?: boolean, scroll?: number[],
 *   states?: string[], layer?: string, hears?: string[], pins?: Record<string, Record<string, string>>,
 *   picture?: string, meant?: boolean}} SerializedNode */
/** @typedef {{base: string, quirks: boolean, scroll: number[], sheets: string[], adopted: number[],
 *   nodes: SerializedNode[]}} SerializedDocument */

export const XHTML = "http://www.w3.org/1999/xhtml";
const PSEUDO_CLASSES = ["hover", "active", "focus", "focus-visible", "focus-within", "target", "user-invalid"];
const IN_SOME_STATE = PSEUDO_CLASSES.map((state) => `:${state}`).join();
const MOST_PICTURE_PIXELS = 5e6;
/** What would load or run something, or may hold a token, and is never drawn. @type {Record<string, RegExp>} */
const LEFT_OUT = Object.assign(Object.create(null), {
  ...{ iframe: /^(src|srcdoc|sandbox|loading|csp)$/, frame: /^src$/, embed: /^src$/, object: /^data$/, script: /./ },
  ...{
    video: /^(src|autoplay)$/,
    audio: /^src$/,
    source: /^src/,
    img: /^(srcset|loading)$/,
    base: /./,
    form: /^action$/,
  },
});

/** @param {Element} element */
function keptAttributes(element) {
  if (element.matches("meta:not([name=color-scheme]), link:not([rel~=stylesheet i])")) return {};
  const hidesValue = element.matches("input:is([type=hidden], [type=password])");
  const kept = [...Reflect.get(Element.prototype, "attributes", element)].filter(
    ({ name }) =>
      !LEFT_OUT[element.localName]?.test(name) &&
      !/^(autofocus|integrity|nonce)$/.test(name) &&
      !(hidesValue && name === "value"),
  );
  return Object.fromEntries(kept.map(({ name, value }) => [name, /^on/.test(name) && name in element ? "" : value]));
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  return [...sheet.cssRules].flatMap((rule) => (rule instanceof CSSImportRule ? [] : rule.cssText)).join("\n");
}

/** The written text if it still holds, since rules that are read back lose some shorthands.
 * @param {HTMLStyleElement | SVGStyleElement} style */
function sourceOfStyle({ sheet, textContent }) {
  if (!sheet || sheet.disabled) return "";
  const written = new CSSStyleSheet();
  written.replaceSync((textContent ?? "").replace(/@import\s*(url\([^)]*\)|"[^"]*"|'[^']*')[^;]*;/g, ""));
  const imports = [...sheet.cssRules].filter((rule) => rule instanceof CSSImportRule).map((rule) => rule.cssText);
  return rulesOf(written) === rulesOf(sheet) ? (textContent ?? "") : imports.join("\n") + rulesOf(sheet);
}

/** @param {HTMLCanvasElement | HTMLImageElement | HTMLVideoElement} source */
function pictureOf(source) {
  const { width, height } = source instanceof HTMLCanvasElement ? source : rectOf(source);
  if (!(width * height > 0 && width * height < MOST_PICTURE_PIXELS)) return undefined;
  const copy = Object.assign(document.createElement("canvas"), { width, height });
  try {
    copy.getContext("2d")?.drawImage(source, 0, 0, width, height);
    return copy.toDataURL();
  } catch (error) {
    // It is broken, or holds another origin's pixels.
    if (error instanceof DOMException) return undefined;
    throw error;
  }
}

/** Where each animation has got to. */
function animatedStyles() {
  /** @type {Map<Element, Record<string, Record<string, string>>>} */
  const pins = new Map();
  for (const { effect } of everyAnimation()) {
    if (!(effect instanceof KeyframeEffect && effect.target)) continue;
    const style = getComputedStyle(effect.target, effect.pseudoElement);
    const own = pins.get(effect.target) ?? {};
    const names = effect.getKeyframes().flatMap(Object.keys);
    const values = names
      .filter((name) => !/^(offset|computedOffset|easing|composite)$/.test(name))
      .map((name) => [name, Reflect.get(style, name) ?? style.getPropertyValue(name)]);
    const pseudo = effect.pseudoElement ?? "";
    pins.set(effect.target, { ...own, [pseudo]: { ...own[pseudo], ...Object.fromEntries(values) } });
  }
  return pins;
}

/** The size of what is built again without its content, or without its scroll bars. @param {HTMLElement} element */
function sizeToKeep(element) {
  const style = styleOf(element);
  if (element.matches("img, video, embed, object") && /px$/.test(style.width)) {
    return { width: style.width, height: style.height };
  }
  if (!/auto|scroll/.test(style.overflow) || element.matches("html, textarea, select")) return null;
  const pixels = (/** @type {string} */ name) => Number.parseFloat(style.getPropertyValue(name));
  const across = element.offsetWidth - element.clientWidth - element.clientLeft - pixels("border-right-width");
  const down = element.offsetHeight - element.clientHeight - element.clientTop - pixels("border-bottom-width");
  if (!element.clientWidth || (across < 3 && down < 3)) return null;
  return {
    ...{ boxSizing: "border-box", width: `${element.offsetWidth}px`, height: `${element.offsetHeight}px` },
    ...{ borderRightWidth: style.borderRightWidth, paddingRight: `${pixels("padding-right") + across}px` },
    paddingBottom: `${pixels("padding-bottom") + down}px`,
  };
}

/** @param {Element} element @param {SerializedNode} node */
function addState(element, node) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.type === "password") node.value = "•".repeat(element.value.length);
    else if (element.matches("[type=checkbox], [type=radio]")) node.checked = element.matches(":checked");
    else if (!/^(hidden|file|submit|reset|button|image)$/.test(element.type)) node.value = element.value;
    if (element.matches("[type=checkbox]:indeterminate")) node.mixed = true;
  } else if (element instanceof HTMLOptionElement) node.checked = element.selected;
  else if (element instanceof HTMLCanvasElement || element instanceof HTMLVideoElement)
    node.picture = pictureOf(element);
  else if (element instanceof HTMLImageElement && element.currentSrc) {
    node.picture = element.currentSrc.startsWith("blob:") ? pictureOf(element) : element.currentSrc;
  }
  if (element.matches(IN_SOME_STATE)) node.states = PSEUDO_CLASSES.filter((state) => element.matches(`:${state}`));
  if (!element.matches(":defined")) node.attributes = { ...node.attributes, "data-surefoot-undefined": "" };
  if (element.matches(":popover-open")) node.layer = "popover";
  else if (element.matches("dialog:modal")) node.layer = element.contains(hitAt(1, 1)) ? "top modal" : "modal";
  if (element !== document.scrollingElement && (element.scrollLeft || element.scrollTop)) {
    node.scroll = [element.scrollLeft, element.scrollTop];
  }
  const hears = [hearsClicks.has(element) && "click", hearsWheel.has(element) && "wheel"].flatMap((one) => one || []);
  if (hears.length) node.hears = hears;
  const size = element instanceof HTMLElement && sizeToKeep(element);
  if (size) node.pins = { ...node.pins, "": { ...size, ...node.pins?.[""] } };
}

/** It keeps its width, so that what follows it stays in place. @param {Text} text */
function blankFor(text) {
  const range = document.createRange();
  range.selectNodeContents(text);
  const lines = range.getClientRects();
  return {
    text: "***",
    width: lines.length === 1 && text.parentNode instanceof HTMLElement ? lines[0].width : undefined,
  };
}

/** @param {string[]} secrets @param {Element | null} meant */
export function serializeDom(secrets, meant) {
  /** @type {SerializedNode[]} */
  const nodes = [];
  /** @type {CSSStyleSheet[]} */
  const sheets = [];
  /** @type {[number, number][]} */
  const frames = [];
  const [animated, withSecrets] = [animatedStyles(), textsWithSecrets(secrets)];
  const adoptedBy = (/** @type {DocumentOrShadowRoot} */ root) =>
    root.adoptedStyleSheets.map((sheet) => (sheets.includes(sheet) ? sheets.indexOf(sheet) : sheets.push(sheet) - 1));

  /** @param {Node} container @param {number} parent */
  function addChildren(container, parent) {
    for (const child of Reflect.get(Node.prototype, "childNodes", container)) {
      if (child instanceof Text)
        nodes.push({ parent, ...(withSecrets.has(child) ? blankFor(child) : { text: child.data }) });
      else if (child instanceof Element) addElement(child, parent);
    }
  }

  /** @param {Element} element @param {number} parent */
  function addElement(element, parent) {
    /** @type {SerializedNode} */
    const node = { parent, tag: element.localName, attributes: keptAttributes(element), pins: animated.get(element) };
    const index = nodes.push(node) - 1;
    if (element.namespaceURI !== XHTML) node.namespace = element.namespaceURI ?? "";
    if (element === meant) node.meant = true;
    addState(element, node);
    const root = shadowOf(element);
    if (root) addChildren(root, nodes.push({ parent: index, sheets: adoptedBy(root) }) - 1);
    if (element instanceof HTMLStyleElement || element instanceof SVGStyleElement) {
      nodes.push({ parent: index, text: sourceOfStyle(element) });
    } else if (element.matches("iframe, frame")) frames.push([index, hold(element)]);
    else if (!element.matches("script, noscript")) addChildren(element, index);
  }

  addChildren(document, -1);
  const adopted = adoptedBy(document);
  const quirks = document.compatMode === "BackCompat";
  /** @type {SerializedDocument} */
  const serialized = {
    base: document.baseURI,
    quirks,
    scroll: [scrollX, scrollY],
    sheets: sheets.map(rulesOf),
    adopted,
    nodes,
  };
  return { serialized, frames };
}

/** How the page is shown. `inner` is the viewport without its scroll bars. */
export function screenOfPage() {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    url: location.href,
    viewport: [innerWidth, innerHeight],
    inner: [root.clientWidth || innerWidth, root.clientHeight || innerHeight],
    dark: matchMedia("(prefers-color-scheme: dark)").matches,
  };
}

/** The rules of a linked sheet, for when the browser has not kept its file. @param {string} url */
export function rulesOfLink(url) {
  const link = queryAll("link").find((one) => one instanceof HTMLLinkElement && one.href === url);
  const sheet = link instanceof HTMLLinkElement && new URL(url).origin === origin ? link.sheet : null;
  return sheet && rulesOf(sheet);
}
