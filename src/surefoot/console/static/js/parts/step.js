// One step of a timeline: a line, which opens to all that the journal has of it.

import { h } from "../dom.js";
import { count, duration, money } from "../format.js";
import { fileButton, screenshot } from "./files.js";
import { icon } from "./icons.js";
import { fold, terms } from "./layout.js";
import { shownValue } from "./values.js";

/** @import { IconName } from "./icons.js" */
/** @import { Heal, Intent, ModelCall, Step } from "../shapes.js" */
/** @typedef {{step: Step, calls: ModelCall[], intent?: Intent, isInner: boolean, ownSeconds: number}} Entry */

const OUTCOMES = {
  confirmed: ["ok", "sent and confirmed"],
  refused: ["failed", "refused by the site"],
  not_sent: ["queued", "not sent"],
  in_doubt: ["unknown", "may have been sent"],
};

/**
 * @param {IconName} picture
 * @param {string} words
 * @param {string} [tone]
 */
const tag = (picture, words, tone) => h("span", tone ? `tag toned ${tone}` : "tag", icon(picture), words);

/** @param {readonly string[]} texts */
const lines = (texts) =>
  texts.length > 0 &&
  h(
    "ul",
    {},
    texts.map((text) => h("li", "verbatim", text)),
  );

/** @param {Intent} intent */
export function intentTag({ outcome, settled_by }) {
  const [tone, words] = OUTCOMES[outcome];
  return tag("lock", settled_by ? `${words}, by ${settled_by === "person" ? "a person" : settled_by}` : words, tone);
}

/** @param {Heal} heal */
export const healLine = ({ was, now, by, state, evidence }) =>
  h(
    "div",
    {},
    h(
      "div",
      "actions",
      h("code", "verbatim", was),
      icon("next"),
      h("code", "verbatim", now),
      h("span", "tag", `${state}, by ${by}`),
    ),
    evidence && h("p", "faint small verbatim", evidence),
  );

/** @param {ModelCall} call */
export const modelCall = (call) =>
  h(
    "div",
    "call stack close",
    terms("facts", [
      ["Model", call.model],
      ["Prompt", `${call.prompt} ${call.prompt_version}`],
      ["Tokens", `${call.input_tokens} in, ${call.output_tokens} out`],
      ["Cost", call.cost === null ? "not known" : money(call.cost)],
      ["Took", duration(call.seconds)],
    ]),
    call.error && h("p", "toned failed verbatim", call.error),
    call.output && h("pre", {}, call.output),
    fold("What it was asked", h("pre", {}, call.input)),
  );

/**
 * @param {string} run
 * @param {Entry} entry
 */
function inside(run, { step, calls }) {
  const requests = step.requests.map((each) => `${each.status ?? each.failure ?? "open"} ${each.method} ${each.url}`);
  const dialogs = step.dialogs.map(
    (each) => `${each.kind}, ${each.accepted ? "accepted" : "dismissed"}: ${each.message}`,
  );
  const facts = terms("named", [
    ["Error", step.error && h("div", `toned verbatim ${step.status}`, step.error.message)],
    ["Address", step.url && h("code", "verbatim", step.url)],
    ["Page change", step.change && h("pre", {}, step.change)],
    ["Output", step.output !== null && !step.downloads.length && shownValue(step.output, run)],
    ["Downloads", step.downloads.length > 0 && step.downloads.map((name) => h("div", {}, fileButton(run, name)))],
    ["Heals", step.heals.length > 0 && step.heals.map(healLine)],
    ["Model calls", calls.length > 0 && h("div", "stack close", calls.map(modelCall))],
    ["Dialogs", lines(dialogs)],
    ["New tabs", lines(step.tabs)],
    ["Notes", lines(step.notes)],
    ["Console errors", lines(step.console_errors)],
    [
      "More",
      [
        requests.length > 0 && fold(count(requests.length, "request"), h("pre", {}, requests.join("\n"))),
        step.view && fold("The whole page, as text", h("pre", {}, step.view)),
        fold("The step's arguments", h("pre", {}, JSON.stringify(step.arguments, null, 2))),
      ],
    ],
  ]);
  return h(
    "div",
    "inside",
    facts,
    step.screenshot && screenshot(run, step.screenshot, `The page after step ${step.number}`),
  );
}

/**
 * @param {string} run
 * @param {Entry} entry
 */
export function stepItem(run, entry) {
  const { step, calls, intent } = entry;
  const tags = [
    intent && intentTag(intent),
    step.heals.length > 0 &&
      tag(
        "heal",
        step.heals.some((heal) => heal.state === "kept") ? "healed" : `heal ${step.heals[0].state}`,
        "waiting",
      ),
    calls.length > 0 && tag("model", count(calls.length, "model call")),
    step.downloads.length > 0 && tag("download", "download"),
    step.screenshot && tag("picture", "screenshot"),
  ];
  const value = [step.arguments.value ?? []]
    .flat()
    .filter((each) => typeof each === "string")
    .join(", ");
  const summary = h(
    "summary",
    {},
    h("span", "ordinal", step.number),
    h("span", { class: "toned", role: "img", "aria-label": step.status }, icon(step.status)),
    h("span", "words", h("span", "verbatim", step.step), value && h("span", "faint cut value", value), tags),
    h("span", "span"),
    h("span", "took", duration(step.seconds)),
    icon("fold"),
  );
  // Filled when first opened, so that a long run fetches no screenshot that nobody looks at.
  /** @type {HTMLDetailsElement} */
  const details = h(
    "details",
    { open: step.status !== "ok", ontoggle: () => details.children.length === 1 && details.append(inside(run, entry)) },
    summary,
  );
  return h("li", `step ${step.status}${entry.isInner ? " inner" : ""}`, details);
}
