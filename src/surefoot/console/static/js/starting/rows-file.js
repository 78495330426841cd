// The fields for a file of rows, with a preview of how it is understood.

import { checkUpload, send } from "../api.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { field, options } from "../parts/forms.js";
import { fold, table } from "../parts/layout.js";
import { trouble } from "../parts/notices.js";

/** @import { BatchPreview, RunDetails } from "../shapes.js" */

// Labelled as a refusal names them. Each has a hint, or else its choices.
/** @type {Record<string, string | string[]>} */
const READING_OPTIONS = {
  sheet: "The only one",
  header_row: "A line, or 0 for none",
  skip: "Such as 7-9, last",
  keep: "Such as 12, or all",
  encoding: "Such as gbk",
  subtotals: ["skip", "keep"],
  hidden_rows: ["skip", "keep"],
  merged_numbers: ["repeat", "once"],
};
const LISTS = ["skip", "keep"];

/** @param {string} text */
export const listIn = (text) => text.split(/[,，]/).flatMap((part) => part.trim() || []);

/**
 * @param {string | string[]} kind
 * @param {string} value
 */
const optionControl = (kind, value) =>
  typeof kind === "string"
    ? h("input", { placeholder: kind, value })
    : h("select", {}, options([["", "Not set"], ...kind.map((it) => /** @type {const} */ ([it, it]))], value));

/** @param {BatchPreview} preview */
function previewOf({ table: read, columns, runs }) {
  const used = new Set(Object.values(columns));
  const unused = read.headers.filter((header) => !used.has(header));
  const lines = read.rows.map(({ line, cells }) =>
    h(
      "tr",
      {},
      h("td", "faint", line),
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  // The space keeps a file's own "#" from being read as a mark.
  const grid = table(
    "The rows as they were understood",
    ["Line", ...read.headers.map((it) => ` ${it}`)],
    h("tbody", {}, lines),
  );
  grid.className = "data";
  const facts = [
    count(read.count, "row") + (runs === read.count ? "" : ` in ${count(runs, "group")}`),
    read.count > lines.length && `the first ${lines.length - 1} and the last are shown`,
    read.sheet ? `sheet ${read.sheet}` : read.encoding,
    unused.length > 0 && `gives no input: ${unused.join(", ")}`,
  ];
  const more = read.left_out_count - read.left_out.length;
  return [
    grid,
    h("p", "faint small", facts.filter(Boolean).join(" · ")),
    read.left_out.map(({ line, kind, text }) =>
      h("p", "faint small verbatim", `Left out (${kind}): line ${line} ${text}`),
    ),
    more > 0 && h("p", "faint small", `${more} more are left out`),
  ];
}

/**
 * @param {string} hint
 * @param {(form: FormData) => void} complete Adds what a preview needs beside the file.
 * @param {RunDetails["reading_options"]} given
 */
export function rowsFile(hint, complete, given = {}) {
  const file = h("input", { type: "file", required: true, accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods" });
  const controls = Object.entries(READING_OPTIONS).map(([name, kind]) => ({
    name,
    control: optionControl(kind, [given?.[name] ?? []].flat().join(", ")),
  }));
  const reading = fold(
    "How the file is read",
    h(
      "div",
      "pair",
      controls.map(({ name, control }) => field(name, control)),
    ),
  );
  const shown = h("div", { class: "stack close", "aria-live": "polite" });
  let latest = 0;

  function form() {
    const form = new FormData();
    for (const each of checkUpload([...(file.files ?? [])])) form.set("file", each);
    for (const { name, control } of controls) {
      const values = LISTS.includes(name) ? listIn(control.value) : [control.value.trim()];
      for (const value of values.filter(Boolean)) form.append(name, value);
    }
    return form;
  }

  async function preview() {
    const turn = ++latest;
    if (!file.files?.length) return fill(shown);
    try {
      const asked = form();
      complete(asked);
      const found = await send("POST", "batches/preview", asked);
      if (turn === latest) fill(shown, previewOf(found));
    } catch (error) {
      if (turn !== latest) return;
      fill(shown, trouble(error));
      reading.open = true;
    }
  }

  const element = h(
    "div",
    { class: "stack close", onchange: preview },
    field("File of rows", file, hint),
    shown,
    reading,
  );
  return { element, form, preview };
}
