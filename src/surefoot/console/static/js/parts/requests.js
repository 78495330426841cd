// Something that needs a person, with the replies that it takes.

import { path, send } from "../api.js";
import { may } from "../caller.js";
import { h } from "../dom.js";
import { inputLine } from "../format.js";
import { t } from "../i18n.js";
import { link } from "../visit.js";
import { confirmThen } from "./dialogs.js";
import { screenshot } from "./files.js";
import { action, busy } from "./forms.js";
import { icon } from "./icons.js";
import { when } from "./layout.js";
import { explain, toast } from "./notices.js";

/** @import { InboxItem } from "../shapes.js" */

const KINDS = /** @type {const} */ ({
  approve_step: ["waiting", "lock", t("Approve a step")],
  approve_heal: ["waiting", "heal", t("Approve a heal")],
  question: ["running", "unknown", t("Answer a question")],
  unknown: ["unknown", "unknown", t("Settle a doubt")],
  held: ["waiting", "schedules", t("Resume or close a run")],
  takeover: ["running", "pointer", t("Take over the browser")],
});

/** @param {InboxItem} item */
export const runOf = (item) => (item.row ? `${item.run}.${item.row}` : item.run);

/**
 * So that a card is not drawn again merely because time has passed.
 * @param {InboxItem} item
 */
export const withoutClock = (item) => ({ ...item, seconds_left: null });

/**
 * A wrong word here loses a record or doubles it, so each is confirmed.
 * @param {Record<string, string>} inputs
 * @param {(wasSent: boolean) => Promise<unknown>} settle
 */
export const verdicts = (inputs, settle) => [
  action(t("It was sent"), "", () =>
    confirmThen(
      t("The site has it?"),
      `${t("The step counts as done, and is not sent again when the run goes on.")}\n\n${inputLine(inputs)}`.trim(),
      t("Settle as sent"),
      () => settle(true),
    ),
  ),
  action(t("It was not sent"), "", () =>
    confirmThen(
      t("The site does not have it?"),
      `${t("The step is sent again when the run goes on. If the site has it after all, it will then have it twice.")}\n\n${inputLine(inputs)}`.trim(),
      t("Settle as not sent"),
      () => settle(false),
    ),
  ),
];

/** @param {(reply: string) => Promise<unknown>} answer */
function questionForm(answer) {
  const reply = h("input", {
    class: "grow",
    required: true,
    autocomplete: "off",
    "aria-label": t("Your answer"),
    placeholder: t("Your answer"),
  });
  const button = h("button", { type: "submit", class: "primary" }, t("Answer"));
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    busy(
      button,
      () => answer(reply.value),
      (error) => toast(explain(error), "failed"),
    );
  }
  return h("form", { class: "line grow", onsubmit }, reply, button);
}

/**
 * @param {InboxItem} item
 * @param {() => unknown} refresh
 */
function replies(item, refresh) {
  /** @param {string} reply */
  async function answer(reply) {
    await send("POST", path`inbox/${item.id}/answer`, { reply }).finally(refresh);
    toast(
      reply === "reopen" && item.options.length
        ? t("A worker will open the browser again")
        : t("The run has your reply"),
    );
  }
  // Asked again, since the cards move up whenever anybody answers one.
  const approve = () =>
    confirmThen(
      t("Approve this for {flow}?", { flow: item.flow }),
      [item.text, inputLine(item.inputs)].join("\n\n").trim(),
      t("Approve"),
      () => answer("approve"),
    );
  const close = () =>
    confirmThen(
      t("Close this run?"),
      t("What it has not done is given up, and any schedule that it holds starts afresh at its next time."),
      t("Close the run"),
      () => answer("close"),
    );
  if (item.kind === "held")
    return [
      item.options.includes("resume") && action(t("Resume with the newest version"), "primary", () => answer("resume")),
      action(t("Close the run"), "", close),
    ];
  if (item.kind === "question") return questionForm(answer);
  if (item.kind === "unknown") return verdicts(item.inputs, (wasSent) => answer(wasSent ? "sent" : "not_sent"));
  if (item.kind !== "takeover")
    return [action(t("Approve"), "primary", approve), action(t("Decline"), "", () => answer("decline"))];
  if (!item.is_live) return action(t("Open the browser again"), "primary", () => answer("reopen"));
  return h("a", { class: "button primary", href: link("inbox", item.id) }, icon("pointer"), t("Take over"));
}

/**
 * @param {InboxItem} item
 * @param {() => unknown} refresh
 */
export function requestCard(item, refresh) {
  const [tone, picture, title] = KINDS[item.kind];
  const [question, ...particulars] = item.text.split("\n");
  return h(
    "li",
    { class: "card request", "aria-label": title },
    h(
      "div",
      "stack",
      h(
        "div",
        "line",
        h("span", `badge ${tone}`, icon(picture), title),
        h(
          "a",
          { class: "strong cut", href: link("runs", runOf(item)) },
          item.row ? t("{flow}, row {row}", { flow: item.flow, row: item.row }) : item.flow,
        ),
        h("span", "faint small", when(item.asked_at)),
        item.is_live && h("span", "tag toned ok", t("a browser is waiting")),
      ),
      h("h2", "verbatim", question),
      particulars.length > 0 && h("p", "verbatim", particulars.join("\n").trim()),
      Object.keys(item.inputs).length > 0 && h("p", "faint verbatim", inputLine(item.inputs)),
      may("operator")
        ? h("div", "actions", replies(item, refresh))
        : h("p", "faint small", t("An operator can reply to this.")),
    ),
    item.screenshot && screenshot(runOf(item), item.screenshot, t("The page when it asked")),
  );
}
