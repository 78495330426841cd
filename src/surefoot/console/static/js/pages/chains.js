// Chains, and their latest runs.

import { freshKey, get, path, send } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { chainDialog } from "../editing/chaining.js";
import { confirmClosing } from "../editing/repairing.js";
import { follow, isOfRun } from "../live.js";
import { confirmThen, formDialog } from "../parts/dialogs.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, card, head, table, when } from "../parts/layout.js";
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
    const fields = inputs.elements.length ? inputs.elements : h("p", "faint", "It has no inputs.");
    formDialog({ title: `Start ${chain.name}`, verb: "Start" }, fields, () =>
      send("POST", `${address}/run`, { inputs: inputs.values() }, key).finally(refresh),
    );
  }
  const remove = () =>
    confirmThen(
      `Delete ${chain.name}?`,
      "Its flows and runs are kept, and a run that has begun goes on.",
      "Delete",
      () => send("DELETE", address).finally(refresh),
    );
  const boxes = chain.links.map(({ name, flow, each, always, on_error }) =>
    h(
      "div",
      "link-box",
      h("div", "faint mono cut", each ? `${name}, for each row` : name),
      h("div", "strong cut", h("a", { href: link("flows", flow) }, flow)),
      always && h("div", "faint small", "always runs"),
      on_error === "continue" && h("div", "faint small", "the rest runs if it fails"),
    ),
  );
  return card(
    chain.name,
    h("div", "padded stack close", chain.description && h("p", "faint", chain.description), inRow(boxes)),
    action([icon("play"), "Start"], "small", start),
    action("Schedule", "small", () => scheduleDialog({ chain: chain.name })),
    action("Edit", "small", () => chainDialog(chain, refresh)),
    action("Delete", "small danger", remove),
  );
}

/**
 * @param {ChainRun} run
 * @param {() => unknown} refresh
 */
function remedies({ id, status, error, is_closed }, refresh) {
  if (is_closed) return h("span", "tag", "closed");
  if (["queued", "running", "ok"].includes(status)) return null;
  const address = path`chain-runs/${id}`;
  return [
    error && action("Resume", "small", () => send("POST", `${address}/resume`).finally(refresh)),
    action("Close", "small", () => confirmClosing(address, refresh)),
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
    "Latest runs",
    table("Runs of chains", ["Status", "Chain", "Links", "Started", "_Actions"], body),
  );
  const add = () => chainDialog(null, refresh);
  const advice = () =>
    empty(
      "chains",
      "No chains yet",
      "A chain runs flows one after another, and feeds each the outputs of those before it: pull from one site, then write to another.",
      action("Add the first chain", "primary", add),
    );
  latest.hidden = true;
  visit.show("Chains", head({ title: "Chains" }, action([icon("plus"), "Add a chain"], "", add)), list, latest, blank);
  const refresh = follow(
    visit,
    (news) => isOfRun(news) && news.data.chain_run !== null,
    async () => {
      /** @type {[{chains: Chain[]}, {chain_runs: ChainRun[]}]} */
      const [{ chains }, { chain_runs }] = await Promise.all([get("chains"), get("chain-runs")]);
      patch(
        list,
        chains,
        (chain) => chain.name,
        (chain) => chainCard(chain, refresh),
      );
      patch(
        body,
        chain_runs,
        (run) => run.id,
        (run) => runRow(run, refresh),
      );
      latest.hidden = !chain_runs.length;
      redraw(blank, chains.length > 0, (hasAny) => !hasAny && h("div", "card", advice()));
    },
  );
}
