// The side bar, which stays while the pages change.

import { get, signOut } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { follow, isOfRun, onNews } from "./live.js";
import { action } from "./parts/forms.js";
import { icon } from "./parts/icons.js";
import { toasts } from "./parts/notices.js";
import { startDialog } from "./starting/starting.js";
import { link } from "./visit.js";

const SECTIONS = /** @type {const} */ (["runs", "inbox", "flows", "schedules", "chains", "workers"]);
const THEME = "surefoot.theme";

export const brand = () => [h("img", { src: "static/mark.svg", alt: "", width: 26, height: 26 }), "Surefoot"];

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
  const light = h("span", { class: "pulse queued", role: "status" }, "Connecting");
  onNews(signal, ({ event }) => {
    if (event !== "ready" && event !== "lost") return;
    light.className = `pulse ${event === "ready" ? "ok" : "failed"}`;
    light.textContent = event === "ready" ? "Live" : "Reconnecting";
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
  const links = SECTIONS.map((name) =>
    h("a", { href: link(name) }, icon(name), sentence(name), name === "inbox" && inboxTally(signal)),
  );
  const tool = (/** @type {string} */ label) => ({ class: "quiet", "aria-label": label, title: label });
  const side = h(
    "header",
    "side",
    h("a", { class: "brand", href: link("runs") }, brand()),
    action([icon("play"), "Start a run"], "primary", () => startDialog()),
    h("nav", { "aria-label": "Sections" }, links),
    h(
      "footer",
      {},
      pulse(signal),
      action(icon("theme"), tool("Switch between light and dark"), switchTheme),
      action(icon("leave"), tool("Sign out"), signOut),
    ),
  );
  fill(
    document.body,
    action("Skip to the content", "skip", () => main.focus()),
    h("div", "frame", side, main),
    toasts,
  );
  return {
    main,
    /** @param {string} section */
    mark(section) {
      for (const [index, each] of links.entries()) each.ariaCurrent = SECTIONS[index] === section ? "page" : null;
    },
  };
}
