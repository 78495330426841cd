// Chains, and their latest runs.

import { freshKey, get, path, send } from "../api.js";
import { may } from "../caller.js";
import { h, patch, redraw } from "../dom.js";
import { chainDialog } from "../editing/chaining.js";
import { historyDialog } from "../editing/history.js";
import { manageMenu } from "../editing/managing.js";
import { confirmClosing } from "../editing/repairing.js";
import { t } from "../i18n.js";
import { follow, isOfRun } from "../live.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, card, fold, head, table, when } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { scheduleDialog } from "../parts/scheduling.js";
import { inputFields, inputsOfChain } from "../starting/inputs.js";
import { link } from "../visit.js";

/** @import { Child } from "../dom.js" */
/** @import { Chain, ChainRun } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @param {Child[]} parts */
const inRow = (parts) =>
  h(
    "ol",
    "links",
    parts.map((part, index) => h("li", {}, index > 0 && icon("next"), part)),
  );

/**
 * @param {Chain} chain
 * @param {() => unknown} refresh
 */
function chainCard(chain, refresh) {
  const address = path`chains/${chain.name}`;
  function start() {
    const [inputs, key] = [inputFields(inputsOfChain(chain)), { "Idempotency-Key": freshKey() }];
    const fields = inputs.elements.length ? inputs.elements : h("p", "faint", t("It has no inputs."));
    formDialog({ title: t("Start {name}", { name: chain.name }), verb: t("Start") }, fields, () =>
      send("POST", `${address}/run`, { inputs: inputs.values() }, key).finally(refresh),
    );
  }
  const remove = () =>
    confirmThen(
      t("Delete {name}?", { name: chain.name }),
      t("Its versions are deleted too. Its flows and runs are kept, and a run that has begun goes on."),
      t("Delete"),
      () => send("DELETE", address).finally(refresh),
    );
  const duplicate = (/** @type {string} */ name) => send("PUT", path`chains/${name}`, { ...chain, replaces: 0 });
  /** @type {(old: Chain, latest: Chain) => Promise<Chain>} */
  const restore = (old, latest) => send("PUT", address, { ...old, replaces: latest.version }).finally(refresh);
  const showVersions = async () => historyDialog(address, (await get(`${address}/versions`)).chains, restore);
  const boxes = chain.links.map(({ name, flow, each, always, on_error }) =>
    h(
      "div",
      "link-box",
      h("div", "faint mono cut", each ? t("{name}, for each row", { name }) : name),
      h("div", "strong cut", h("a", { href: link("flows", flow) }, flow)),
      always && h("div", "faint small", t("always runs")),
      on_error === "continue" && h("div", "faint small", t("the rest runs if it fails")),
    ),
  );
  return card(
    chain.name,
    h("div", "padded stack close", chain.description && h("p", "faint", chain.description), inRow(boxes)),
    !chain.is_retired && may("operator") && action([icon("play"), t("Start")], "small", start),
    chain.version > 1 && action(t("Versions"), "small", showVersions),
    may("admin") && [
      !chain.is_retired && [
        action(t("verb::Schedule"), "small", () => scheduleDialog({ chain: chain.name })),
        action(t("Edit"), "small", () => chainDialog(chain, refresh)),
      ],
      manageMenu(chain, {
        address,
        duplicate,
        show: refresh,
        look: "small",
        more: action(t("Delete"), "danger", remove),
      }),
    ],
  );
}

/**
 * @param {ChainRun} run
 * @param {() => unknown} refresh
 */
function remedies({ id, status, error, is_closed }, refresh) {
  if (is_closed) return h("span", "tag", t("closed"));
  if (["queued", "running", "ok"].includes(status) || !may("operator")) return null;
  const address = path`chain-runs/${id}`;
  return [
    error && action(t("Resume"), "small", () => send("POST", `${address}/resume`).finally(refresh)),
    action(t("run::Close"), "small", () => confirmClosing(address, refresh)),
  ];
}

/**
 * @param {ChainRun} run
 * @param {() => unknown} refresh
 */
function runRow(run, refresh) {
  const { chain, status, links, error, started_at } = run;
  return h(
    "tr",
    {},
    h("td", {}, badge(status)),
    h("td", "main", h("div", "strong cut", chain)),
    h(
      "td",
      "wide",
      inRow(
        links.map(({ name, run, status }) =>
          run && status
            ? h("a", { href: link("runs", run), "aria-label": `${name}: ${status}` }, badge(status, name))
            : h("span", "tag", name),
        ),
      ),
      error && h("div", "verbatim small toned failed", error),
    ),
    h("td", "faint", when(started_at)),
    h("td", {}, h("div", "actions", remedies(run, refresh))),
  );
}

/** @param {Visit} visit */
export function chainsPage(visit) {
  const [list, body, blank] = [h("div", "stack"), h("tbody"), h("div", "stack")];
  const latest = card(
    t("Latest runs"),
    table(t("Runs of chains"), [t("Status"), t("Chain"), t("Links"), t("Started"), `_${t("Actions")}`], body),
  );
  const add = () => chainDialog(null, refresh);
  const advice = () =>
    empty(
      "chains",
      t("No chains yet"),
      t(
        "A chain runs flows one after another, and feeds each the outputs of those before it: pull from one site, then write to another.",
      ),
      may("admin") && action(t("Add the first chain"), "primary", add),
    );
  const retiredList = h("div", "stack");
  const retired = fold(t("Retired chains"), retiredList);
  latest.hidden = retired.hidden = true;
  visit.show(
    t("Chains"),
    head({ title: t("Chains") }, may("admin") && action([icon("plus"), t("Add a chain")], "", add)),
    list,
    blank,
    latest,
    retired,
  );
  const refresh = follow(
    visit,
    (news) => isOfRun(news) && news.data.chain_run !== null,
    async () => {
      /** @type {[{chains: Chain[]}, {chain_runs: ChainRun[]}]} */
      const [{ chains }, { chain_runs }] = await Promise.all([get("chains", { retired: true }), get("chain-runs")]);
      for (const parent of [list, retiredList]) {
        const own = chains.filter((chain) => chain.is_retired === (parent === retiredList));
        patch(
          parent,
          own,
          (chain) => chain.name,
          (chain) => chainCard(chain, refresh),
        );
      }
      retired.hidden = !retiredList.childElementCount;
      patch(
        body,
        chain_runs,
        (run) => run.id,
        (run) => runRow(run, refresh),
      );
      latest.hidden = !chain_runs.length;
      redraw(blank, list.childElementCount > 0, (hasAny) => !hasAny && h("div", "card", advice()));
    },
  );
}
