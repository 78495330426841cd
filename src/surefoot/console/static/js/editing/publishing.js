// Adding a flow or a version of one: in the editor, or by choosing its files or its folder.

import { checkUpload, get, path, send } from "../api.js";
import { may } from "../caller.js";
import { fill, h } from "../dom.js";
import { t, tNodes } from "../i18n.js";
import { formDialog } from "../parts/dialogs.js";
import { action, choices } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { empty, toast } from "../parts/notices.js";
import { link } from "../visit.js";
import { fileFields, pathOf } from "./bundling.js";
import { draftKeeper } from "./drafts.js";
import { FlowDraft } from "./flow-draft.js";
import { flowEditor, loadEditor } from "./flow-editor.js";
import { conflictNotice } from "./history.js";

/** @import { FlowVersion } from "../shapes.js" */

const WAYS = /** @type {const} */ ([
  ["text", t("Write or paste")],
  ["files", t("Choose files")],
  ["folder", t("Choose a folder")],
]);

const sample = () => `name: Find a customer's orders
description: A sample, on a practice page of this server.
inputs:
  customer: {default: Harbour Books, description: Or try 青山书店}
steps:
  - open: ${new URL("static/practice.html", location.href)}
  - fill: Customer
    value: "{{ customer }}"
  - click: Search
  - read: {role: status}
    as: found
  - table: Orders
    as: orders
  # To take the browser over from the inbox, remove the # below.
  # - human: Have a look at the orders
`;

/** @param {string} [id] */
export const draftSubject = (id) => (id ? `flow ${id}` : "new flow");

/**
 * @param {string} name
 * @returns {Promise<FlowVersion[]>}
 */
const versionsOf = async (name) => (await get(path`flows/${name}/versions`)).versions;

/**
 * The chosen files take the place of all that the flow had.
 * @param {{files: File[], entry: string}} chosen
 * @param {FlowVersion | null} base
 */
function formOfFiles({ files, entry }, base) {
  const form = new FormData();
  for (const file of checkUpload(files)) form.append("files", file, pathOf(file));
  for (const name of base?.files ?? []) form.append("removed", name);
  form.set("entry", entry);
  form.set("base", `${base?.version ?? 0}`);
  return form;
}

/** @param {{name?: string, text?: string, closed?: () => unknown}} start The flow to edit, or a new one's text. */
export async function publishDialog({ name, text, closed } = {}) {
  const versions = name ? await versionsOf(name) : [];
  const subject = text ? "sample" : draftSubject(versions[0]?.id);
  const keeper = await draftKeeper(subject, () => {
    dialog.close();
    return publishDialog({ name, text, closed });
  });
  const kept = keeper.saved;
  const base = versions.find((it) => it.version === kept?.base) ?? versions[0] ?? null;
  const draft = new FlowDraft(base, kept?.changes ?? (text ? [["flow.yaml", { text }]] : []));
  const editor = await flowEditor(draft, () => keeper.keep(draft.stored));
  const [uploads, conflict] = [[fileFields(false), fileFields(true)], h("div", { hidden: true })];
  let chosen = -1;

  /** @param {string} way */
  function show(way) {
    chosen = WAYS.findIndex(([name]) => name === way) - 1;
    for (const [index, { element }] of [editor, ...uploads].entries())
      element.hidden = element.disabled = index !== chosen + 1;
  }

  /** @param {FlowVersion} latest */
  async function isOutdatedBy(latest) {
    if (!draft.base || draft.base.version === latest.version) return false;
    const takeIn = action(
      chosen < 0 ? t("Merge it into my draft") : t("My files include these changes"),
      "primary",
      async () => {
        await draft.rebase(latest, (await loadEditor()).merged);
        conflict.hidden = true;
        fill(dialog.querySelector("footer .alerts") ?? conflict);
        await editor.redraw();
      },
    );
    fill(conflict, await conflictNotice(path`flows/${latest.id}`, draft.base.version, latest, takeIn));
    conflict.hidden = false;
    conflict.scrollIntoView({ block: "center" });
    return true;
  }

  async function publish() {
    const { base } = draft;
    if (chosen < 0) await editor.requireNoProblem();
    const form = chosen < 0 ? draft.form() : formOfFiles(uploads[chosen].read(), base);
    if (!base) form.set("replaces", "0");
    /** @type {FlowVersion} */
    const flow = await send("POST", base ? path`flows/${base.id}/versions` : "flows", form).catch(async (error) => {
      const isOutdated = base && error.status === 409 && (await isOutdatedBy((await versionsOf(base.id))[0]));
      throw isOutdated ? new Error(t("Not published: there is a newer version.")) : error;
    });
    if (chosen < 0) keeper.keep(null);
    toast(t("{name} is at version {version}", { name: flow.name, version: flow.version }));
    location.hash = link("flows", flow.name, { version: flow.version });
  }

  show("text");
  const dialog = formDialog(
    { title: base ? t("Edit {name}", { name: base.name }) : t("Add a flow"), verb: t("Publish"), look: "editing" },
    [
      conflict,
      h("div", "actions", choices(t("Source"), WAYS, "text", show), h("span", "grow"), keeper.element),
      editor.element,
      uploads.map((way) => way.element),
    ],
    publish,
  );
  dialog.addEventListener("close", () => {
    editor.close();
    closed?.();
  });
  editor.focus();
  if (base) await isOutdatedBy(versions[0]);
}

/** For a form that needs a flow, when there is none. */
export const askForFirstFlow = () =>
  may("admin") ? publishDialog() : toast(t("No flow has been published yet. An admin can add one."), "failed");

export const firstFlowAdvice = () =>
  may("admin")
    ? empty(
        "flows",
        t("Add your first flow"),
        tNodes("A flow is a YAML file of steps. Paste or upload one here, or start the server with {command}.", {
          command: h("code", {}, "surefoot serve --flows FOLDER"),
        }),
        action([icon("play"), t("Try a sample")], "primary", () => publishDialog({ text: sample() })),
        action([icon("plus"), t("Add a flow")], "", () => publishDialog()),
      )
    : empty("flows", t("No flows yet"), t("No flow has been published yet. An admin can add one."));
