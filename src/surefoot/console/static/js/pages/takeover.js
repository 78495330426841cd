// A person at a worker's browser, until they hand it back.

import { get, orNull, path, request, send } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { follow, pause } from "../live.js";
import { action } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { head } from "../parts/layout.js";
import { empty, explain, toast, trouble } from "../parts/notices.js";
import { remoteScreen } from "../parts/remote.js";
import { runOf } from "../parts/requests.js";
import { link } from "../visit.js";

/** @import { Dialog, Gesture, InboxItem, LiveFrame } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

const MOST_AT_ONCE = 100;
const RETRY_MS = 1000;

/**
 * Sends one request at a time, so that gestures arrive in order. None is sent again, since a click may have arrived.
 * @param {number} item
 */
function courier(item) {
  /** @type {Gesture[]} */
  const waiting = [];
  let sending = Promise.resolve();
  async function deliver() {
    if (!waiting.length) return;
    try {
      await orNull(send("POST", path`inbox/${item}/gestures`, { gestures: waiting.splice(0, MOST_AT_ONCE) }));
    } catch (error) {
      waiting.length = 0;
      toast(`${explain(error)}; your last clicks and keys may be lost`, "failed");
    }
  }
  return {
    /** @param {Gesture} gesture */
    add(gesture) {
      if (gesture.kind === "move" && waiting.at(-1)?.kind === "move") waiting.pop();
      waiting.push(gesture);
      sending = sending.then(deliver);
    },
    delivered: () => sending,
  };
}

/**
 * @param {Dialog} dialog
 * @param {(gesture: Gesture) => void} add
 */
function nativeDialog({ kind, message }, add) {
  const reply = h("input", { "aria-label": "Your answer to the page", hidden: kind !== "prompt" });
  return h(
    "div",
    { class: "notice waiting", role: "alert" },
    icon("unknown"),
    h("p", "grow verbatim", h("b", {}, "The page says: "), message),
    reply,
    kind !== "alert" && action("Dismiss", "", () => add({ kind: "dismiss" })),
    action("Accept", "primary", () => add({ kind: "accept", text: reply.value })),
  );
}

/**
 * @param {Visit} visit
 * @param {InboxItem} item
 */
async function takeOver(visit, item) {
  const gestures = courier(item.id);
  const handBack = action([icon("ok"), "Hand it back"], "primary", async () => {
    await gestures.delivered();
    await orNull(send("POST", path`inbox/${item.id}/answer`, { reply: "done" }));
    if (!visit.signal.aborted) location.replace(link("runs", runOf(item)));
  });
  const screen = remoteScreen(gestures.add, () => handBack.focus(), visit.signal);
  const [address, asking] = [h("span", "address mono cut", "Waiting for the first picture"), h("div")];
  const bar = h(
    "header",
    {},
    h("span", "tag toned ok", "live"),
    address,
    h("span", "faint small", "Click and type here. Shift+Esc frees the keyboard."),
  );
  const below = [
    "Asked by ",
    h("a", { href: link("runs", runOf(item)) }, item.flow),
    ". These pictures and your keys are not kept, unless the run keeps a trace.",
  ];
  visit.show(
    "Take over",
    head({ title: item.text, below, back: ["Inbox", link("inbox")] }, handBack),
    h("div", "card remote", bar, asking, screen.element),
  );

  for (let after = 0; !visit.signal.aborted; ) {
    try {
      /** @type {Response | null} */
      const response = await orNull(request(path`inbox/${item.id}/frame`, { query: { after }, signal: visit.signal }));
      fill(visit.alerts);
      if (!response) {
        if (!handBack.ariaDisabled) toast("The run has its browser back");
        return location.replace(link("runs", runOf(item)));
      }
      if (response.status === 204) continue;
      /** @type {LiveFrame} */
      const frame = await response.json();
      after = frame.number;
      redraw(asking, frame.dialog, (dialog) => dialog && nativeDialog(dialog, gestures.add));
      await screen.show(frame);
      address.textContent = frame.url;
    } catch (error) {
      fill(visit.alerts, trouble(error));
      await pause(RETRY_MS);
    }
  }
}

/** @param {Visit} visit */
export function takeoverPage(visit) {
  let hasBegun = false;
  follow(
    visit,
    () => false,
    async () => {
      if (hasBegun) return;
      /** @type {InboxItem | null} */
      const item = await orNull(get(path`inbox/${visit.name}`));
      hasBegun = true;
      if (item?.kind === "takeover" && item.is_live) takeOver(visit, item);
      else
        visit.show(
          "Take over",
          empty(
            "pointer",
            "No browser is open for this",
            "It has been handed back, or its run stopped waiting.",
            h("a", { class: "button", href: link("inbox") }, "Go to the inbox"),
          ),
        );
    },
  );
}
