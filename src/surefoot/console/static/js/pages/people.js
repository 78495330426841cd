// The named tokens, and who changed what.

import { get, path, send } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { moment } from "../format.js";
import { t, tNodes } from "../i18n.js";
import { follow } from "../live.js";
import { confirmThen, formDialog, openDialog } from "../parts/dialogs.js";
import { action, field, options } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { card, head, table, when } from "../parts/layout.js";
import { link } from "../visit.js";
import { ROLE_NAMES } from "../words.js";

/** @import { AuditEntry, TokenEntry } from "../shapes.js" */
/** @import { Visit } from "../visit.js" */

/** @type {Record<string, string>} */
const VALUES = {
  ...ROLE_NAMES,
  retired: t("retired"),
  in_use: t("Bring back"),
  approve: t("reply::approve"),
  decline: t("reply::decline"),
  done: t("reply::done"),
  reopen: t("reply::reopen"),
  sent: t("reply::sent"),
  not_sent: t("reply::not sent"),
  resume: t("reply::resume"),
  close: t("reply::close"),
};

/** @param {{name: string, token: string}} issued */
function showToken({ name, token }) {
  const shown = h("input", { class: "mono", readonly: true, value: token });
  const hint = t("Copy it now and give it to {name}. Only its hash is stored, so it cannot be shown again.", { name });
  openDialog(t("The new token"), "", h("div", "padded", field(t("Token"), shown, hint)));
  shown.focus();
  shown.select();
}

/** @param {() => unknown} refresh */
function tokenDialog(refresh) {
  const name = h("input", { required: true, maxlength: 64, autocomplete: "off" });
  const role = h("select", {}, options(Object.entries(ROLE_NAMES), "operator"));
  const roles = t(
    "A viewer reads. An operator also starts runs, answers the inbox and takes over. An admin also publishes and configures, and so can run code on the workers.",
  );
  formDialog(
    { title: t("Add a token"), verb: t("token::Add") },
    [field(t("Whose it is"), name), field(t("Role"), role, roles)],
    () => send("POST", "tokens", { name: name.value.trim(), role: role.value }).then(showToken).finally(refresh),
  );
}

/**
 * @param {TokenEntry} token
 * @param {() => unknown} refresh
 */
function tokenRow({ name, role, created_at, revoked_at }, refresh) {
  const revoke = () =>
    confirmThen(
      t("Revoke the token of {name}?", { name }),
      t("It stops working at once. What was done with it stays on record."),
      t("Revoke"),
      () => send("DELETE", path`tokens/${name}`).finally(refresh),
    );
  const state = revoked_at
    ? h("span", { class: "tag", title: moment(revoked_at) }, t("revoked"))
    : action(t("Revoke"), "small danger", revoke);
  return h(
    "tr",
    {},
    h("td", revoked_at ? "wide faint cut" : "wide strong cut", name),
    h("td", {}, ROLE_NAMES[role]),
    h("td", "faint", when(created_at)),
    h("td", {}, h("div", "actions", state)),
  );
}

/** @param {AuditEntry} entry */
function auditRow({ at, actor, text, target }) {
  const parts = Object.entries(target).map(([name, value]) => {
    if (name === "run") return h("a", { class: "mono", href: link("runs", value) }, value);
    if (name === "version") return h("span", {}, t("version {version}", { version: value }));
    if (name === "new_name") return h("span", "verbatim", `→ ${value}`);
    if (name === "concurrency") return h("span", {}, `${t("Runs at a time")}: ${value}`);
    const isWord = ["role", "reply", "state"].includes(name);
    return name !== "item" && h("span", "verbatim", isWord ? VALUES[value] : value);
  });
  return h(
    "tr",
    {},
    h("td", "faint", moment(at)),
    h("td", "strong", actor),
    h("td", {}, text),
    h("td", "wide", h("div", "targets", parts)),
  );
}

/** @param {Visit} visit */
export function peoplePage(visit) {
  const [tokenRows, auditRows, people, changes] = [h("tbody"), h("tbody"), h("div"), h("div")];
  const tokenGrid = table(t("Tokens"), [t("Whose it is"), t("Role"), t("Added"), `_${t("Actions")}`], tokenRows);
  const auditGrid = table(t("Audit log"), [t("Time"), t("Who"), t("Did"), t("To what")], auditRows);
  const none = tNodes("Only {variable} can sign in. Give each person a token of their own.", {
    variable: h("code", {}, "SUREFOOT_TOKEN"),
  });
  let pages = 1;
  const older = action(t("Show more"), "small", () => {
    pages += 1;
    refresh();
  });
  const rest = h("div", { class: "more", hidden: true }, older);
  const add = action([icon("plus"), t("Add a token")], "", () => tokenDialog(refresh));
  visit.show(
    t("People"),
    head({ title: t("People") }, add),
    card(t("Tokens"), people),
    card(t("Audit log"), [changes, rest]),
  );
  const refresh = follow(
    visit,
    () => false,
    async () => {
      /** @type {{tokens: TokenEntry[]}} */
      const { tokens } = await get("tokens");
      /** @type {AuditEntry[]} */
      const entries = [];
      let more = true;
      for (let page = 0; page < pages && more; page++) {
        const found = await get("audit-log", { before: entries.at(-1)?.id });
        entries.push(...found.entries);
        more = found.more;
      }
      patch(
        tokenRows,
        tokens,
        (_, index) => index,
        (token) => tokenRow(token, refresh),
      );
      patch(auditRows, entries, (entry) => entry.id, auditRow);
      redraw(people, tokens.length > 0, (hasAny) => (hasAny ? tokenGrid : h("p", "padded faint", none)));
      redraw(changes, entries.length > 0, (hasAny) =>
        hasAny ? auditGrid : h("p", "padded faint", t("Nothing has been changed yet.")),
      );
      rest.hidden = !more;
    },
  );
}
