// Inputs and outputs, which may be text, tables, files or any JSON.

import { h } from "../dom.js";
import { count } from "../format.js";
import { fileButton } from "./files.js";
import { table, terms } from "./layout.js";

const MOST_ROWS = 100;
const MOST_CHARACTERS = 20_000;
const LONG_TEXT = 400;

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {unknown} value */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {Record<string, unknown>[]} rows */
function dataTable(rows) {
  const shown = rows.slice(0, MOST_ROWS);
  const columns = [...new Set(shown.flatMap(Object.keys))];
  const body = h(
    "tbody",
    {},
    shown.map((row) =>
      h(
        "tr",
        {},
        columns.map((column) => h("td", {}, Object.hasOwn(row, column) ? asText(row[column]) : "")),
      ),
    ),
  );
  const all = count(rows.length, "row");
  // The space keeps a page's own "#" from being read as a mark.
  const grid = table(
    all,
    columns.map((column) => ` ${column}`),
    body,
  );
  grid.className = "data";
  return [grid, h("p", "faint small", rows.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${all}` : all)];
}

/**
 * @param {unknown} value
 * @param {string} [run] With it, the path of one of its files becomes a download.
 */
export function shownValue(value, run) {
  if (Array.isArray(value) && value.every(isRecord))
    return value.length ? dataTable(value) : h("span", "faint", "No rows");
  if (typeof value === "string") {
    const file = run && value.replaceAll("\\", "/").split(`/runs/${run}/`)[1];
    if (file) return fileButton(run, file);
    if (value.length < LONG_TEXT) return value ? h("div", "verbatim", value) : h("span", "faint", "(empty)");
  }
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (text.length < LONG_TEXT && !text.includes("\n")) return h("code", {}, text);
  return h("pre", {}, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text);
}

/**
 * @param {Record<string, unknown>} values
 * @param {string} [run]
 */
export const namedValues = (values, run) =>
  terms(
    "named",
    Object.entries(values).map(([name, value]) => [name, shownValue(value, run)]),
  );
