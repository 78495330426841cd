// The fields for a file of rows, with a preview of how it is understood.

import { checkUpload, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { field, options } from "../parts/forms.js";
import { fold, table } from "../parts/layout.js";
import { trouble } from "../parts/notices.js";

/** @import { BatchPreview, RunDetails } from "../shapes.js" */

/** @type {[string, string][]} */
const SKIP_OR_KEEP = [
  ["skip", t("option::skip")],
  ["keep", t("option::keep")],
];
// Each has a label, and a hint or else its choices. A refusal calls it by its key, so that is shown too.
/** @type {Record<string, [string, string | [string, string][]]>} */
const READING_OPTIONS = {
  sheet: [t("Sheet"), t("The only one")],
  header_row: [t("Header line"), t("A line, or 0 for none")],
  skip: [t("Lines to leave out"), t("Such as 7-9, last")],
  keep: [t("Lines that are data"), t("Such as 12, or all")],
  encoding: [t("Encoding"), t("Such as gbk")],
  subtotals: [t("Subtotals"), SKIP_OR_KEEP],
  hidden_rows: [t("Hidden rows"), SKIP_OR_KEEP],
  merged_numbers: [
    t("Merged numbers"),
    [
      ["repeat", t("option::repeat")],
      ["once", t("option::once")],
    ],
  ],
};
/** @type {Record<string, string>} */
const LEFT_OUT = {
  skipped: t("line::skipped"),
  hidden: t("line::hidden"),
  total: t("line::total"),
  subtotal: t("line::subtotal"),
  note: t("line::note"),
  summary: t("line::summary"),
};
const LISTS = ["skip", "keep"];

/** @param {string} text */
export const listIn = (text) => text.split(/[,，]/).flatMap((part) => part.trim() || []);

/**
 * @param {string | [string, string][]} kind
 * @param {string} value
 */
const optionControl = (kind, value) =>
  typeof kind === "string"
    ? h("input", { placeholder: kind, value })
    : h("select", {}, options([["", t("Not set")], ...kind], value));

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
    t("The rows as they were understood"),
    [t("Line"), ...read.headers.map((it) => ` ${it}`)],
    h("tbody", {}, lines),
  );
  grid.className = "data";
  const facts = [
    t("{count} row|{count} rows", { count: read.count }),
    runs !== read.count && t("{count} group|{count} groups", { count: runs }),
    read.count > lines.length && t("the first {count} and the last are shown", { count: lines.length - 1 }),
    read.sheet ? t("sheet {name}", { name: read.sheet }) : read.encoding,
    unused.length > 0 && t("gives no input: {columns}", { columns: unused.join(", ") }),
  ];
  const more = read.left_out_count - read.left_out.length;
  return [
    grid,
    h("p", "faint small", facts.filter(Boolean).join(" · ")),
    read.left_out.map(({ line, kind, text }) =>
      h(
        "p",
        "faint small verbatim",
        t("Left out ({kind}): line {line} {text}", { kind: LEFT_OUT[kind] ?? kind, line, text }),
      ),
    ),
    more > 0 && h("p", "faint small", t("{count} more are left out", { count: more })),
  ];
}

/**
 * @param {string} hint
 * @param {(form: FormData) => void} complete Adds what a preview needs beside the file.
 * @param {RunDetails["reading_options"]} given
 */
export function rowsFile(hint, complete, given = {}) {
  const file = h("input", { type: "file", required: true, accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods" });
  const controls = Object.entries(READING_OPTIONS).map(([name, [label, kind]]) => ({
    name,
    label,
    control: optionControl(kind, [given?.[name] ?? []].flat().join(", ")),
  }));
  const reading = fold(
    t("How the file is read"),
    h(
      "div",
      "pair",
      controls.map(({ name, label, control }) => field(`${label} (${name})`, control)),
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
    field(t("File of rows"), file, hint),
    shown,
    reading,
  );
  return { element, form, preview };
}
