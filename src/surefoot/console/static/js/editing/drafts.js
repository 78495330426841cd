// Unsaved work, kept in this browser for the person who is signed in.

import { caller } from "../caller.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { action } from "../parts/forms.js";

/** @param {string} subject */
const keyOf = (subject) => `surefoot.draft:${JSON.stringify([caller.name, subject])}`;

/** @param {string} subject */
export const savedDraft = (subject) => JSON.parse(localStorage.getItem(keyOf(subject)) ?? "null");

/** @param {string} subject */
export const dropDraft = (subject) => localStorage.removeItem(keyOf(subject));

/**
 * Keeps a draft, and says so.
 * @param {string} subject
 * @param {() => unknown} startOver Called once the draft has been discarded.
 */
export function draftKeeper(subject, startOver) {
  const [element, words] = [h("div", "line faint small"), h("span")];
  const discard = action(t("Discard the draft"), "link", () => {
    dropDraft(subject);
    return startOver();
  });
  /** @param {unknown} draft None if nothing differs from what is saved. */
  function keep(draft) {
    element.hidden = !draft;
    if (!draft) return dropDraft(subject);
    try {
      localStorage.setItem(keyOf(subject), JSON.stringify(draft));
      fill(words, t("Your draft is kept in this browser."));
    } catch {
      fill(words, h("span", "toned failed", t("The draft is too large to keep. Publish it before you close this.")));
    }
  }
  fill(element, words, discard);
  keep(savedDraft(subject));
  return { element, keep };
}
