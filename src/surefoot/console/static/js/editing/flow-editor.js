// The editor for a flow's files, which the server checks as they are typed.

import { checkUpload, path, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { formDialog } from "../parts/dialogs.js";
import { action, choices, field } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { fold } from "../parts/layout.js";
import { explain } from "../parts/notices.js";
import { diffView } from "./history.js";

/** @import { FlowProblem } from "../shapes.js" */
/** @import { FlowDraft } from "./flow-draft.js" */

const CHECK_AFTER_MS = 500;
const PHRASES = {
  Find: t("editor::Find"),
  Replace: t("editor::Replace"),
  next: t("editor::next"),
  previous: t("editor::previous"),
  all: t("editor::all"),
  "match case": t("editor::match case"),
  regexp: t("editor::regexp"),
  "by word": t("editor::by word"),
  replace: t("editor::replace"),
  "replace all": t("editor::replace all"),
  "Go to line": t("editor::Go to line"),
  go: t("editor::go"),
};

/** @returns {Promise<typeof import("../../../editor/editor.js")>} */
export const loadEditor = () => import(new URL("../../bundles/editor.js", import.meta.url).href);

/**
 * @param {FlowDraft} draft
 * @param {(name: string) => unknown} added
 */
function newFileDialog(draft, added) {
  const name = h("input", { required: true, class: "mono", placeholder: "sites/shop.yaml" });
  formDialog({ title: t("New file"), verb: t("Add") }, field(t("File name"), name), async () => {
    const written = name.value.trim();
    if (!draft.names.includes(written)) draft.changes.set(written, { text: "" });
    await added(written);
  });
}

/**
 * @param {FlowDraft} draft
 * @param {() => unknown} changed
 */
export async function flowEditor(draft, changed) {
  const [host, tabs, verdict, diff] = [
    h("div", "code"),
    h("div", "grow"),
    h("div", { role: "status" }),
    h("div", "stack close"),
  ];
  const notText = h(
    "p",
    "code padded faint",
    t("This file is not text, or is too long to edit here. Upload another to replace it."),
  );
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    "aria-label": t("Upload files"),
    onchange: upload,
  });
  const remover = action(t("Remove this file"), "small", () => {
    draft.remove(current);
    return showChanged(draft.entry);
  });
  const tools = [
    action(t("New file"), "small", () => newFileDialog(draft, showChanged)),
    action(t("Upload files"), "small", () => picker.click()),
  ];
  const element = h(
    "fieldset",
    "stack close",
    h("div", "editor", h("div", "actions", tabs, h("div", "actions", remover, tools, picker)), host, notText),
    verdict,
    draft.base && fold(t("Your changes"), diff),
  );
  let [current, wanted, latestCheck, timer] = [draft.entry, draft.entry, 0, 0];
  /** @type {FlowProblem | null} */
  let problem = null;
  const editor = (await loadEditor()).createEditor(host, {
    changed(text) {
      draft.write(current, text);
      noteChange();
    },
    submit: () => element.form?.requestSubmit(),
    phrases: PHRASES,
  });

  function noteChange() {
    changed();
    latestCheck++;
    clearTimeout(timer);
    timer = setTimeout(() => check().catch(sayUnchecked), CHECK_AFTER_MS);
  }

  /** @param {unknown} error */
  const sayUnchecked = (error) => fill(verdict, h("span", "faint", explain(error)));
  const mark = () => editor.mark(problem?.file === current ? problem : null);

  /** @param {string} name */
  async function show(name) {
    wanted = name;
    const text = await draft.textOf(name);
    if (wanted !== name) return;
    current = name;
    [host.hidden, notText.hidden, remover.hidden] = [text === null, text !== null, name === draft.entry];
    editor.show(name, text ?? "");
    mark();
  }

  /** @param {string} name */
  async function showWithTabs(name) {
    const names = draft.names.map((it) => /** @type {const} */ ([it, it]));
    fill(
      tabs,
      choices(t("File"), names, name, (it) => show(it).catch(sayUnchecked)),
    );
    await show(name);
  }

  /** @param {string} name */
  function showChanged(name) {
    noteChange();
    return showWithTabs(name);
  }

  async function upload() {
    try {
      for (const file of checkUpload([...(picker.files ?? [])])) await showChanged(await draft.upload(file));
    } catch (error) {
      sayUnchecked(error);
    }
    picker.value = "";
  }

  /** @param {FlowProblem} found */
  async function goTo({ file, line }) {
    if (file && draft.names.includes(file)) await showWithTabs(file);
    editor.focus(line);
  }

  async function check() {
    clearTimeout(timer);
    const turn = ++latestCheck;
    const answer = await send("POST", path`flows/${draft.base?.id ?? "new"}/check`, draft.form());
    /** @type {FlowProblem | null} */
    const found = draft.conflict ?? answer.problem;
    if (turn !== latestCheck) return found;
    problem = found;
    mark();
    fill(diff, diffView(answer.changes));
    if (found)
      fill(
        verdict,
        action([icon("invalid"), worded(found)], "link problem", () => goTo(found)),
      );
    else fill(verdict, h("span", "line toned ok", icon("ok"), t("No problem found")));
    return found;
  }

  await showWithTabs(draft.entry);
  if (draft.base || draft.stored) check().catch(sayUnchecked);
  return {
    element,
    focus: editor.focus,
    redraw: () => showChanged(draft.names.includes(current) ? current : draft.entry),
    async requireNoProblem() {
      const found = await check();
      if (!found) return;
      await goTo(found);
      throw new Error(worded(found));
    },
    close() {
      clearTimeout(timer);
      latestCheck++;
      editor.destroy();
    },
  };
}

/** @param {FlowProblem} problem */
const worded = ({ file, line, message }) => (file ? `${file}${line ? `:${line}` : ""}: ${message}` : message);
