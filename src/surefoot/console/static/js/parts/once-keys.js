// A flow's `once` keys, each of which can be freed.

import { get, send } from "../api.js";
import { may } from "../caller.js";
import { h, patch } from "../dom.js";
import { t } from "../i18n.js";
import { follow, isOfRun } from "../live.js";
import { link } from "../visit.js";
import { confirmThen } from "./dialogs.js";
import { action } from "./forms.js";
import { card, table, when } from "./layout.js";

/** @import { OnceKey } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

const MOST_SHOWN = 20;

/**
 * @param {OnceKey} entry
 * @param {() => unknown} refresh
 */
function keyRow({ flow, key, site, run, row, step, outcome, recorded_at }, refresh) {
  const free = () =>
    confirmThen(
      t("Free {key}?", { key }),
      t("A later run can then send it again. If the site still has it, it will have it twice."),
      t("Free the key"),
      () => send("POST", "keys/free", { flow, key, site }).finally(refresh),
    );
  const address = link("runs", row ? `${run}.${row}` : run);
  return h(
    "tr",
    {},
    h("td", "main verbatim", key ?? h("span", "faint", t("not kept by an earlier release"))),
    h("td", "wide", h("a", { href: address }, step), h("div", "faint small", site ?? t("on every site"))),
    h("td", "faint", when(recorded_at)),
    h(
      "td",
      {},
      outcome === "in_doubt"
        ? h("a", { href: address }, t("in doubt"))
        : key && may("admin") && action(t("Free"), "small", free),
    ),
  );
}

/**
 * @param {Visit} visit
 * @param {string} flow
 */
export function onceKeys(visit, flow) {
  const [body, note] = [h("tbody"), h("p", "padded faint small")];
  const search = h("input", {
    type: "search",
    "aria-label": t("Find a key"),
    placeholder: t("Find a key"),
    oninput: () => refresh(),
  });
  const element = card(
    t("Once keys"),
    [table(t("Keys"), [t("once::Key"), t("Sent by"), t("Time"), `_${t("Actions")}`], body), note],
    h("div", {}, search),
  );
  element.hidden = true;
  const refresh = follow(
    visit,
    (news) => isOfRun(news) && news.data.flow === flow,
    async () => {
      /** @type {{keys: OnceKey[]}} */
      const { keys } = await get("keys", { flow, text: search.value.trim(), limit: MOST_SHOWN + 1 });
      patch(
        body,
        keys.slice(0, MOST_SHOWN),
        (entry) => JSON.stringify(entry),
        (entry) => keyRow(entry, refresh),
      );
      note.textContent = keys.length
        ? t("These are the newest {count}; search for others.", { count: MOST_SHOWN })
        : t("No such key is in use.");
      note.hidden = keys.length > 0 && keys.length <= MOST_SHOWN;
      element.hidden &&= !keys.length;
    },
  );
  return element;
}
