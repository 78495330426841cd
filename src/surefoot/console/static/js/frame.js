// The side bar, which stays while the pages change.

import { get, signOut } from "./api.js";
import { caller, may } from "./caller.js";
import { fill, h } from "./dom.js";
import { LANGUAGE, switchLanguage, t } from "./i18n.js";
import { follow, isOfRun, onNews } from "./live.js";
import { action } from "./parts/forms.js";
import { icon } from "./parts/icons.js";
import { toasts } from "./parts/notices.js";
import { startDialog } from "./starting/starting.js";
import { link } from "./visit.js";
import { ROLE_NAMES } from "./words.js";

const SECTIONS = /** @type {const} */ ([
  ["runs", t("Runs")],
  ["inbox", t("Inbox")],
  ["flows", t("Flows")],
  ["schedules", t("Schedules")],
  ["chains", t("Chains")],
  ["workers", t("Workers")],
  ["people", t("People")],
]);
const THEME = "surefoot.theme";

export const brand = () => [h("img", { src: "static/mark.svg", alt: "", width: 26, height: 26 }), "Surefoot"];

/** It names the other language, in that language. */
export const languageSwitch = () =>
  action(
    LANGUAGE === "zh" ? "English" : "中文",
    { class: "quiet small", lang: LANGUAGE === "zh" ? "en" : "zh-CN" },
    switchLanguage,
  );

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
}

/** Coming back to the system's theme means following it again. */
function switchTheme() {
  if (localStorage.getItem(THEME)) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  applyTheme();
}

/** @param {AbortSignal} signal */
function pulse(signal) {
  const light = h("span", { class: "pulse queued", role: "status" }, t("Connecting"));
  onNews(signal, ({ event }) => {
    if (event !== "ready" && event !== "lost") return;
    light.className = `pulse ${event === "ready" ? "ok" : "failed"}`;
    light.textContent = event === "ready" ? t("Live") : t("Reconnecting");
  });
  return light;
}

/** @param {AbortSignal} signal */
function inboxTally(signal) {
  const tally = h("span", { class: "tally", hidden: true });
  follow({ signal, alerts: h("div") }, isOfRun, async () => {
    const { inbox } = await get("health");
    tally.hidden = !inbox;
    tally.textContent = inbox;
  });
  return tally;
}

/** @param {AbortSignal} signal Aborted at signing out. */
export function frame(signal) {
  const main = h("main", { tabindex: -1 });
  const sections = SECTIONS.filter(([name]) => name !== "people" || may("admin"));
  const links = sections.map(([name, title]) =>
    h("a", { href: link(name) }, icon(name), title, name === "inbox" && inboxTally(signal)),
  );
  const tool = (/** @type {string} */ label) => ({ class: "quiet", "aria-label": label, title: label });
  const side = h(
    "header",
    "side",
    h("a", { class: "brand", href: link("runs") }, brand()),
    may("operator") && action([icon("play"), t("Start a run")], "primary", () => startDialog()),
    h("nav", { "aria-label": t("Sections") }, links),
    h(
      "div",
      "caller",
      h("span", { class: "cut", title: caller.name }, caller.name),
      h("span", "tag", ROLE_NAMES[caller.role]),
      action(icon("leave"), tool(t("Sign out")), signOut),
    ),
    h(
      "footer",
      {},
      pulse(signal),
      languageSwitch(),
      action(icon("theme"), tool(t("Switch between light and dark")), switchTheme),
    ),
  );
  fill(
    document.body,
    action(t("Skip to the content"), "skip", () => main.focus()),
    h("div", "frame", side, main),
    toasts,
  );
  return {
    main,
    /** @param {string} section */
    mark(section) {
      for (const [index, each] of links.entries()) each.ariaCurrent = sections[index][0] === section ? "page" : null;
    },
  };
}
