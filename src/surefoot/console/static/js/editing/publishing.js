// Getting a flow in: by pasting its text, or by choosing its files or its folder.

import { checkUpload, send } from "../api.js";
import { h } from "../dom.js";
import { formDialog } from "../parts/dialogs.js";
import { action, choices, field } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { empty, toast } from "../parts/notices.js";
import { link } from "../visit.js";
import { fileFields, pathOf } from "./bundling.js";

/** @import { FlowVersion } from "../shapes.js" */

const WAYS = /** @type {const} */ ([
  ["text", "Paste the text"],
  ["files", "Choose files"],
  ["folder", "Choose a folder"],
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

/**
 * @param {string} text
 * @param {string} entry
 */
function textFields(text, entry) {
  const editor = h(
    "textarea",
    { required: true, rows: 17, spellcheck: "false", placeholder: "name: …\nsteps:\n  - open: https://…" },
    text,
  );
  const hint = "It is checked before it is kept. A flow of the same name gets a new version.";
  return {
    element: h("fieldset", "stack", field("The flow, in YAML", editor, hint)),
    read: () => ({ files: [new File([editor.value], entry.split("/").pop() ?? entry)], entry: "" }),
  };
}

/** @param {{title?: string, text?: string, entry?: string}} start */
export function publishDialog({ title = "Add a flow", text = "", entry = "flow.yaml" } = {}) {
  const ways = [textFields(text, entry), fileFields(false), fileFields(true)];
  let chosen = ways[0];
  /** @param {string} way */
  function show(way) {
    chosen = ways[WAYS.findIndex(([name]) => name === way)];
    for (const each of ways) each.element.hidden = each.element.disabled = each !== chosen;
  }
  async function publish() {
    const [form, { files, entry }] = [new FormData(), chosen.read()];
    for (const file of checkUpload(files)) form.append("files", file, pathOf(file));
    if (entry) form.set("entry", entry);
    /** @type {FlowVersion} */
    const flow = await send("POST", "flows", form);
    toast(`${flow.name} is at version ${flow.version}`);
    location.hash = link("flows", flow.name, { version: flow.version });
  }
  show("text");
  formDialog(
    { title, verb: "Publish", look: "wide" },
    [choices("Source", WAYS, "text", show), ways.map((way) => way.element)],
    publish,
  );
}

export const firstFlowAdvice = () =>
  empty(
    "flows",
    "Add your first flow",
    [
      "A flow is a YAML file of steps. Paste or upload one here, or start the server with ",
      h("code", {}, "surefoot serve --flows FOLDER"),
      ".",
    ],
    action([icon("play"), "Try a sample"], "primary", () => publishDialog({ text: sample() })),
    action([icon("plus"), "Add a flow"], "", () => publishDialog()),
  );
