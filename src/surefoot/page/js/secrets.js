// Blanks out secrets for the length of a screenshot, without touching the page's markup.
import { parentOf, queryAll, textNodesIn } from "./dom.js";
import { isTextInput } from "./faces.js";
import { partPassages } from "./passages.js";
import { squashed } from "./words.js";

/** @type {Animation[]} */
let blanks = [];

/** @param {string[]} secrets */
export function blankOut(secrets) {
  for (const blank of blanks) blank.cancel();
  const keys = secrets.map(squashed);
  const tells = (/** @type {string} */ text) => keys.some((key) => squashed(text).includes(key));
  const texts =
    keys.length && document.body
      ? textNodesIn(document.body)
          .filter((node) => tells(node.data))
          .flatMap((node) => parentOf(node) ?? [])
      : [];
  const fields = queryAll("input, textarea").filter(
    (field) => isTextInput(field) && field.type !== "password" && tells(field.value),
  );
  const grey = { filter: "contrast(0)", backgroundColor: "gray" };
  const telling = new Set([...texts, ...fields, ...secrets.flatMap(partPassages)]);
  blanks = [...telling].map((element) => element.animate([grey, grey], { duration: 60_000 }));
  return null;
}
