// The word lists by language, which Python reads too. An entry is a regular expression in lower case.
import en from "../../../text/words/en.json" with { type: "json" };
import other from "../../../text/words/other.json" with { type: "json" };
import zh from "../../../text/words/zh.json" with { type: "json" };

/** @typedef {keyof typeof en | keyof typeof zh} ListName */

/** @type {Record<"en" | "zh" | "other", Partial<Record<ListName, string[]>>>} */
const WORD_LISTS = { en, zh, other };

/** The entries of a list, in one language or in all. @param {ListName} name @param {"en" | "zh"} [language] */
export function wordList(name, language) {
  return (language ? [WORD_LISTS[language]] : Object.values(WORD_LISTS)).flatMap((lists) => lists[name] ?? []);
}

/** A group that matches any entry of a list. @param {ListName} name @param {"en" | "zh"} [language] */
export function anyOf(name, language) {
  return `(?:${wordList(name, language).join("|") || "(?!)"})`;
}

/** Matches a text that is an entry of the list and nothing more. @param {ListName} name */
export function wholeText(name) {
  return new RegExp(`^${anyOf(name)}$`, "i");
}
