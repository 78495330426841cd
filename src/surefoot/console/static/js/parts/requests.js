// Something that needs a person, with the replies that it takes.

import { path, send } from "../api.js";
import { h } from "../dom.js";
import { inputLine } from "../format.js";
import { link } from "../visit.js";
import { confirmThen } from "./dialogs.js";
import { screenshot } from "./files.js";
import { action, busy } from "./forms.js";
import { icon } from "./icons.js";
import { when } from "./layout.js";
import { explain, toast } from "./notices.js";

/** @import { InboxItem } from "../shapes.js" */

const KINDS = /** @type {const} */ ({
  approve_step: ["waiting", "lock", "Approve a step"],
  approve_heal: ["waiting", "heal", "Approve a heal"],
  question: ["running", "unknown", "Answer a question"],
  unknown: ["unknown", "unknown", "Settle a doubt"],
  held: ["waiting", "schedules", "Release a schedule"],
  takeover: ["running", "pointer", "Take over the browser"],
});

/** @param {InboxItem} item */
export const runOf = (item) => (item.row ? `${item.run}.${item.row}` : item.run);

/**
 * A wrong word here loses a record or doubles it, so each is confirmed.
 * @param {Record<string, string>} inputs
 * @param {(wasSent: boolean) => Promise<unknown>} settle
 */
export const verdicts = (inputs, settle) => [
  action("It was sent", "", () =>
    confirmThen(
      "The site has it?",
      `The step counts as done, and is not sent again when the run goes on.\n\n${inputLine(inputs)}`.trim(),
      "Settle as sent",
      () => settle(true),
    ),
  ),
  action("It was not sent", "", () =>
    confirmThen(
      "The site does not have it?",
      `The step is sent again when the run goes on. If the site has it after all, it will then have it twice.\n\n${inputLine(inputs)}`.trim(),
      "Settle as not sent",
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
    "aria-label": "Your answer",
    placeholder: "Your answer",
  });
  const button = h("button", { type: "submit", class: "primary" }, "Answer");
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
      reply === "reopen" && item.options.length ? "A worker will open the browser again" : "The run has your reply",
    );
  }
  // Asked again, since the cards move up whenever anybody answers one.
  const approve = () =>
    confirmThen(
      `Approve this for ${item.flow}?`,
      [item.text, inputLine(item.inputs)].join("\n\n").trim(),
      "Approve",
      () => answer("approve"),
    );
  const close = () =>
    confirmThen(
      "Close this run?",
      "What it has not done is given up, and the schedule starts afresh at its next time.",
      "Close the run",
      () => answer("close"),
    );
  if (item.kind === "held")
    return [
      item.options.includes("resume") && action("Resume with the newest version", "primary", () => answer("resume")),
      action("Close the run", "", close),
    ];
  if (item.kind === "question") return questionForm(answer);
  if (item.kind === "unknown") return verdicts(item.inputs, (wasSent) => answer(wasSent ? "sent" : "not_sent"));
  if (item.kind !== "takeover")
    return [action("Approve", "primary", approve), action("Decline", "", () => answer("decline"))];
  if (!item.is_live) return action("Open the browser again", "primary", () => answer("reopen"));
  return h("a", { class: "button primary", href: link("inbox", item.id) }, icon("pointer"), "Take over");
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
          item.row ? `${item.flow}, row ${item.row}` : item.flow,
        ),
        h("span", "faint small", when(item.asked_at)),
        item.is_live && h("span", "tag toned ok", "a browser is waiting"),
      ),
      h("h2", "verbatim", question),
      particulars.length > 0 && h("p", "verbatim", particulars.join("\n").trim()),
      Object.keys(item.inputs).length > 0 && h("p", "faint verbatim", inputLine(item.inputs)),
      h("div", "actions", replies(item, refresh)),
    ),
    item.screenshot && screenshot(runOf(item), item.screenshot, "The page when it asked"),
  );
}
