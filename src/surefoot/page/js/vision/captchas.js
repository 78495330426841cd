// Knows a CAPTCHA by its markup and by the words around it.
import { gapBetween, rectOf } from "../core/geometry.js";
import { lineage, queryAll } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { labelsOf } from "../dom/labels.js";
import { textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";

const CAPTCHA_MARKUP =
  /captcha|kaptcha|turnstile|geetest|yidun|(verify|valid|validate|check|auth|img)[-_]?code|\b(vcode|yzm)\b/i;
const CAPTCHA_WORDS = new RegExp(`${anyOf("captcha")}|${anyOf("captcha_refresh")}`, "i");
const LARGEST_CHALLENGE = 640;

/** @param {Element} element */
function isMarkedAsCaptcha(element) {
  const said = ["id", "class", "name", "alt", "title", "aria-label", "src"].map((name) =>
    (element.getAttribute(name) ?? "").replace(/^data:.*/s, ""),
  );
  return said.some((text) => CAPTCHA_MARKUP.test(text) || CAPTCHA_WORDS.test(text));
}

/** @param {Element} element */
function isChallengeSized(element) {
  return rectOf(element).width <= LARGEST_CHALLENGE && rectOf(element).height <= LARGEST_CHALLENGE;
}

/** Whether it is a challenge or a part of one. The field for the answer is not. @param {Element} element */
export function isCaptcha(element) {
  if (element.matches("input:not([type=image]), textarea, html, body")) return false;
  if (isMarkedAsCaptcha(element)) return true;
  if (!isChallengeSized(element)) return false;
  const around = lineage(element, 5).filter((above) => !above.matches("html, form"));
  if (around.some((above) => isChallengeSized(above) && isMarkedAsCaptcha(above))) return true;
  if (!element.matches("canvas, img, svg, input")) return false;
  const isClose = (/** @type {Element} */ other) => gapBetween(rectOf(other), rectOf(element)) < 60;
  const asksForIt = (/** @type {Element} */ field) =>
    isSeen(field) && (isMarkedAsCaptcha(field) || labelsOf(field).some((label) => CAPTCHA_WORDS.test(label)));
  return (
    queryAll("input").some((field) => isClose(field) && asksForIt(field)) ||
    around.some((above) => textOf(above).length < 200 && CAPTCHA_WORDS.test(textOf(above)))
  );
}

/** The challenges in this document, to be kept out of a model's picture. */
export function captchasHere() {
  const pictured = queryAll("canvas, img, svg, iframe, input[type=image], [style*=background], [class*=captcha i]");
  return pictured.filter((one) => rectOf(one).width >= 40 && rectOf(one).height >= 16 && isSeen(one) && isCaptcha(one));
}
