// A person at a worker's browser, until they hand it back.

import { checkUpload, get, orNull, path, request, send } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { t, tNodes } from "../i18n.js";
import { alsoEvery, follow, pause } from "../live.js";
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
      toast(t("{error}; your last clicks and keys may be lost", { error: explain(error) }), "failed");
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
 * @param {string} value What a prompt has filled in.
 * @param {(gesture: Gesture) => void} add
 */
function nativeDialog({ kind, message }, value, add) {
  const reply = h("input", { value, "aria-label": t("Your answer to the page"), hidden: kind !== "prompt" });
  return h(
    "div",
    { class: "notice waiting", role: "alert" },
    icon("unknown"),
    h("p", "grow verbatim", h("b", {}, t("The page says: ")), message),
    reply,
    kind !== "alert" && action(t("Dismiss"), "", () => add({ kind: "dismiss" })),
    action(t("Accept"), "primary", () => add({ kind: "accept", text: reply.value })),
  );
}

/**
 * @param {InboxItem} item
 * @param {boolean} multiple
 * @param {(gesture: Gesture) => void} add
 */
function fileChooser(item, multiple, add) {
  const files = h("input", { type: "file", multiple, "aria-label": t("Files for the page") });
  const give = action(t("Give to the page"), "primary", async () => {
    if (!files.files?.length) return files.click();
    const form = new FormData();
    for (const file of checkUpload([...files.files])) form.append("files", file);
    await send("POST", path`inbox/${item.id}/files`, form);
  });
  return h(
    "div",
    { class: "notice waiting", role: "alert" },
    icon("flows"),
    h("p", "grow", t("The page asks for a file.")),
    files,
    action(t("Dismiss"), "", () => add({ kind: "dismiss" })),
    give,
  );
}

/**
 * @param {number} seconds
 * @param {AbortSignal} signal
 */
function countdown(seconds, signal) {
  const [element, ends] = [h("span", { role: "timer" }), Date.now() + seconds * 1000];
  function tick() {
    const left = Math.max(0, Math.round((ends - Date.now()) / 1000));
    element.className = left < 60 ? "tag toned failed" : "tag";
    element.textContent = t("{time} left", { time: `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}` });
  }
  tick();
  alsoEvery(signal, 1000, tick);
  return element;
}

/**
 * Says why the browser is gone.
 * @param {InboxItem} item
 * @param {boolean} wasHandedBack
 */
async function tellEnding(item, wasHandedBack) {
  const [run, waiting] = await Promise.all([get(path`runs/${item.run}`), orNull(get(path`inbox/${item.id}`))]);
  if (run.cancelled_at) toast(t("The run was cancelled, so its browser is closed"), "failed");
  else if (waiting)
    toast(t("The run has stopped waiting, and its browser is closed. You can open it again."), "failed");
  else toast(wasHandedBack ? t("The run has its browser back") : t("The takeover is over"));
}

/**
 * @param {Visit} visit
 * @param {InboxItem} item
 */
async function takeOver(visit, item) {
  const gestures = courier(item.id);
  let isHandedBack = false;
  const handBack = action([icon("ok"), t("Hand it back")], "primary", async () => {
    await gestures.delivered();
    fill(verdict, h("p", { class: "faint", role: "status" }, t("Checking the page…")));
    isHandedBack = true;
    await orNull(send("POST", path`inbox/${item.id}/answer`, { reply: "done" })).catch((error) => {
      isHandedBack = false;
      fill(verdict);
      throw error;
    });
  });
  const screen = remoteScreen(gestures.add, () => handBack.focus(), visit.signal);
  const [address, asking, verdict] = [
    h("span", "address mono cut", t("Waiting for the first picture")),
    h("div"),
    h("div", "alerts"),
  ];
  const bar = h(
    "header",
    {},
    h("span", "tag toned ok", t("picture::live")),
    address,
    h("span", "faint small", t("Click and type here. Shift+Esc frees the keyboard.")),
  );
  const below = tNodes("Asked by {flow}. These pictures and your keys are not kept, unless the run keeps a trace.", {
    flow: h("a", { href: link("runs", runOf(item)) }, item.flow),
  });
  const beside = item.seconds_left !== null && countdown(item.seconds_left, visit.signal);
  visit.show(
    t("Take over"),
    head({ title: item.text, beside, below, back: [t("Inbox"), link("inbox")] }, handBack),
    verdict,
    h("div", "card remote", bar, asking, screen.element),
  );

  for (let after = 0, returns = 0; !visit.signal.aborted; ) {
    try {
      /** @type {Response | null} */
      const response = await orNull(request(path`inbox/${item.id}/frame`, { query: { after }, signal: visit.signal }));
      fill(visit.alerts);
      if (!response) {
        await tellEnding(item, isHandedBack);
        return visit.signal.aborted || location.replace(link("runs", runOf(item)));
      }
      if (response.status === 204) continue;
      /** @type {LiveFrame} */
      const frame = await response.json();
      after = frame.number;
      if (frame.early_returns > returns && isHandedBack) {
        isHandedBack = false;
        fill(
          verdict,
          trouble(
            t(
              "The page is not yet as the flow expects, so you still have the browser. The run goes on by itself once it is.",
            ),
          ),
        );
      }
      returns = frame.early_returns;
      const { dialog, default_text, wants_files } = frame;
      redraw(asking, [dialog, default_text, wants_files], () =>
        dialog
          ? nativeDialog(dialog, default_text, gestures.add)
          : wants_files && fileChooser(item, wants_files === "several", gestures.add),
      );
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
          t("Take over"),
          empty(
            "pointer",
            t("No browser is open for this"),
            t("It has been handed back, or its run stopped waiting."),
            h("a", { class: "button", href: link("inbox") }, t("Go to the inbox")),
          ),
        );
    },
  );
}
