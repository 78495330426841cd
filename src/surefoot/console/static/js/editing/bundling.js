// Choosing a flow's files. What is published is kept for good, so only those that it names are ticked at first.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { field, options } from "../parts/forms.js";
import { decoded } from "./source.js";

const LONGEST_DOCUMENT = 1e6;

/** @param {File} file Its path, below the folder that was chosen. */
export const pathOf = (file) => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;

/** @param {File} file */
const isDocument = (file) => /\.ya?ml$/i.test(file.name);

/** @param {File} file */
async function textIn(file) {
  if (file.size > LONGEST_DOCUMENT || !(isDocument(file) || file.name.endsWith(".py"))) return "";
  return decoded(new Uint8Array(await file.arrayBuffer())) ?? "";
}

/**
 * Whether the text has the file's whole name, or imports it.
 * @param {string} text
 * @param {File} file
 */
function names(text, { name }) {
  const literal = (/** @type {string} */ words) => words.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  if (new RegExp(`(?<![\\w.-])${literal(name)}(?![\\w.-])`).test(text)) return true;
  return name.endsWith(".py") && new RegExp(`^\\s*(import|from) .*\\b${literal(name.slice(0, -3))}\\b`, "m").test(text);
}

/**
 * @param {File | undefined} entry
 * @param {Map<File, string>} texts
 */
function neededBy(entry, texts) {
  const needed = new Set(entry ? [entry] : []);
  for (const each of needed) {
    for (const file of texts.keys()) if (names(texts.get(each) ?? "", file)) needed.add(file);
  }
  return needed;
}

/** @param {boolean} isFolder */
export function fileFields(isFolder) {
  const picker = h("input", {
    type: "file",
    required: true,
    multiple: true,
    webkitdirectory: isFolder,
    onchange: showFlows,
  });
  const entry = h("select", { required: true, onchange: showFiles });
  const list = h("div", { class: "data padded", role: "group", "aria-label": t("Files to publish") });
  const advice = h(
    "p",
    "faint small",
    t("The ticked files are kept for good. Leave out other flows' secrets; this flow's own are stored encrypted."),
  );
  const chosen = h("div", { hidden: true }, list, advice);
  /** @type {Map<File, string>} */
  let texts = new Map();
  /** @type {[File, HTMLInputElement][]} */
  let boxes = [];

  async function showFlows() {
    const files = [...(picker.files ?? [])].filter((file) => !/(^|\/)(\.[^/]*|__pycache__)\//.test(pathOf(file)));
    files.sort((a, b) => pathOf(a).localeCompare(pathOf(b)));
    texts = new Map(await Promise.all(files.map(async (file) => /** @type {const} */ ([file, await textIn(file)]))));
    const documents = files.filter(isDocument);
    const likely = documents.find((file) => /^(steps|stages):/m.test(texts.get(file) ?? ""));
    fill(
      entry,
      options(
        documents.map((file) => [pathOf(file), pathOf(file)]),
        likely ? pathOf(likely) : "",
      ),
    );
    showFiles();
  }

  function showFiles() {
    const files = [...texts.keys()];
    const needed = neededBy(
      files.find((file) => pathOf(file) === entry.value),
      texts,
    );
    boxes = files.map((file) => [file, h("input", { type: "checkbox", checked: needed.has(file) })]);
    fill(
      list,
      boxes.map(([file, box]) => h("label", "tick", box, pathOf(file))),
    );
    chosen.hidden = !files.length;
  }

  const hint = !isFolder && t("The flow, and the site files and sub-flows that are beside it.");
  return {
    element: h(
      "fieldset",
      "stack",
      field(isFolder ? t("Folder") : t("Files"), picker, hint),
      field(t("Which file is the flow"), entry),
      chosen,
    ),
    read: () => ({ files: boxes.filter(([, box]) => box.checked).map(([file]) => file), entry: entry.value }),
  };
}
