// Changes that no real input can make, and the events that a page expects with them.

/** @param {Element} element */
export function dispatchChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** For a browser that cannot, or must not, read the files from this machine's disk.
 * @param {HTMLInputElement} input @param {{name: string, mimeType: string, buffer: string}[]} files in base64 */
export function setFiles(input, files) {
  const transfer = new DataTransfer();
  for (const { name, mimeType, buffer } of files) {
    const bytes = Uint8Array.from(atob(buffer), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  input.files = transfer.files;
  dispatchChange(input);
}
