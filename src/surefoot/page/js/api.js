// What Python can ask of a frame. Elements cross as handles, and answers as one JSON string.

import { refresh } from "./core/bridge.js";
import { forget } from "./core/cache.js";
import { databasesOf, putDatabases } from "./core/databases.js";
import { Detached, held, hold } from "./core/handles.js";
import { phrase } from "./core/matching.js";
import { nextPaint } from "./core/paints.js";
import { clearStorage, putStorage, storageOf } from "./core/storage.js";
import { closedRoots, focused, holds, lineage } from "./core/tree.js";
import { aim, isStillAt, throughFrame, whyOff } from "./dom/aim.js";
import { hasFocus, statesOf } from "./dom/describe.js";
import { freePoints } from "./dom/layers.js";
import { nameOf } from "./dom/names.js";
import { scroll } from "./dom/panes.js";
import { hasClickHandler, roleOf } from "./dom/roles.js";
import { blankOut, textToCheckForSecrets } from "./dom/secrets.js";
import { checkedState } from "./dom/values.js";
import { insertLines } from "./input/events.js";
import { endGuard, endKeyGuard, guardClick, guardForms, guardKeys } from "./input/guard.js";
import { catchUpWithKeys } from "./input/key-bursts.js";
import { answersAhead } from "./input/prefetch.js";
import { acceptAsMeant, find, framesIn, isStillMeant, scopeOf } from "./locate/find.js";
import { focusAndButtons, purposeOf } from "./locate/purpose.js";
import { HEALING_COMMANDS } from "./locate/replacements.js";
import { NO_RANK } from "./locate/scope.js";
import { narrowed, nearMisses } from "./locate/suggest.js";
import { pageSays, standsFor, wordingsOf } from "./locate/targets.js";
import { VIRTUAL_LIST_COMMANDS } from "./locate/virtual-lists.js";
import { keepWatching } from "./observe/changes.js";
import { OBSERVE_COMMANDS } from "./observe/commands.js";
import { AUDIT_COMMANDS } from "./snapshot/commands.js";
import { TABLE_COMMANDS } from "./tables/commands.js";
import { view } from "./view/view.js";
import { PIXEL_COMMANDS } from "./vision/commands.js";
import { awaitedScript } from "./wait/hydration.js";
import { isAtRest, nextChange, nextTick, settle } from "./wait/settle.js";
import { nextSight, sight } from "./wait/visible-text.js";
import { WIDGET_COMMANDS } from "./widgets/commands.js";
import { expectFocus } from "./widgets/fields.js";

/** @import { Query } from "./input/prefetch.js" */
/** @import { Target } from "./locate/tiers.js" */

/** The outermost elements that `within` covers. @param {Target} within */
function regionOf(within) {
  const scope = scopeOf(within);
  const tops = scope.anchors.flatMap((anchor) => {
    const around = lineage(anchor).filter((above) => above !== document.documentElement);
    return around.flatMap((above, at) =>
      at
        ? [...above.childNodes]
            .filter((one) => one instanceof Element)
            .filter((one) => (one === around[at - 1] ? at === 1 : scope.has(one)))
        : [],
    );
  });
  const whole = tops.map((top) => (top.matches("td, th") ? (top.parentElement ?? top) : top));
  const distinct = [...new Set(whole)].filter(
    (one, _, all) => !all.some((other) => other !== one && holds(other, one)),
  );
  distinct.sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  return { rank: scope.rank, tops: distinct.map(hold), frames: framesIn() };
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const COMMANDS = {
  ...AUDIT_COMMANDS,
  ...HEALING_COMMANDS,
  ...OBSERVE_COMMANDS,
  ...PIXEL_COMMANDS,
  ...TABLE_COMMANDS,
  ...VIRTUAL_LIST_COMMANDS,
  ...WIDGET_COMMANDS,
  ...{ aim, blankOut, endGuard, find, framesIn, guardClick, guardForms, guardKeys, narrowed, nearMisses },
  ...{ nextChange, nextPaint, nextSight, nextTick, regionOf, scroll, settle, sight, throughFrame, view },
  ...{ focusAndButtons, insertLines, isAtRest, pageSays, purposeOf, standsFor, wordingsOf },
  ...{ awaitedScript, catchUpWithKeys, clearStorage, databasesOf, endKeyGuard, putDatabases, putStorage, storageOf },
  armClick(element, point, onlyFocuses) {
    if (!isStillAt(element, point) || !isStillMeant(element)) return false;
    if (onlyFocuses) expectFocus(element);
    acceptAsMeant(element);
    guardClick(element);
    return true;
  },
  freePoints: (element, most) => freePoints(element, most).points,
  bringNear: (element) => element.scrollIntoView({ block: "center", behavior: "instant" }),
  onlySubmits: (element) =>
    element.type === "submit" && element.form?.querySelector("[type=file]") != null && !hasClickHandler(element),
  focus: (element) => element.focus({ preventScroll: true }),
  phrasesIn: (text, phrases) => phrases.filter((/** @type {string} */ wanted) => phrase(wanted)(text)),
  stateOf: (element) => ({
    states: statesOf(element),
    off: whyOff(element),
    checked: checkedState(element),
    focused: hasFocus(element),
    has_caret: element === focused(),
  }),
  accessibility: (element) => ({ role: roleOf(element), name: nameOf(element) }),
  origin: () => origin,
  textToCheckForSecrets,
};

/** @type {Record<string, unknown>} */
const WHEN_EMPTY = {
  find: { matches: [], rank: NO_RANK, anchors: [], frames: [], deferred: [] },
  nearMisses: [],
  virtualPanes: [],
  regionOf: { rank: NO_RANK, tops: [], frames: [] },
  blankOut: null,
  textToCheckForSecrets: "",
};

/** @param {any} value @returns {any} */
function withElements(value) {
  if (Array.isArray(value)) return value.map(withElements);
  return value?.element ? held(value.element) : value;
}

/** @param {string} name @param {unknown[]} args */
function runCommand(name, args) {
  return COMMANDS[name](...args.map(withElements));
}

export const api = {
  held,
  hold,

  /** @param {ShadowRoot} root */
  adopt(root) {
    closedRoots.set(root.host, root);
  },

  /** @param {string} name @param {unknown[]} args @param {Query[]} then */
  async call(name, args, then) {
    refresh();
    keepWatching();
    // Between document.open() and the first write, or before the first byte, there is nothing to ask.
    if (!document.documentElement && name in WHEN_EMPTY) return JSON.stringify({ value: WHEN_EMPTY[name] });
    try {
      const value = await runCommand(name, args);
      return JSON.stringify({ value, ahead: await answersAhead(name, value, then, runCommand) });
    } catch (error) {
      if (error instanceof Detached) return JSON.stringify({ detached: true });
      if (error instanceof DOMException && error.name === "SyntaxError")
        return JSON.stringify({ selector: error.message });
      throw error;
    } finally {
      forget();
    }
  },
};
