// A run's files. They need the token, so they are fetched rather than linked.

import { download, path, request } from "../api.js";
import { fill, h } from "../dom.js";
import { uploadedName } from "../format.js";
import { openDialog } from "./dialogs.js";
import { action } from "./forms.js";
import { icon } from "./icons.js";

/**
 * @param {string} run
 * @param {string} name
 */
const address = (run, name) => path`runs/${run}/files/${name}`;

/**
 * @param {string} run
 * @param {string} name
 */
export const fileButton = (run, name) =>
  action([icon("download"), h("span", "cut", name)], "link", () =>
    download(address(run, name), name.split("/").pop() ?? name),
  );

/** @param {string} value Of an input. Null unless it is an upload. */
export function uploadButton(value) {
  const name = uploadedName(value);
  return name
    ? action([icon("download"), h("span", "cut", name)], "link", () => download(path`uploads/${value}`, name))
    : null;
}

/**
 * @param {Blob} content
 * @param {string} alt
 */
function image(content, alt) {
  const src = URL.createObjectURL(content);
  return h("img", { src, alt, onload: () => URL.revokeObjectURL(src) });
}

/**
 * A small picture that opens at full size.
 * @param {string} run
 * @param {string} name
 * @param {string} title
 */
export function screenshot(run, name, title) {
  const button = h("button", { type: "button", class: "shot", "aria-label": `Enlarge: ${title}` });
  request(address(run, name))
    .then((response) => response.blob())
    .then((content) => {
      fill(button, image(content, title));
      button.addEventListener("click", () => openDialog(title, "picture", image(content, title)));
    })
    .catch(() => {
      button.disabled = true;
      fill(button, "The screenshot cannot be loaded");
    });
  return button;
}
