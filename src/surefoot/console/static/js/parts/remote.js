// A worker's browser: its picture, and a person's pointer and keys on it.

import { h } from "../dom.js";
import { t } from "../i18n.js";

/** @import { Gesture, LiveFrame } from "../shapes.js" */

const BUTTONS = ["left", "middle", "right"];
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right))$/;
const MOST_CHARACTERS = 5000;
const LINE_PIXELS = 32;

/**
 * The key as Playwright names it; `null` for what arrives as text instead, or is not meant for the page.
 * @param {KeyboardEvent} event
 */
function chordOf(event) {
  const { key, shiftKey, altKey } = event;
  const [isNamed, isCommand] = [NAMED_KEYS.test(key), event.ctrlKey || event.metaKey];
  // 229 is a key that an input method has taken.
  if (event.isComposing || event.keyCode === 229 || event.getModifierState("AltGraph")) return null;
  if (!isNamed && !/^[ -~]$/.test(key)) return null;
  // What is pasted comes from this machine's clipboard, and Option makes characters on a Mac.
  if (!isNamed && (isCommand ? key.toLowerCase() === "v" : altKey)) return null;
  const held = [isCommand && "ControlOrMeta", altKey && "Alt", shiftKey && (isNamed || isCommand) && "Shift"];
  return [...held, key === " " ? "Space" : key].filter(Boolean).join("+");
}

/**
 * Only an editable element can have an input method, so an unseen one takes the keys.
 * @param {(gesture: Gesture) => void} send
 * @param {() => void} leave
 */
function keyboard(send, leave) {
  const keys = h("textarea", {
    "aria-label": t("Type into the live browser; Shift+Escape leaves it"),
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  function flush() {
    const characters = [...keys.value];
    keys.value = keys.className = "";
    while (characters.length) send({ kind: "text", text: characters.splice(0, MOST_CHARACTERS).join("") });
  }
  keys.addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    if (!chord) return;
    event.preventDefault();
    if (chord === "Shift+Escape") leave();
    else send({ kind: "key", text: chord });
  });
  keys.addEventListener("compositionstart", () => keys.classList.add("composing"));
  keys.addEventListener("compositionend", flush);
  keys.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  return keys;
}

/**
 * @param {(gesture: Gesture) => void} send
 * @param {() => void} leave Takes the focus away, since Tab goes to the remote page.
 * @param {AbortSignal} signal
 */
export function remoteScreen(send, leave, signal) {
  const canvas = h("canvas", { width: 1280, height: 720, role: "img", "aria-label": t("The live browser") });
  const keys = keyboard(send, leave);
  const element = h("div", "screen", canvas, keys);
  const held = new Set();
  let hasPicture = false;

  /** @param {MouseEvent} event */
  function place({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    return {
      x: ((clientX - box.left) * canvas.width) / box.width,
      y: ((clientY - box.top) * canvas.height) / box.height,
    };
  }

  /**
   * @param {"down" | "up"} kind
   * @param {MouseEvent} event
   */
  const press = (kind, event) =>
    send({ kind, ...place(event), button: BUTTONS[event.button], clicks: Math.min(3, event.detail || 1) });

  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (!hasPicture || !BUTTONS[event.button]) return;
    // Ends a composition, whose text belongs to the field that it began in.
    keys.blur();
    element.style.setProperty("--x", `${canvas.offsetLeft + event.offsetX}px`);
    element.style.setProperty("--y", `${event.offsetY + 12}px`);
    keys.focus({ preventScroll: true });
    held.add(event.button);
    press("down", event);
  });
  // On the window, since a drag may end outside the picture.
  addEventListener("mouseup", (event) => held.delete(event.button) && press("up", event), { signal });
  addEventListener(
    "mousemove",
    (event) => hasPicture && (held.size || event.target === canvas) && send({ kind: "move", ...place(event) }),
    { signal },
  );
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    send({ kind: "wheel", ...place(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  });

  return {
    element,
    /** @param {LiveFrame} frame */
    async show({ jpeg, width, height }) {
      if (!jpeg) return;
      const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas.getContext("2d")?.drawImage(picture, 0, 0, width, height);
      picture.close();
      hasPicture = true;
    },
  };
}
