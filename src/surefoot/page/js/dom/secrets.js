// Blanks out secrets for the length of a screenshot, without touching the page's markup.
import { squashed } from "../core/matching.js";
import { parentOf, queryAll, textNodesIn } from "../core/tree.js";
import { isTextInput } from "./roles.js";
import { lineAround } from "./text.js";
import { elementsContainingText } from "./text-search.js";

/** @type {Animation[]} */
let blanks = [];

/** @param {string} text */
const signsOf = (text) => squashed(text).replace(/[^\p{L}\p{N}]/gu, "");

function linesOfText() {
  const texts = document.body ? textNodesIn(document.body) : [];
  return [...Map.groupBy(texts, (node) => lineAround(parentOf(node) ?? document.body)).values()];
}

/** The text nodes that hold a secret, or a piece of one that runs on in its line. @param {string[]} secrets */
export function textsWithSecrets(secrets) {
  /** @type {Set<Text>} */
  const withSecrets = new Set();
  const bare = (/** @type {string} */ text) => squashed(text).replaceAll(" ", "");
  for (const line of secrets.length ? linesOfText() : []) {
    const pieces = line.map((node) => bare(node.data));
    const whole = pieces.join("");
    for (const key of secrets.map(bare).filter(Boolean)) {
      for (let at = whole.indexOf(key); at >= 0; at = whole.indexOf(key, at + key.length)) {
        let end = 0;
        for (const [index, piece] of pieces.entries()) {
          end += piece.length;
          if (end > at && end - piece.length < at + key.length) withSecrets.add(line[index]);
        }
      }
    }
  }
  return withSecrets;
}

const textFields = () =>
  queryAll("input, textarea")
    .filter(isTextInput)
    .filter((field) => field.type !== "password");

/** All the text in which a secret could show, in any spelling. */
export function textToCheckForSecrets() {
  const lines = linesOfText().map((line) => line.map((node) => node.data).join(""));
  return [...lines, ...textFields().map((field) => field.value)].join("\n");
}

/** @param {string[]} secrets @param {boolean} [removes] for a PDF, which keeps even text that is greyed over */
export function blankOut(secrets, removes) {
  for (const blank of blanks) blank.cancel();
  const keys = secrets.map(squashed);
  const hasSecret = (/** @type {string} */ text) => keys.some((key) => squashed(text).includes(key));
  const texts = [...textsWithSecrets(secrets)].flatMap((node) => parentOf(node) ?? []);
  // A field that has cut a secret short, or was left half typed.
  const startsSecret = (/** @type {string} */ text) => !!text && secrets.some((key) => signsOf(key).startsWith(text));
  const fields = secrets.length
    ? textFields().filter((field) => hasSecret(field.value) || startsSecret(signsOf(field.value)))
    : [];
  const grey = removes ? { opacity: 0, visibility: "hidden" } : { filter: "contrast(0)", backgroundColor: "gray" };
  const withSecrets = new Set([...texts, ...fields, ...secrets.flatMap(elementsContainingText)]);
  blanks = [...withSecrets].map((element) => element.animate([grey, grey], { duration: 60_000 }));
  return null;
}
