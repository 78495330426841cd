// The form of a chain.

import { get, path, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { formDialog } from "../parts/dialogs.js";
import { action, field } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { draftKeeper } from "./drafts.js";
import { conflictNotice } from "./history.js";
import { linkPart } from "./link-form.js";
import { askForFirstFlow } from "./publishing.js";

/** @import { Chain, FlowVersion, Link } from "../shapes.js" */
/** @import { Offer } from "./link-form.js" */

/**
 * Parts of a form that can be added and removed.
 * @template T
 * @template {{element: HTMLElement}} P
 * @param {{add: string, remove: string}} words
 * @param {T[]} first
 * @param {() => T} blank
 * @param {(start: T, remover: HTMLElement) => P} make
 */
function repeated(words, first, blank, make) {
  const list = h("div", "stack");
  /** @type {Set<P>} */
  const parts = new Set();
  const announce = () => list.dispatchEvent(new Event("input", { bubbles: true }));
  /** @param {T} start */
  function add(start) {
    const remover = action(icon("close"), { class: "quiet", "aria-label": words.remove }, () => {
      parts.delete(part);
      part.element.remove();
      adder.focus();
      announce();
    });
    const part = make(start, remover);
    parts.add(part);
    list.append(part.element);
    return part.element;
  }
  const adder = action([icon("plus"), words.add], "small", () => {
    add(blank()).querySelector("input")?.focus();
    announce();
  });
  first.forEach(add);
  return { elements: [list, h("div", {}, adder)], parts };
}

/**
 * @param {[string, Chain["inputs"][string]]} entry
 * @param {HTMLElement} remover
 */
function inputPart([oldName, spec], remover) {
  const name = h("input", {
    class: "grow",
    required: true,
    "aria-label": t("Input's name"),
    placeholder: t("Name"),
    value: oldName,
  });
  const usual = h("input", {
    class: "grow",
    "aria-label": t("Default"),
    placeholder: t("Default; required without one"),
    value: spec.default,
  });
  const secret = h("input", { type: "checkbox", checked: spec.secret });
  return {
    element: h("div", "line", name, usual, h("label", "tick", secret, t("Secret")), remover),
    value: () => [
      name.value.trim(),
      { ...spec, default: usual.value || (spec.default === "" ? "" : null), secret: secret.checked },
    ],
  };
}

/** @returns {Link} */
const blankLink = (name = "") => ({
  name,
  flow: "",
  version: null,
  inputs: {},
  each: null,
  columns: {},
  on_error: "stop",
  always: false,
});

/**
 * @param {Chain | null} old
 * @param {() => unknown} saved
 */
export async function chainDialog(old, saved) {
  /** @type {{flows: FlowVersion[]}} */
  const { flows } = await get("flows");
  if (!flows.length) return askForFirstFlow();
  const subject = old ? `chain ${old.id}` : "new chain";
  const keeper = await draftKeeper(subject, async () => {
    dialog.close();
    await chainDialog(old && (await get(path`chains/${old.name}`)), saved);
  });
  /** @type {Chain | null} */
  const start = keeper.saved ?? old;
  let version = start?.version ?? 0;
  const name = h("input", {
    required: true,
    maxlength: 200,
    autocomplete: "off",
    value: (old ?? start)?.name,
    readonly: Boolean(old),
  });
  const description = h("input", { autocomplete: "off", value: start?.description });
  const inputs = repeated(
    { add: t("Add an input"), remove: t("Remove this input") },
    Object.entries(start?.inputs ?? {}),
    () => /** @type {[string, Chain["inputs"][string]]} */ (["", { default: null, secret: false, description: null }]),
    inputPart,
  );
  const links = repeated(
    { add: t("Add a link"), remove: t("Remove this link") },
    start?.links ?? [blankLink("first"), blankLink("second")],
    blankLink,
    (link, remover) => linkPart(flows, link, remover),
  );
  const conflict = h("div", { hidden: true });

  const written = () => ({
    name: name.value.trim(),
    version,
    description: description.value || null,
    inputs: Object.fromEntries([...inputs.parts].map((part) => part.value())),
    links: [...links.parts].map((part) => part.value()),
  });

  function showOffers() {
    const own = Object.keys(written().inputs).filter(Boolean);
    /** @type {Offer[]} */
    const offers = own.map((name) => ({ name, group: t("Inputs of the chain"), kind: "any", columns: [] }));
    for (const part of links.parts) offers.push(...part.offer(offers));
  }

  /** @param {string} address */
  async function isOutdated(address) {
    /** @type {Chain} */
    const latest = await get(address);
    if (latest.version === version) return false;
    const accept = action(t("My form includes these changes"), "primary", () => {
      version = latest.version;
      conflict.hidden = true;
      keeper.keep(written());
    });
    fill(conflict, await conflictNotice(address, version, latest, accept));
    conflict.hidden = false;
    conflict.scrollIntoView({ block: "center" });
    return true;
  }

  async function save() {
    const address = path`chains/${name.value.trim()}`;
    await send("PUT", address, { ...written(), replaces: version }).catch(async (error) => {
      throw old && error.status === 409 && (await isOutdated(address))
        ? new Error(t("Not saved: there is a newer version."))
        : error;
    });
    keeper.keep(null);
    saved();
  }

  const hint = t("They run in order. Each can use the chain's inputs, and the outputs of the links before it.");
  const dialog = formDialog(
    { title: old ? t("Edit the chain") : t("Add a chain"), verb: t("Save"), look: "wide" },
    [
      conflict,
      h("div", "pair", field(t("Name"), name), field(t("Description"), description)),
      h("div", "stack close", h("h3", {}, t("Inputs of the chain")), inputs.elements),
      h("div", "stack close", h("h3", {}, t("Links")), h("p", "faint small", hint), links.elements),
      keeper.element,
    ],
    save,
  );
  dialog.addEventListener("offers", showOffers);
  dialog.addEventListener("input", () => {
    showOffers();
    keeper.keep(written());
  });
  showOffers();
}
