// The console's language, and its messages. The catalogues are in surefoot/text/locales, a file for each area.
//
// The English template is the key, and must be written out in the call, where a test finds it. `{name}` is a value,
// `one|other` are the English forms for `count`, and a leading `context::` tells apart two uses of the same words.

/** @import { Child } from "./dom.js" */

const CHOICE = "surefoot.language";
const wanted = [localStorage.getItem(CHOICE) ?? "", ...navigator.languages].map((tag) => tag.split("-")[0]);

export const LANGUAGE = wanted.find((tag) => tag === "en" || tag === "zh") ?? "en";
document.documentElement.lang = LANGUAGE === "zh" ? "zh-CN" : "en";

/** @type {Record<"messages" | "reasons", Record<string, string>>} */
const { messages: catalogue, reasons } = await (await fetch(`static/locales/${LANGUAGE}.json`)).json();

/** The headline of each reason. */
export const REASONS = reasons;

/** It loads the page again, so a message may be worded once, at the top of a module. */
export function switchLanguage() {
  localStorage.setItem(CHOICE, LANGUAGE === "zh" ? "en" : "zh");
  location.reload();
}

/**
 * Like `t`, for values that are elements, such as a link within a sentence.
 * @param {string} template
 * @param {Record<string, Child>} values
 * @returns {Child[]}
 */
export function tNodes(template, values) {
  const forms = template.replace(/^.*::/, "").split("|");
  const form = catalogue[template] ?? forms[values.count === 1 ? 0 : forms.length - 1];
  return form.split(/\{(\w+)\}/).map((part, index) => {
    if (index % 2 === 0) return part;
    const value = part in values ? values[part] : `{${part}}`;
    return part === "count" && typeof value === "number" ? value.toLocaleString("en") : value;
  });
}

/**
 * @param {string} template
 * @param {Record<string, string | number | null | undefined>} values
 */
export const t = (template, values = {}) => tNodes(template, values).join("");
