// Answers to what Python means to ask next, sent along with a command's own to save the round trips.
import { held } from "../core/handles.js";
import { isInFullView } from "../dom/aim.js";
import { isBusy } from "../wait/settle.js";

/** A command's name and its arguments. @typedef {[string, ...any[]]} Query */

/** Python asks something else next unless a command's answer is of this kind.
 * @type {Record<string, ((answer: any) => unknown) | undefined>} */
const EXPECTED_ANSWER = {
  endGuard: ({ landed, stray, cutShort }) => landed && !stray && !cutShort,
  endKeyGuard: ({ stray, heldBack }) => !stray && !heldBack,
  find: ({ matches }) => matches.length === 1,
  pinAndBlur: (left) => left?.hadFocus,
  settle: ({ quiet, frames }) => quiet && !frames.length,
};

/** What is answered ahead only in a simple case. Scrolling changes the page, and a real wait is Python's to lead,
 * since the browser knows things that the page does not.
 * @type {Record<string, ((first: any) => boolean) | undefined>} */
const SIMPLE_CASE = {
  aim: ({ element }) => isInFullView(held(element)),
  settle: (since) => !isBusy(since),
};

/** Each ask with its answer, for as long as they go as foreseen.
 * @param {string} first @param {any} value its answer @param {Query[]} asks
 * @param {(name: string, args: unknown[]) => unknown} run */
export async function answersAhead(first, value, asks, run) {
  /** @type {[Query, unknown][]} */
  const answers = [];
  let [last, answer] = [first, value];
  for (const [name, ...given] of asks) {
    if (!(EXPECTED_ANSWER[last]?.(answer) ?? true)) break;
    const args = given.map((each) => (each?.soleMatch ? { element: value.matches[0].id } : each));
    try {
      if (!(SIMPLE_CASE[name]?.(args[0]) ?? true)) break;
      [last, answer] = [name, await run(name, args)];
    } catch {
      // Python will ask for itself, and learn why.
      break;
    }
    answers.push([[name, ...args], answer ?? null]);
  }
  return answers;
}
