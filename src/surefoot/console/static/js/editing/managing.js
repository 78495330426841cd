// Renaming, duplicating and retiring a flow or a chain.

import { send } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action, field } from "../parts/forms.js";

/** @import { Child } from "../dom.js" */

/**
 * @param {string} look
 * @param {Child} items
 */
function menu(look, items) {
  const [summary, list] = [h("summary", `button ${look}`, t("More")), h("div", {}, items)];
  const element = h("details", "menu", summary, list);
  const close = () => element.toggleAttribute("open", false);
  // Before the item's own listener, so that a dialog gives the focus back to the summary.
  list.addEventListener("click", () => summary.focus(), true);
  list.addEventListener("click", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  summary.addEventListener("click", () =>
    element.classList.toggle("from-left", summary.getBoundingClientRect().x < 100),
  );
  element.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  element.addEventListener(
    "focusout",
    ({ relatedTarget }) => element.contains(/** @type {Node} */ (relatedTarget)) || close(),
  );
  return element;
}

/**
 * @param {{title: string, verb: string, value: string, hint: string}} words
 * @param {(name: string) => Promise<unknown>} submit
 */
function nameDialog({ value, hint, ...words }, submit) {
  const name = h("input", { required: true, maxlength: 200, autocomplete: "off", value });
  formDialog(words, field(t("New name"), name, hint), () => submit(name.value.trim()));
  name.select();
}

/**
 * @param {{name: string, is_retired: boolean}} subject
 * @param {object} options
 * @param {string} options.address
 * @param {(name: string) => Promise<{name: string}>} options.duplicate
 * @param {(now: {name: string}) => unknown} options.show Gets it, or its copy, after a change.
 * @param {string} [options.look]
 * @param {Child} [options.more]
 */
export function manageMenu({ name, is_retired }, { address, duplicate, show, look = "", more }) {
  const change = (/** @type {object} */ body) => send("PATCH", address, body).then(show);
  const renaming = {
    title: t("Rename {name}", { name }),
    verb: t("Rename"),
    value: name,
    hint: t(
      "Its runs, schedules and chains follow, and nothing that it has sent is sent again. Its first name stays as its id, in a flow's text and for programs.",
    ),
  };
  const copying = {
    title: t("Duplicate {name}", { name }),
    verb: t("Duplicate"),
    value: t("{name} (copy)", { name }),
    hint: t("The copy does not know what the original has sent. Given the same records, it may send them again."),
  };
  const retire = () =>
    confirmThen(
      t("Retire {name}?", { name }),
      t(
        "It can no longer be started. Its versions and runs are kept, runs that have begun can be finished, and it can be brought back.",
      ),
      t("Retire"),
      () => change({ is_retired: true }),
    );
  return [
    is_retired && action(t("Bring back"), look, () => change({ is_retired: false })),
    menu(look, [
      action(t("Rename"), "", () => nameDialog(renaming, (name) => change({ name }))),
      action(t("Duplicate"), "", () => nameDialog(copying, (name) => duplicate(name).then(show))),
      !is_retired && action(t("Retire"), "danger", retire),
      more,
    ]),
  ];
}
