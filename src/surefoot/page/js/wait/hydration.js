// Whether a control that the server drew is still waiting for the script that makes it work.
import { hearsClicks, hearsEntry } from "../core/bridge.js";
import { closest, lineage, queryAll } from "../core/tree.js";

const APP_ROOTS =
  "#root, #app, #__next, #__nuxt, #___gatsby, [data-reactroot], [data-server-rendered], [ng-server-context], astro-island";
const APP_BUNDLES = /\/_(next|nuxt|app|astro)\//;
const NATIVE = "a[href]:not([href^='#'], [href='']), form[action], form[method], summary";
const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onchange", "onsubmit", "onkeydown", "onkeyup"]);

/** @param {Element} element */
function hasListener(element) {
  return hearsClicks.has(element) || hearsEntry.has(element) || HANDLERS.some((name) => element.hasAttribute(name));
}

/** @param {string} url */
function isOwnSite(url) {
  const siteOf = (/** @type {string} */ host) => host.split(".").slice(-2).join(".");
  return siteOf(new URL(url).hostname) === siteOf(location.hostname);
}

/** The script that the element seems to wait for, if any.
 * @param {Element} element @param {[script: string, page: string][]} late the scripts that are still on their way */
export function awaitedScript(element, late) {
  if (closest(element, (above) => above.matches(NATIVE))) return null;
  // A field may have no listener of its own, and be read by its button.
  const group =
    element.closest("form") ?? closest(element, (above) => above.matches("button, :has(button)")) ?? element;
  const line = lineage(group);
  if ([group, ...queryAll("*", group)].some(hasListener)) return null;
  const isDelegated = hearsEntry.has(document) || line.some(hasListener);
  const isInApp = line.some((above) => above.matches(APP_ROOTS));
  const isAwaited = (/** @type {string} */ script) => {
    const isApps = isInApp || APP_BUNDLES.test(script);
    return isOwnSite(script) || APP_BUNDLES.test(script) ? isApps || !isDelegated : isApps && !isDelegated;
  };
  return late.find(([script, page]) => page === location.href && isAwaited(script))?.[0] ?? null;
}
