// Giving files to a page and seeing what becomes of them, and saving one that it shows.

import { forget } from "../core/cache.js";
import { centreOf, rectOf } from "../core/geometry.js";
import { queryAll } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { isFileInput } from "../dom/roles.js";
import { linesOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { dispatchChange } from "../input/events.js";

/** @typedef {{name: string, mimeType: string, buffer: string}} Base64File */

const MOST_LINES = 50;

/** @type {{end: () => {lines: string[], isHeld: boolean, hasChanged: boolean, accepts: string}} | null} */
let watch = null;

/** @param {Base64File[]} files */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, mimeType, buffer } of files) {
    const bytes = Uint8Array.from(atob(buffer), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  return transfer;
}

/** For a browser that cannot, or must not, read the files from this machine's disk.
 * @param {HTMLInputElement} input @param {Base64File[]} files */
export function setFiles(input, files) {
  input.files = transferOf(files).files;
  dispatchChange(input);
}

/** False if the zone takes no drops. @param {Element} zone @param {Base64File[]} files */
export function dropFiles(zone, files) {
  const [clientX, clientY] = centreOf(rectOf(zone));
  const init = { dataTransfer: transferOf(files), clientX, clientY, bubbles: true, cancelable: true, composed: true };
  const isTaken = (/** @type {string} */ type) => {
    // A zone may lay a sheet over itself once a file is above it.
    forget();
    return !(hitAt(clientX, clientY) ?? zone).dispatchEvent(new DragEvent(type, init));
  };
  isTaken("dragenter");
  const takesDrops = isTaken("dragover");
  if (takesDrops) watchUpload(false);
  isTaken(takesDrops ? "drop" : "dragleave");
  return takesDrops;
}

/** @param {HTMLInputElement} input @param {File} file */
function isAcceptedBy(input, { name, type }) {
  const kinds = input.accept.toLowerCase().match(/[^,\s]+/g) ?? [];
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : type.startsWith(kind.replace(/\*.*/, ""));
  return !kinds.length || kinds.some(fits);
}

/** Lines are gathered as they come, since a toast may be gone by the time that the page has settled.
 * @param {boolean} [wasPicked] if so, an input that is out of sight is taken to hold the files */
export function watchUpload(wasPicked = true) {
  watch?.end();
  const values = () => String(queryAll("input:not([type=file]), textarea").map((field) => Reflect.get(field, "value")));
  const [before, valuesBefore] = [new Set(linesOf(document.body)), values()];
  /** @type {Set<string>} */
  const lines = new Set();
  /** @type {{input: HTMLInputElement, files: File[]} | null} */
  let given = null;
  let hasChanged = false;
  const stop = new AbortController();
  const gather = (/** @type {Element} */ top) => {
    if (lines.size < MOST_LINES && isSeen(top)) for (const line of linesOf(top)) if (!before.has(line)) lines.add(line);
  };
  const onGiven = (/** @type {Event} */ event) => {
    const [input] = event.composedPath();
    if (input instanceof Element && isFileInput(input)) given ??= { input, files: [...(input.files ?? [])] };
  };
  addEventListener("input", onGiven, { capture: true, signal: stop.signal });
  const observer = new MutationObserver((records) => {
    hasChanged = true;
    forget();
    for (const part of new Set(
      records.map(({ target }) => (target instanceof Element ? target : target.parentElement)),
    ))
      if (part) gather(part);
    forget();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  watch = {
    end() {
      stop.abort();
      observer.disconnect();
      gather(document.body);
      const { input, files } = given ?? { files: [] };
      const isListed = (/** @type {File} */ file) => [...lines].some((line) => line.includes(file.name));
      const isUnwanted = input && files.some((file) => !isAcceptedBy(input, file) && !isListed(file));
      return {
        lines: [...lines],
        isHeld: input ? !!input.files?.length : wasPicked,
        hasChanged: hasChanged || lines.size > 0 || values() !== valuesBefore,
        accepts: isUnwanted ? input.accept : "",
      };
    },
  };
}

export function uploadOutcome() {
  const outcome = watch?.end();
  watch = null;
  return outcome;
}

/** @param {string} href */
export function saveBlob(href) {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}
