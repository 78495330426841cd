// Files that a person chooses or drops.
import { amendMove, beginMove } from "./channel.js";
import { namingOf } from "./naming.js";

/** The move that may have opened a file picker. @type {{key: number, subject: Element} | null} */
let pickerOpener = null;
/** The files of each upload, whose paths only the protocol can tell. @type {Map<number, File[]>} */
const filesOfMove = new Map();
/** @type {WeakMap<Element, AbortController>} */
const awaitedInputs = new WeakMap();

/** @param {number} key @param {Element} subject */
export function mayOpenPicker(key, subject) {
  pickerOpener = { key, subject };
}

/** A picker has opened for this input, which need not be in the page. Only a person's press or key can open one.
 * @param {HTMLInputElement} input */
export function awaitFiles(input) {
  if (!pickerOpener?.subject.isConnected) return;
  const { key, subject } = pickerOpener;
  pickerOpener = null;
  const isOwn = subject === input || (subject instanceof HTMLLabelElement && subject.control === input);
  const ownNaming = isOwn ? namingOf(input, "upload") : null;
  const target = ownNaming?.wordings.length ? ownNaming : namingOf(subject, "upload");
  // Until files come, it is a picker that was cancelled.
  amendMove(key, { verb: "upload", target, value: [], weak: false });
  const stop = new AbortController();
  awaitedInputs.get(input)?.abort();
  awaitedInputs.set(input, stop);
  const take = () => {
    const files = [...(input.files ?? [])];
    if (!files.length) return;
    filesOfMove.set(key, files);
    amendMove(key, { value: files.map((file) => file.name) });
  };
  input.addEventListener("input", take, { capture: true, signal: stop.signal });
  input.addEventListener("change", take, { capture: true, signal: stop.signal });
  take();
}

/** Files that came with no picker. @param {Element} subject @param {FileList} files @param {boolean} dropped */
export function tellFiles(subject, files, dropped) {
  if (awaitedInputs.has(subject) || !files.length) return;
  const key = beginMove({ verb: "upload", target: namingOf(subject, "upload"), dropped });
  filesOfMove.set(key, [...files]);
  amendMove(key, { value: [...files].map((file) => file.name) });
}

/** @param {number} key @param {number} place */
export function fileOfMove(key, place) {
  return filesOfMove.get(key)?.[place];
}
