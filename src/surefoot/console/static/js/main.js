// Starts the console: the sign-in form, or the frame and the page that the address names.

import { hasToken, keepToken } from "./api.js";
import { loadCaller, may } from "./caller.js";
import { fill, h } from "./dom.js";
import { applyTheme, frame } from "./frame.js";
import { t } from "./i18n.js";
import { keepListening } from "./live.js";
import { chainsPage } from "./pages/chains.js";
import { flowPage } from "./pages/flow.js";
import { flowsPage } from "./pages/flows.js";
import { inboxPage } from "./pages/inbox.js";
import { peoplePage } from "./pages/people.js";
import { runPage } from "./pages/run.js";
import { runsPage } from "./pages/runs.js";
import { schedulesPage } from "./pages/schedules.js";
import { signInPage } from "./pages/sign-in.js";
import { takeoverPage } from "./pages/takeover.js";
import { workersPage } from "./pages/workers.js";
import { retellTimes } from "./parts/layout.js";
import { empty, trouble } from "./parts/notices.js";
import { visitOf } from "./visit.js";

/** @import { Role } from "./caller.js" */
/** @import { Visit } from "./visit.js" */

/** @type {Map<string, (visit: Visit) => void>} */
const PAGES = new Map([
  ["runs", runsPage],
  ["runs/*", runPage],
  ["inbox", inboxPage],
  ["inbox/*", takeoverPage],
  ["flows", flowsPage],
  ["flows/*", flowPage],
  ["schedules", schedulesPage],
  ["chains", chainsPage],
  ["workers", workersPage],
  ["people", peoplePage],
]);

/** @param {Visit} visit */
const missingPage = (visit) =>
  visit.show(
    t("Not found"),
    empty("search", t("There is no such page"), h("a", { href: "#/runs" }, t("Go to the runs"))),
  );

/** @param {Visit} visit */
const forbiddenPage = (visit) =>
  visit.show(t("Not for your role"), empty("lock", t("Not for your role"), t("Ask an admin if you need this page.")));

/** The pages that a viewer cannot use. @type {Map<string, Role>} */
const NEEDED = new Map([
  ["inbox/*", "operator"],
  ["people", "admin"],
]);
const WANTED = "surefoot.wanted";

let signedIn = new AbortController();
let onPage = new AbortController();
/** @type {ReturnType<typeof frame> | undefined} */
let framed;

function leavePage() {
  onPage.abort();
  onPage = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

async function route() {
  // The link that `surefoot serve` prints. A fragment reaches no server's log, and is taken out of the history here.
  if (location.hash.startsWith("#token=")) {
    keepToken(new URLSearchParams(location.hash.slice(1)).get("token") ?? "");
    history.replaceState(null, "", localStorage.getItem(WANTED) || "#/runs");
    signedIn.abort();
    framed = undefined;
  }
  leavePage();
  if (!hasToken()) {
    signedIn.abort();
    framed = undefined;
    // The link with the token names no page, and may be opened in another tab.
    if (location.hash.startsWith("#/")) localStorage.setItem(WANTED, location.hash);
    return fill(document.body, signInPage(route));
  }
  const isFirst = !framed;
  if (!framed) {
    const { signal } = onPage;
    try {
      await loadCaller();
    } catch (error) {
      return signal.aborted || fill(document.body, h("main", {}, trouble(error, route)));
    }
    if (signal.aborted) return;
    localStorage.removeItem(WANTED);
    signedIn = new AbortController();
    framed = frame(signedIn.signal);
    keepListening(signedIn.signal);
  }
  const visit = visitOf(location.hash, framed.main, onPage.signal);
  framed.mark(visit.section);
  fill(framed.main, visit.alerts);
  scrollTo(0, 0);
  if (!isFirst) framed.main.focus({ preventScroll: true });
  const page = visit.name ? `${visit.section}/*` : visit.section;
  (may(NEEDED.get(page) ?? "viewer") ? (PAGES.get(page) ?? missingPage) : forbiddenPage)(visit);
}

applyTheme();
addEventListener("hashchange", route);
addEventListener("signedout", route);
setInterval(retellTimes, 5000);
route();
