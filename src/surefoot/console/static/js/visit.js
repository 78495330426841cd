// One stay on one page. The address holds all that a page shows, so that it can be shared and gone back to.

import { queryString } from "./api.js";
import { fill, h } from "./dom.js";

/** @import { Query } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {ReturnType<typeof visitOf>} Visit */

/**
 * @param {string} section
 * @param {string | number | null} [name]
 * @param {Query} [query]
 */
export const link = (section, name, query = {}) =>
  `#/${section}${name ? `/${encodeURIComponent(name)}` : ""}${queryString(query)}`;

/** @type {Map<string, string>} */
const latest = new Map();

/**
 * To a page as it was left, with its search.
 * @param {string} section
 * @param {string | null} [name]
 */
export const linkBack = (section, name) => latest.get(link(section, name)) ?? link(section, name);

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * @param {string} hash
 * @param {HTMLElement} main
 * @param {AbortSignal} signal Aborted when the page is left.
 */
export function visitOf(hash, main, signal) {
  const [, section = "runs", written = "", query = ""] = hash.match(/^#\/([^/?]+)\/?([^?]*)(.*)$/) ?? [];
  const [name, alerts] = [decoded(written), h("div", "alerts")];
  latest.set(link(section, name), link(section, name) + query);
  return {
    section,
    name,
    query: new URLSearchParams(query),
    signal,
    alerts,
    /** @param {string} title */
    entitle(title) {
      if (!signal.aborted) document.title = `${title} · Surefoot`;
    },
    /**
     * @param {string} title
     * @param {Child} head
     * @param {Child[]} content
     */
    show(title, head, ...content) {
      if (signal.aborted) return;
      this.entitle(title);
      fill(main, h("div", "stack", head, alerts, content));
    },
    /** @param {Query} query */
    remember(query) {
      if (signal.aborted) return;
      history.replaceState(null, "", link(section, name, query));
      latest.set(link(section, name), link(section, name, query));
    },
  };
}
