// The files of a flow as they are being edited: a published version, and the changes to it.

import { t } from "../i18n.js";
import { bytesOf } from "./drafts.js";
import { decoded, textOf } from "./source.js";

/** @import { FlowVersion } from "../shapes.js" */

/** @typedef {{text: string} | {base64: string} | null} Change A file's new content; null removes it. */
/** @typedef {typeof import("../../../editor/editor.js").merged} Merge */

const LONGEST_TEXT = 1e6;
const NEW_ENTRY = "flow.yaml";

/** @param {string | null} text The editor has only one kind of line end. */
const editable = (text) => (text === null || text.length > LONGEST_TEXT ? null : text.replace(/\r\n?/g, "\n"));

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:(.*?base64,)?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

export class FlowDraft {
  /** @type {Map<string, string | null>} */
  #published = new Map();

  /**
   * @param {FlowVersion | null} base None for a new flow.
   * @param {[string, Change][]} changes
   */
  constructor(base, changes) {
    this.base = base;
    this.changes = new Map(changes);
  }

  get entry() {
    return this.base?.entry ?? NEW_ENTRY;
  }

  /** The flow first. */
  get names() {
    const all = new Set([this.entry, ...(this.base?.files ?? []), ...this.changes.keys()]);
    return [...all].filter((name) => this.changes.get(name) !== null);
  }

  /** What to keep of it; nothing if it has no change. */
  get stored() {
    return this.changes.size ? { base: this.base?.version ?? 0, changes: [...this.changes] } : null;
  }

  /** @param {string} name Null for a file that cannot be edited. */
  async textOf(name) {
    const change = this.changes.get(name);
    if (!change) return this.#publishedText(name);
    return "text" in change ? change.text : editable(decoded(bytesOf(change.base64)));
  }

  /** @param {string} name */
  async #publishedText(name) {
    if (!this.#published.has(name)) {
      this.#published.set(name, this.base?.files.includes(name) ? editable(await textOf(this.base, name)) : "");
    }
    return this.#published.get(name) ?? null;
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    const isOriginal = name === this.entry || this.base?.files.includes(name);
    if (isOriginal && text === this.#published.get(name)) this.changes.delete(name);
    else this.changes.set(name, { text });
  }

  /**
   * Byte for byte. It replaces the one file that has its name, in whatever folder.
   * @param {File} file
   */
  async upload(file) {
    const alike = this.names.filter((name) => `/${name}`.endsWith(`/${file.name}`));
    const name = alike.length === 1 ? alike[0] : file.name;
    this.changes.set(name, { base64: await base64Of(file) });
    return name;
  }

  /** @param {string} name */
  remove(name) {
    if (this.base?.files.includes(name)) this.changes.set(name, null);
    else this.changes.delete(name);
  }

  /**
   * Takes in the changes of a newer version.
   * @param {FlowVersion} latest
   * @param {Merge} merged
   */
  async rebase(latest, merged) {
    const labels = { a: t("my draft"), b: t("Version {version}", { version: latest.version }) };
    const changes = new Map(this.changes);
    for (const name of this.names.filter((it) => changes.has(it) && latest.files.includes(it))) {
      const [mine, base] = [await this.textOf(name), await this.#publishedText(name)];
      const theirs = editable(await textOf(latest, name));
      if (mine !== null && base !== null && theirs !== null && theirs !== base)
        changes.set(name, { text: merged(mine, base, theirs, labels) });
    }
    [this.base, this.changes, this.#published] = [latest, changes, new Map()];
  }

  /** The first place where a merge has left both texts. */
  get conflict() {
    for (const [file, change] of this.changes) {
      const line =
        change && "text" in change ? change.text.split("\n").findIndex((it) => it.startsWith("<<<<<<< ")) + 1 : 0;
      if (line)
        return { file, line, message: t("You both changed these lines. Keep one text, and delete the three marks.") };
    }
    return null;
  }

  /** For the routes that check and publish it. */
  form() {
    const form = new FormData();
    form.set("base", `${this.base?.version ?? 0}`);
    for (const name of new Set([this.entry, ...this.changes.keys()])) {
      const change = this.changes.get(name) ?? (this.base ? null : { text: "" });
      if (change) form.append("files", new Blob(["text" in change ? change.text : bytesOf(change.base64)]), name);
      else if (this.changes.has(name)) form.append("removed", name);
    }
    return form;
  }
}
