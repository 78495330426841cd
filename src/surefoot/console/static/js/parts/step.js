// One step of a timeline: a line, which opens to all that the journal has of it.

import { h } from "../dom.js";
import { duration, money } from "../format.js";
import { t } from "../i18n.js";
import { STATUSES } from "../words.js";
import { fileButton, screenshot } from "./files.js";
import { icon } from "./icons.js";
import { fold, terms } from "./layout.js";
import { shownValue } from "./values.js";

/** @import { IconName } from "./icons.js" */
/** @import { Heal, Intent, ModelCall, Step } from "../shapes.js" */
/** @typedef {{step: Step, calls: ModelCall[], intent?: Intent, isInner: boolean, isResumed: boolean, ownSeconds: number}} Entry */

const OUTCOMES = {
  confirmed: ["ok", t("sent and confirmed")],
  refused: ["failed", t("refused by the site")],
  not_sent: ["queued", t("not sent")],
  in_doubt: ["unknown", t("may have been sent")],
};

/** @type {Record<string, string>} */
const HEAL_WORDS = {
  kept: t("heal::kept"),
  proposed: t("heal::proposed"),
  dropped: t("heal::dropped"),
  spelling: t("heal::spelling"),
  lexicon: t("heal::lexicon"),
  model: t("heal::model"),
  agent: t("heal::agent"),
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
  return tag(
    "lock",
    settled_by
      ? t("{what}, by {who}", { what: words, who: settled_by === "person" ? t("a person") : settled_by })
      : words,
    tone,
  );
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
      h("span", "tag", t("{what}, by {who}", { what: HEAL_WORDS[state] ?? state, who: HEAL_WORDS[by] ?? by })),
    ),
    evidence && h("p", "faint small verbatim", evidence),
  );

/** @param {ModelCall} call */
export const modelCall = (call) =>
  h(
    "div",
    "call stack close",
    terms("facts", [
      [t("Model"), call.model],
      [t("Prompt"), `${call.prompt} ${call.prompt_version}`],
      [t("model::Tokens"), t("{input} in, {output} out", { input: call.input_tokens, output: call.output_tokens })],
      [t("Cost"), call.cost === null ? t("not known") : money(call.cost)],
      [t("Took"), duration(call.seconds)],
    ]),
    call.error && h("p", "toned failed verbatim", call.error),
    call.output && h("pre", {}, call.output),
    fold(t("What it was asked"), h("pre", {}, call.input)),
  );

/**
 * @param {string} run
 * @param {Entry} entry
 */
function inside(run, { step, calls }) {
  const requests = step.requests.map((each) => `${each.status ?? each.failure ?? "open"} ${each.method} ${each.url}`);
  const dialogs = step.dialogs.map(
    (each) => `${each.kind}, ${each.accepted ? t("accepted") : t("dismissed")}: ${each.message}`,
  );
  const facts = terms("named", [
    [t("Error"), step.error && h("div", `toned verbatim ${step.status}`, step.error.message)],
    [t("Address"), step.url && h("code", "verbatim", step.url)],
    [t("Page change"), step.change && h("pre", {}, step.change)],
    [t("Output"), step.output !== null && !step.downloads.length && shownValue(step.output, run)],
    [t("Downloads"), step.downloads.length > 0 && step.downloads.map((name) => h("div", {}, fileButton(run, name)))],
    [t("Number in the journal"), step.position !== step.number && step.number],
    [t("Heals"), step.heals.length > 0 && step.heals.map(healLine)],
    [t("Model calls"), calls.length > 0 && h("div", "stack close", calls.map(modelCall))],
    [t("Dialogs"), lines(dialogs)],
    [t("New tabs"), lines(step.tabs)],
    [t("Notes"), lines(step.notes)],
    [t("Console errors"), lines(step.console_errors)],
    [
      t("More"),
      [
        requests.length > 0 &&
          fold(t("{count} request|{count} requests", { count: requests.length }), h("pre", {}, requests.join("\n"))),
        step.view && fold(t("The whole page, as text"), h("pre", {}, step.view)),
        fold(t("The step's arguments"), h("pre", {}, JSON.stringify(step.arguments, null, 2))),
      ],
    ],
  ]);
  return h(
    "div",
    "inside",
    facts,
    step.screenshot &&
      screenshot(run, step.screenshot, t("The page after step {number}", { number: step.position || step.number })),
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
        step.heals.some((heal) => heal.state === "kept")
          ? t("healed")
          : t("heal {state}", { state: HEAL_WORDS[step.heals[0].state] }),
        "waiting",
      ),
    calls.length > 0 && tag("model", t("{count} model call|{count} model calls", { count: calls.length })),
    step.downloads.length > 0 && tag("download", t("tag::download")),
    step.screenshot && tag("picture", t("tag::screenshot")),
  ];
  const value = [step.arguments.value ?? []]
    .flat()
    .filter((each) => typeof each === "string")
    .join(", ");
  const summary = h(
    "summary",
    {},
    h("span", "ordinal", step.position || "↻"),
    h("span", { class: "toned", role: "img", "aria-label": STATUSES[step.status] }, icon(step.status)),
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
  const resumed = entry.isResumed && h("div", "resumed faint small", t("Resumed"));
  return h("li", `step ${step.status}${entry.isInner ? " inner" : ""}`, resumed, details);
}
