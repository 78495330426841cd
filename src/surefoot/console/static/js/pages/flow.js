// One flow: how it has done, its latest runs, and its text.

import { get, orNull, path, send } from "../api.js";
import { may } from "../caller.js";
import { h, redraw } from "../dom.js";
import { hasDraft } from "../editing/drafts.js";
import { historyDialog } from "../editing/history.js";
import { manageMenu } from "../editing/managing.js";
import { draftSubject, publishDialog } from "../editing/publishing.js";
import { sourceCard } from "../editing/source.js";
import { t } from "../i18n.js";
import { follow } from "../live.js";
import { figures } from "../parts/figures.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { card, head } from "../parts/layout.js";
import { onceKeys } from "../parts/once-keys.js";
import { runList } from "../parts/run-list.js";
import { scheduleDialog } from "../parts/scheduling.js";
import { startDialog } from "../starting/starting.js";
import { link } from "../visit.js";

/** @import { FlowVersion } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/**
 * @param {FlowVersion[]} versions The newest first.
 * @param {() => unknown} refresh
 */
function flowActions(versions, refresh) {
  const [{ name, id, is_retired }, address] = [versions[0], path`flows/${versions[0].id}`];
  /** @param {{name: string}} now */
  function show(now) {
    location.hash = link("flows", now.name);
    refresh();
  }
  /** @type {(old: FlowVersion, latest: FlowVersion) => Promise<FlowVersion>} */
  function restore(old, latest) {
    const form = new FormData();
    form.set("base", `${old.version}`);
    form.set("replaces", `${latest.version}`);
    return send("POST", `${address}/versions`, form).finally(() => show({ name }));
  }
  const duplicate = (/** @type {string} */ name) => send("POST", `${address}/duplicate`, { name });
  const editing = hasDraft(draftSubject(id)) ? t("Continue the draft") : t("Edit");
  return [
    versions.length > 1 && action(t("Versions"), "", () => historyDialog(address, versions, restore)),
    may("admin") && [
      !is_retired && [
        action(editing, "", () => publishDialog({ name, closed: refresh })),
        action(t("verb::Schedule"), "", () => scheduleDialog({ flow: name })),
      ],
      manageMenu(versions[0], { address, duplicate, show }),
    ],
    may("operator") && !is_retired && action([icon("play"), t("Start")], "primary", () => startDialog(name)),
  ];
}

/**
 * @param {string} name
 * @param {FlowVersion[]} versions
 * @param {() => unknown} refresh
 */
function flowHead(name, versions, refresh) {
  const flow = versions.at(0);
  const renamed = flow && flow.id !== flow.name && t("First named {id}", { id: flow.id });
  return head(
    {
      title: flow?.name ?? name,
      back: [t("Flows"), link("flows")],
      beside: [
        h("span", "tag", flow ? `v${flow.version}` : t("not published")),
        flow?.is_retired && h("span", "tag", t("retired")),
      ],
      below: flow
        ? [flow.description, renamed].filter(Boolean).join(" · ")
        : t("No flow of this name is published. Its runs from the command line or Python show here."),
    },
    flow && flowActions(versions, refresh),
  );
}

/** @param {Visit} visit */
export function flowPage(visit) {
  const { name } = visit;
  const [top, source] = [h("div"), h("div")];
  const latest = runList(
    visit,
    () => ({ flow: name }),
    () => h("p", "padded faint", t("It has not run yet.")),
    5,
  );
  const all = h("a", { class: "small", href: link("runs", null, { flow: name }) }, t("Search its runs"));
  visit.show(
    name,
    top,
    figures(visit, name),
    card(t("Latest runs"), latest.element, all),
    onceKeys(visit, name),
    source,
  );
  const refresh = follow(
    visit,
    () => false,
    async () => {
      /** @type {FlowVersion[]} */
      const versions = (await orNull(get(path`flows/${name}/versions`)))?.versions ?? [];
      const isDrafted = hasDraft(draftSubject(versions[0]?.id));
      redraw(top, [versions, isDrafted], () => flowHead(name, versions, refresh));
      redraw(source, versions, () => versions.length > 0 && sourceCard(versions, visit.query));
    },
  );
}
