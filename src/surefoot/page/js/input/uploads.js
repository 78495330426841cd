// Files for a browser that cannot, or must not, read them from this machine's disk.

/** @param {HTMLInputElement} input @param {{name: string, mimeType: string, buffer: string}[]} files in base64 */
export function setFiles(input, files) {
  const transfer = new DataTransfer();
  for (const { name, mimeType, buffer } of files) {
    const bytes = Uint8Array.from(atob(buffer), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  input.files = transfer.files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
}
