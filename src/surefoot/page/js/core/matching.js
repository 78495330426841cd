// When two pieces of text say the same thing.
import { memo } from "./cache.js";
import { anyOf } from "./words.js";

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}ー";
const WORD_CHARACTER = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`;
const IS_WORD_CHARACTER = new RegExp(WORD_CHARACTER, "v");
const ORNAMENT = "[[\\s\\p{So}\\p{Co}\\p{Emoji_Modifier}:*…»«›‹·•\\|←-⇿⟨⟩❮❯❬❭❰❱˅˄‣〈〉《》⋮⋯]--[°℃℉№]]";
const LEADING = new RegExp(`^(?:${ORNAMENT}|[<>+×](?![\\s<>]*[\\d\\p{Sc}=.])|-\\s+(?=\\p{L})|\\.{2,})+`, "v");
const TRAILING = new RegExp(`(?:${ORNAMENT}|[<>]|\\s[+×]|\\.{2,})+$`, "v");
/** Most text needs none of the patterns for all of Unicode, which are slow to compile and to run. */
const PLAIN = /^[ -~]*$/;
const TALLY = "(?:\\d[\\d,]*|\\d+(?:[.,]\\d)?[k万])\\+?";
export const COUNT = new RegExp(`\\s*[([【]\\s*${TALLY}\\s*[)\\]】]$`);
const ONLY_COUNT = new RegExp(`^${TALLY}$`, "i");
const NEGATED = new RegExp(`${anyOf("negated_after")}$`);

/** @param {string} text */
export function collapse(text) {
  if (!/[^\S ]|[\u200b\u00ad]| {2}/.test(text)) return text.trim();
  return text
    .replace(/[\u200b\ufeff\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Without differences of case, width, quotation marks or invisible characters. @param {string} text */
export function folded(text) {
  if (PLAIN.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replace(/\p{Cf}|\ufe0e|\ufe0f/gu, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑−]|(?<=\w)–(?=\w)/g, "-");
}

/** Without spacing, but "1 2" stays apart from "12". @param {string} text */
export function squashed(text) {
  return folded(text)
    .replace(/(?<!\d)\s+|\s+(?!\d)/g, "")
    .replace(/\s+/g, " ");
}

/** Without icons and decoration at either end, unless nothing else is left. @param {string} text */
function undecorated(text) {
  const plain = folded(text).trim();
  if (/^[a-z\d].*[a-z\d]$/.test(plain)) return plain;
  return plain.replace(LEADING, "").replace(TRAILING, "") || plain;
}

/** What is compared when names are compared. */
export const keyOf = memo((/** @type {string} */ text) => squashed(undecorated(text)));

/** @param {string} text */
export function withoutCount(text) {
  return undecorated(text).replace(COUNT, "");
}

/** Such as "12", "99+" or "1.2k". @param {string} text */
export function isCount(text) {
  return ONLY_COUNT.test(text);
}

/** @param {string} text */
export function hasWords(text) {
  return /[a-z\d]/i.test(text) || /[\p{L}\p{N}]/u.test(text);
}

/** A test for `wanted` in other text: in whole words, with a code as one word, and not negated.
 * @param {string} wanted @returns {(text: string) => boolean} */
export function phrase(wanted) {
  const characters = [...collapse(folded(wanted))];
  const isWord = (/** @type {string | undefined} */ character) => IS_WORD_CHARACTER.test(character ?? "");
  let body = "";
  characters.forEach((character, index) => {
    const [before, after] = [characters[index - 1], characters[index + 1]];
    if (character === " ") body += isWord(before) && isWord(after) ? "\\s+" : "\\s*";
    else {
      if (before && before !== " " && !(isWord(before) && isWord(character))) body += "[^\\S\\n]*";
      body += `\\u{${character.codePointAt(0)?.toString(16)}}`;
    }
  });
  const [first, last] = [characters[0] ?? "", characters.at(-1) ?? ""];
  // A code, a file's name or a mail address goes on through more kinds of sign than a word does.
  const isCode = /^(?=\S*[a-z])\S*[\d.@]\S*$/.test(characters.join(""));
  const joiner = isCode ? "[\\-_.@+]" : "[\\-_]";
  if (isWord(first)) body = `(?<!${WORD_CHARACTER}${joiner}?)${body}`;
  if (/\d/.test(first)) body = `(?<!\\d[.,:\\/]|(?:^|[\\s\\p{Sc}])-)${body}`;
  if (isWord(last)) body += `(?!(?:${joiner}${isCode ? "|\\/" : ""})?${WORD_CHARACTER}|'t)`;
  if (/\d/.test(last)) body += "(?![.,:\\/]\\d)";
  const pattern = new RegExp(body, "gv");
  // "No" negates a word, but numbers a code, as in "Order No A17".
  const isCodeOrNumber = /^\S*\d/.test(characters.join(""));
  return (text) => {
    const plain = folded(text);
    for (const { index } of plain.matchAll(pattern)) {
      const lead = plain
        .slice(Math.max(0, index - 40), index)
        .replace(/[^\S\n]+/g, " ")
        .replace(/(^|\n)(not|[未不])\n$/, "$1$2 ");
      if (!NEGATED.test(lead) && (isCodeOrNumber || !/\bno (?:longer |\w+s (?:were |have been )?)?$/.test(lead)))
        return true;
    }
    return false;
  };
}

/** From 0 to 1, by shared pairs of characters; for suggestions only. @param {string} a @param {string} b */
export function similarity(a, b) {
  if (!a || !b) return 0;
  const pairs = (/** @type {string} */ text) => [...` ${text}`].map((one, at, all) => one + (all[at + 1] ?? " "));
  const [ours, theirs] = [pairs(a), new Set(pairs(b))];
  const shared = (2 * ours.filter((pair) => theirs.has(pair)).length) / (ours.length + theirs.size);
  return b.includes(a) || (b.length > 1 && a.includes(b)) ? 0.4 + shared / 2 : shared;
}

/** Cut between words, so that no part of a secret is left for masking to miss.
 * @param {string} text @param {number} most */
export function clipped(text, most) {
  if (text.length <= most) return text;
  return `${text
    .slice(0, most + 1)
    .replace(/[!-~]*$/, "")
    .trimEnd()}…`;
}

/** Without icon glyphs, and without the colon or star after a label. @param {string} name */
export function tidyName(name) {
  return collapse(name.replace(/\p{Co}/gu, "")).replace(/(?<=.)[\s:：*]+$/, "");
}
