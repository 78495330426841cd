// What needs a person.

import { get } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { t } from "../i18n.js";
import { follow, isOfRun } from "../live.js";
import { head } from "../parts/layout.js";
import { empty } from "../parts/notices.js";
import { requestCard, withoutClock } from "../parts/requests.js";

/** @import { InboxItem } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @param {Visit} visit */
export function inboxPage(visit) {
  const [list, rest] = [h("ul", "stack"), h("div")];
  /** @type {Map<number, number>} */
  const places = new Map();
  visit.show(t("Inbox"), head({ title: t("Inbox") }), list, rest);
  const refresh = follow(visit, isOfRun, async () => {
    /** @type {{items: InboxItem[], total: number}} */
    const { items, total } = await get("inbox");
    // What comes later goes below, so that it cannot push its Approve under a pointer that is about to click.
    for (const { id } of items) places.set(id, places.get(id) ?? places.size);
    items.sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
    patch(
      list,
      items.map(withoutClock),
      (item) => item.id,
      (item) => requestCard(item, refresh),
    );
    redraw(rest, total && total - items.length + 1, () =>
      total
        ? total > items.length &&
          h("p", "faint", t("{count} more follow as these are answered.", { count: total - items.length }))
        : h(
            "div",
            "card",
            empty(
              "inbox",
              t("Nothing needs you"),
              t(
                "A run comes here when it needs an approval, an answer or a hand in its browser, cannot tell whether a step went through, or holds a schedule.",
              ),
            ),
          ),
    );
  });
}
