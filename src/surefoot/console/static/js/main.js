// Starts the console: the sign-in form, or the frame and the page that the address names.

import { hasToken, keepToken } from "./api.js";
import { loadCaller } from "./caller.js";
import { fill, h } from "./dom.js";
import { applyTheme, frame } from "./frame.js";
import { keepListening } from "./live.js";
import { chainsPage } from "./pages/chains.js";
import { flowPage } from "./pages/flow.js";
import { flowsPage } from "./pages/flows.js";
import { inboxPage } from "./pages/inbox.js";
import { runPage } from "./pages/run.js";
import { runsPage } from "./pages/runs.js";
import { schedulesPage } from "./pages/schedules.js";
import { signInPage } from "./pages/sign-in.js";
import { takeoverPage } from "./pages/takeover.js";
import { workersPage } from "./pages/workers.js";
import { retellTimes } from "./parts/layout.js";
import { empty, trouble } from "./parts/notices.js";
import { visitOf } from "./visit.js";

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
]);

/** @param {Visit} visit */
const missingPage = (visit) =>
  visit.show("Not found", empty("search", "There is no such page", h("a", { href: "#/runs" }, "Go to the runs")));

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
    history.replaceState(null, "", "#/runs");
    signedIn.abort();
    framed = undefined;
  }
  leavePage();
  if (!hasToken()) {
    signedIn.abort();
    framed = undefined;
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
    signedIn = new AbortController();
    framed = frame(signedIn.signal);
    keepListening(signedIn.signal);
  }
  const visit = visitOf(location.hash, framed.main, onPage.signal);
  framed.mark(visit.section);
  fill(framed.main, visit.alerts);
  scrollTo(0, 0);
  if (!isFirst) framed.main.focus({ preventScroll: true });
  (PAGES.get(visit.name ? `${visit.section}/*` : visit.section) ?? missingPage)(visit);
}

applyTheme();
addEventListener("hashchange", route);
addEventListener("signedout", route);
setInterval(retellTimes, 5000);
route();
