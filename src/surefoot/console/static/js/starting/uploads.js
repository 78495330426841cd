// The field of a file input. A file is uploaded as it is chosen, and the input's value names that upload.

import { checkUpload, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { uploadButton } from "../parts/files.js";
import { action } from "../parts/forms.js";
import { explain } from "../parts/notices.js";

/** @import { FlowInput } from "../shapes.js" */

/**
 * @param {FlowInput} input
 * @param {string} value
 */
export function uploadControl(input, value) {
  const control = h("input", { type: "file", accept: input.accept.join(), onchange: upload });
  const status = h("div", { class: "line small", role: "status" });
  let [isRequired, latest] = [false, 0];

  /**
   * @param {string} now
   * @param {string} obstacle While there is one, the form cannot be sent: it would go without the file.
   */
  function show(now, obstacle = "", look = "faint") {
    value = now;
    control.required = isRequired && !value;
    control.setCustomValidity(obstacle);
    const remover = action(t("Remove"), "quiet small", () => {
      control.value = "";
      upload();
    });
    fill(status, obstacle && h("span", look, obstacle), uploadButton(value) ?? value, (value || obstacle) && remover);
  }

  async function upload() {
    const [turn, form, file] = [++latest, new FormData(), control.files?.[0]];
    if (!file) return show("");
    show("", t("Uploading…"));
    try {
      form.set("file", checkUpload([file])[0]);
      const uploaded = await send("POST", "uploads", form);
      if (turn === latest) show(uploaded.value);
    } catch (error) {
      if (turn === latest) show("", explain(error), "toned failed");
    }
  }

  show(value);
  return {
    control,
    status,
    value: () => value,
    /** @param {boolean} insists */
    require(insists) {
      isRequired = insists;
      control.required = insists && !value;
    },
  };
}
