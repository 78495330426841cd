// Inputs and outputs, which may be text, tables, files or any JSON.

import { download, path } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { fileButton, uploadButton } from "./files.js";
import { action } from "./forms.js";
import { icon } from "./icons.js";
import { table, terms } from "./layout.js";

const ROWS_AT_ONCE = 100;
const MOST_CHARACTERS = 20_000;
const LONG_TEXT = 400;

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {unknown} value */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {Record<string, unknown>[]} rows */
function dataTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const [body, note] = [h("tbody"), h("p", "line faint small")];
  const all = t("{count} row|{count} rows", { count: rows.length });
  /** @param {Record<string, unknown>} row */
  const cells = (row) => columns.map((column) => h("td", {}, Object.hasOwn(row, column) ? asText(row[column]) : ""));
  const more = action(t("Show more"), "link", showMore);
  function showMore() {
    const from = body.rows.length;
    body.append(...rows.slice(from, Math.max(ROWS_AT_ONCE, 2 * from)).map((row) => h("tr", {}, cells(row))));
    const shown = body.rows.length;
    fill(
      note,
      shown < rows.length ? [t("The first {shown} of {count} rows", { shown, count: rows.length }), more] : all,
    );
  }
  showMore();
  // The space keeps a page's own "#" from being read as a mark.
  const grid = table(
    all,
    columns.map((column) => ` ${column}`),
    body,
  );
  grid.className = "data";
  return [grid, note];
}

/**
 * @param {unknown} value
 * @param {string} [run] With it, the path of one of its files becomes a download.
 */
export function shownValue(value, run) {
  if (Array.isArray(value) && value.every(isRecord))
    return value.length ? dataTable(value) : h("span", "faint", t("No rows"));
  if (typeof value === "string") {
    const upload = uploadButton(value);
    if (upload) return upload;
    const file = run && value.replaceAll("\\", "/").split(`/runs/${run}/`)[1];
    if (file) return fileButton(run, file);
    if (value.length < LONG_TEXT) return value ? h("div", "verbatim", value) : h("span", "faint", t("(empty)"));
  }
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (text.length < LONG_TEXT && !text.includes("\n")) return h("code", {}, text);
  return h("pre", {}, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text);
}

/**
 * For an output that is more than a line.
 * @param {string} run
 * @param {string} name
 * @param {unknown} value
 */
function downloads(run, name, value) {
  if (typeof value !== "object" && asText(value).length < LONG_TEXT) return null;
  const isTable = Array.isArray(value) && (value.every(isRecord) || !value.some(isRecord));
  const formats = isTable ? { xlsx: "Excel", csv: "CSV", json: "JSON" } : { json: "JSON" };
  const buttons = Object.entries(formats).map(([format, words]) =>
    action(
      [icon("download"), words],
      { class: "link", "aria-label": t("Download {name} as {format}", { name, format: words }) },
      () => download(path`runs/${run}/outputs/${name}?format=${format}`, `${name}.${format}`),
    ),
  );
  return value !== null && h("div", "line small", buttons);
}

/**
 * @param {Record<string, unknown>} values
 * @param {string} run
 * @param {boolean} areOutputs
 */
export const namedValues = (values, run, areOutputs) =>
  terms(
    "named",
    Object.entries(values).map(([name, value]) => [
      name,
      [shownValue(value, run), areOutputs && downloads(run, name, value)],
    ]),
  );
