// Asking for the token.

import { keepToken, Problem, request } from "../api.js";
import { fill, h } from "../dom.js";
import { brand } from "../frame.js";
import { field } from "../parts/forms.js";
import { trouble } from "../parts/notices.js";

const WRONG = "That is not this server's token.";

/** @param {() => void} enter */
export function signInPage(enter) {
  document.title = "Sign in · Surefoot";
  const token = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const alerts = h("div", "alerts");
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const given = token.value.trim();
    try {
      if (!/^[!-~]+$/.test(given)) throw new Problem(401, WRONG);
      await request("health", { headers: { Authorization: `Bearer ${given}` } });
    } catch (error) {
      return fill(alerts, trouble(error instanceof Problem && error.status === 401 ? WRONG : error));
    }
    keepToken(given);
    enter();
  }
  const hint = [
    "Open the link that ",
    h("code", {}, "surefoot serve"),
    " printed, or enter the value of ",
    h("code", {}, "SUREFOOT_TOKEN"),
    ".",
  ];
  return h(
    "main",
    "gate",
    h(
      "form",
      { class: "card stack", onsubmit },
      h("h1", "brand", brand()),
      field("Token", token, hint),
      alerts,
      h("button", { type: "submit", class: "primary" }, "Sign in"),
    ),
  );
}
