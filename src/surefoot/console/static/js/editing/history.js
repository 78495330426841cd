// The versions of a flow or a chain: comparing two, and restoring one.

import { get } from "../api.js";
import { may } from "../caller.js";
import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { t } from "../i18n.js";
import { formDialog } from "../parts/dialogs.js";
import { field, options } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { toast, trouble } from "../parts/notices.js";

/** @import { Child } from "../dom.js" */
/** @import { Chain, FileDiff, FlowVersion } from "../shapes.js" */

/** @typedef {Chain | FlowVersion} Version */

const CHANGES = { added: t("file::added"), removed: t("file::removed"), changed: t("file::changed") };

/** @param {Version} it */
export function versionLabel(it) {
  const [at, by] = "links" in it ? [it.saved_at, it.saved_by] : [it.published_at, it.published_by];
  return [t("Version {version}", { version: it.version }), at && moment(at).slice(0, -3), by]
    .filter(Boolean)
    .join(" · ");
}

/** @param {string} line Of a unified diff. */
function diffLine(line) {
  const start = line.match(/^@@ \S+ \+(\d+)/)?.[1];
  if (start) return h("span", "faint", t("From line {line}", { line: start }));
  return h(line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span", {}, line);
}

/** @param {FileDiff[]} changes */
export function diffView(changes) {
  if (!changes.length) return h("p", "faint", t("Nothing differs."));
  return changes.map(({ file, change, lines }) =>
    h(
      "figure",
      "diff",
      h("figcaption", "line", h("span", "mono cut", file), h("span", "tag", CHANGES[change])),
      lines.length > 0 && h("pre", { tabindex: 0 }, lines.map(diffLine)),
    ),
  );
}

/**
 * What somebody else has saved since the version that a draft began from.
 * @param {string} address Of the flow or the chain.
 * @param {number} base
 * @param {Version} latest
 * @param {Child} remedy
 */
export async function conflictNotice(address, base, latest, remedy) {
  const { changes } = await get(`${address}/diff`, { old: base, new: latest.version });
  return h(
    "div",
    { class: "notice failed", role: "alert" },
    icon("invalid"),
    h(
      "div",
      "stack close grow",
      h("p", "strong", t("A newer version was saved while you were editing")),
      h("p", "faint small", versionLabel(latest)),
      diffView(changes),
      h("div", "actions", remedy),
    ),
  );
}

/**
 * @template {Version} V
 * @param {string} address Of the flow or the chain.
 * @param {V[]} versions The newest first.
 * @param {(old: V, latest: V) => Promise<V>} restore
 */
export function historyDialog(address, versions, restore) {
  const labels = versions.map((it) => /** @type {const} */ ([`${it.version}`, versionLabel(it)]));
  const [old, now] = [labels[1] ?? labels[0], labels[0]].map(([chosen]) =>
    h("select", { onchange: compare }, options(labels, chosen)),
  );
  const shown = h("div", "stack close");
  const mayRestore = may("admin") && !versions[0].is_retired;
  const dialog = formDialog(
    { title: t("Versions of {name}", { name: versions[0].name }), verb: "", look: "wide" },
    [
      h("div", "pair", field(t("Earlier version"), old), field(t("Compared with"), now)),
      shown,
      mayRestore && h("p", "faint small", t("Restoring saves the earlier version as a new one. No version is lost.")),
    ],
    async () => {
      const { name, version } = await restore(versions[old.selectedIndex], versions[0]);
      toast(t("{name} is at version {version}", { name, version }));
    },
  );
  const button = /** @type {HTMLButtonElement} */ (dialog.querySelector("[type=submit]"));

  async function compare() {
    const asked = { old: old.value, new: now.value };
    fill(button, t("Restore version {version}", { version: old.value }));
    button.hidden = button.disabled = !mayRestore || old.selectedIndex === 0;
    const found = await get(`${address}/diff`, asked).then(
      ({ changes }) => diffView(changes),
      (error) => trouble(error, compare),
    );
    if (asked.old === old.value && asked.new === now.value) fill(shown, found);
  }
  compare();
}
