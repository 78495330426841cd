// Unsaved work, kept in this browser for the person who is signed in. It can hold a password, so it is encrypted.

import { get } from "../api.js";
import { caller } from "../caller.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { action } from "../parts/forms.js";

const IV_BYTES = 12;

/** @param {string} subject */
const itemOf = (subject) => `surefoot.draft:${JSON.stringify([caller.name, subject])}`;

// A browser encrypts only on https or localhost. Elsewhere a draft is in clear, and ends with its tab.
const storage = isSecureContext ? localStorage : sessionStorage;

/** @param {string} subject */
export const hasDraft = (subject) => storage.getItem(itemOf(subject)) !== null;

/** @returns {Promise<Record<"seal" | "open", (text: string) => Promise<string>>>} */
async function cipher() {
  if (!isSecureContext) return { seal: async (text) => text, open: async (text) => text };
  const secret = new TextEncoder().encode((await get("me/draft-key")).key);
  const raw = await crypto.subtle.digest("SHA-256", secret);
  const key = await crypto.subtle.importKey("raw", raw, "AES-GCM", false, ["encrypt", "decrypt"]);
  return {
    async seal(text) {
      const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
      const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, new TextEncoder().encode(text));
      return btoa([...iv, ...new Uint8Array(sealed)].map((byte) => String.fromCharCode(byte)).join(""));
    },
    async open(text) {
      const bytes = bytesOf(text);
      const iv = bytes.slice(0, IV_BYTES);
      return new TextDecoder().decode(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, bytes.slice(IV_BYTES)));
    },
  };
}

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/**
 * Gives the draft that was `saved`, keeps later ones, and says so.
 * @param {string} subject
 * @param {() => unknown} startOver Called once the draft has been discarded.
 */
export async function draftKeeper(subject, startOver) {
  const [item, { seal, open }] = [itemOf(subject), await cipher()];
  // One that does not open is of another service that had this address.
  const saved = await open(storage.getItem(item) ?? "")
    .then(JSON.parse)
    .catch(() => null);
  const words = h("span", {}, t("Your draft is kept in this browser."));
  const discard = action(t("Discard the draft"), "link", () => keep(null).then(startOver));
  const element = h("div", { class: "line faint small", hidden: !saved }, words, discard);
  let latest = 0;
  /** @param {unknown} draft None if nothing differs from what is published. */
  async function keep(draft) {
    const turn = ++latest;
    element.hidden = !draft;
    if (!draft) return storage.removeItem(item);
    const sealed = await seal(JSON.stringify(draft));
    if (turn !== latest) return;
    try {
      storage.setItem(item, sealed);
      fill(words, t("Your draft is kept in this browser."));
    } catch {
      fill(words, h("span", "toned failed", t("The draft is too large to keep. Publish it before you close this.")));
    }
  }
  return { element, saved, keep };
}
