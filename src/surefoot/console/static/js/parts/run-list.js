// A table of runs that keeps itself up to date.

import { get } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { duration, inputLine } from "../format.js";
import { REASONS, t } from "../i18n.js";
import { follow, isOfRun } from "../live.js";
import { link } from "../visit.js";
import { action } from "./forms.js";
import { badge, table, when } from "./layout.js";

/** @import { Query } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Run, RunError } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @param {Run} run */
export const nameOf = (run) => run.flow ?? t("Unnamed session");

/** @param {Run} run */
export const wouldSend = ({ would_send }) =>
  would_send.map(({ method, url, fields }) =>
    h(
      "div",
      "verbatim small",
      h("code", {}, `${method} ${url}`),
      " ",
      fields.map((pair) => pair.join(" = ")).join(" · "),
    ),
  );

/**
 * @param {Run} run
 * @param {RunError} error
 */
const headlineOf = ({ status }, { reason }) =>
  status === "unknown" ? t("Not confirmed") : (REASONS[reason] ?? reason);

/** @param {Run} run */
function detailsCell(run) {
  const { error, status, inputs } = run;
  const given = inputLine(inputs);
  return h(
    "td",
    "wide",
    error &&
      h(
        "div",
        { class: "line cause", title: error.message },
        h("span", `toned ${status}`, headlineOf(run, error)),
        h("span", "cut", error.message),
      ),
    h("div", { class: error ? "cut faint small" : "cut faint", title: given }, given),
    run.row && wouldSend(run),
  );
}

/** @param {Run} run */
function runRow(run) {
  const name = h("a", { class: "whole cut", href: link("runs", run.run), title: run.run }, nameOf(run));
  const tags = [
    run.row && h("span", "tag", t("row {row}", { row: run.row })),
    run.dry_run && h("span", "tag", t("dry run")),
    run.closed_at && h("span", "tag", t("closed")),
    run.needs_person && h("span", "tag toned waiting", t("needs a person")),
  ];
  return h(
    "tr",
    {},
    h("td", {}, badge(run.status)),
    h("td", "main", h("div", "line", name, tags)),
    detailsCell(run),
    h("td", "faint", run.version ? run.worker : t("command line")),
    h("td", "faint", when(run.started_at)),
    h("td", "number", duration(run.seconds)),
  );
}

/** @param {Run} run */
const batchRow = (run) =>
  h(
    "tr",
    {},
    h("td", {}, badge(run.status)),
    h("td", {}, h("a", { class: "whole", href: link("runs", run.run) }, t("Row {row}", { row: run.row }))),
    detailsCell(run),
    h("td", "number", duration(run.seconds)),
  );

/**
 * @param {Visit} visit
 * @param {() => Query} filters
 * @param {() => Child | Promise<Child>} nothing What to show if no run matches.
 * @param {number} pageSize
 */
export function runList(visit, filters, nothing, pageSize = 50) {
  const body = h("tbody");
  const isOfRows = "batch" in filters();
  const grid = isOfRows
    ? table(t("Rows"), [t("Status"), t("column::Row"), t("Details"), `#${t("Took")}`], body)
    : table(t("Runs"), [t("Status"), t("Flow"), t("Details"), t("Worker"), t("Started"), `#${t("Took")}`], body);
  const blank = h("div");
  let pages = 1;
  const older = action(t("Show more"), "small", () => {
    pages += 1;
    return refresh();
  });
  const more = h("div", { class: "more", hidden: true }, older);
  grid.hidden = true;
  grid.classList.toggle("of-rows", isOfRows);

  async function load() {
    const asked = filters();
    /** @type {Run[]} */
    const runs = [];
    let cursor = null;
    for (let page = 0; page < pages && (cursor || !page); page++) {
      /** @type {{runs: Run[], next: string | null}} */
      const found = await get("runs", { ...asked, limit: pageSize, cursor });
      runs.push(...found.runs);
      cursor = found.next;
    }
    const advice = runs.length ? null : await nothing();
    if (JSON.stringify(asked) !== JSON.stringify(filters())) return;
    patch(body, runs, (run) => run.run, isOfRows ? batchRow : runRow);
    redraw(blank, advice instanceof Node ? advice.textContent : null, () => advice);
    [grid.hidden, more.hidden] = [!runs.length, !cursor];
  }

  const refresh = follow(visit, isOfRun, load);
  return {
    element: h("div", {}, grid, blank, more),
    restart() {
      pages = 1;
      refresh();
    },
  };
}
