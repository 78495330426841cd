// Asking for the token.

import { keepToken, Problem, request } from "../api.js";
import { fill, h } from "../dom.js";
import { brand, languageSwitch } from "../frame.js";
import { t, tNodes } from "../i18n.js";
import { field } from "../parts/forms.js";
import { trouble } from "../parts/notices.js";

const WRONG = t("This token is wrong, was revoked, or is held after a restore. Ask an admin.");

/** @param {() => void} enter */
export function signInPage(enter) {
  document.title = `${t("Sign in")} · Surefoot`;
  const token = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const alerts = h("div", "alerts");
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const given = token.value.trim();
    try {
      if (!/^[!-~]+$/.test(given)) throw new Problem(401, WRONG);
      await request("me", { headers: { Authorization: `Bearer ${given}` } });
    } catch (error) {
      return fill(alerts, trouble(error instanceof Problem && error.status === 401 ? WRONG : error));
    }
    keepToken(given);
    enter();
  }
  const hint = tNodes(
    "Enter the token that an admin gave you. If you are the admin, open the link that {command} printed, or enter the value of {variable}.",
    { command: h("code", {}, "surefoot serve"), variable: h("code", {}, "SUREFOOT_TOKEN") },
  );
  return h(
    "main",
    "gate",
    h(
      "form",
      { class: "card stack", onsubmit },
      h("div", "line", h("h1", "brand grow", brand()), languageSwitch()),
      field(t("Token"), token, hint),
      alerts,
      h("button", { type: "submit", class: "primary" }, t("Sign in")),
    ),
  );
}
