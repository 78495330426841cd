// A change that the page shows before the server has answered, and then puts back.
import { pendingTasks } from "../core/bridge.js";
import { collapse } from "../core/matching.js";
import { CONTROLS } from "../core/selectors.js";
import { closest, lineage } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { isRow } from "../dom/roles.js";

const MOST_TEXTS = 3000;
const IN_PROGRESS = wholeText("in_progress");

/** @type {{list: Element, since: number, before: string[], meanwhile: string[] | null} | null} */
let watched = null;

/** @param {Element} list */
function textsIn(list) {
  const texts = [];
  const walker = document.createTreeWalker(list, NodeFilter.SHOW_TEXT);
  while (texts.length < MOST_TEXTS && walker.nextNode()) {
    const text = collapse(/** @type {Text} */ (walker.currentNode).data);
    if (text && !walker.currentNode.parentElement?.closest(`${CONTROLS}, script, style, [role=status], [role=alert]`))
      texts.push(text);
  }
  return texts;
}

/** Call before the control is pressed. @param {Element | null} control */
export function watchRecord(control) {
  const record = closest(control, (above) => isRow(above) || above.matches("li, article"));
  const list = record?.parentElement ?? lineage(control, 3).at(-1);
  const isSmall = list && list.getElementsByTagName("*").length < MOST_TEXTS;
  watched = isSmall ? { list, since: Date.now(), before: textsIn(list), meanwhile: null } : null;
}

export function sampleRecord() {
  const { since = 0 } = watched ?? {};
  if (watched && pendingTasks().some(({ kind, root }) => kind === "request" && root >= since))
    watched.meanwhile ??= textsIn(watched.list);
}

/** What was shown for a while in place of the text that is back now, or "". */
export function undoneChange() {
  const { list, before = [], meanwhile } = watched ?? {};
  if (!list?.isConnected || !meanwhile || String(textsIn(list)) !== String(before)) return "";
  const without = (/** @type {string[]} */ texts, /** @type {string[]} */ others) => {
    const left = [...others];
    return texts.filter((text) => !left.includes(text) || !left.splice(left.indexOf(text), 1));
  };
  const [came, went] = [without(meanwhile, before), without(before, meanwhile)];
  // A list that is emptied while it reloads has shown no change.
  if (
    !went.length ||
    went.length > Math.max(2, before.length / 2) ||
    came.some((text) => IN_PROGRESS.test(text) || /(…|\.\.\.)$/.test(text))
  )
    return "";
  return came.length ? came.join(" ") : `no ${went[0]}`;
}
