// Words for the API's codes.

import { t } from "./i18n.js";

/** A test holds these against the API's. @type {Record<string, string>} */
export const STATUSES = {
  queued: t("status::queued"),
  running: t("status::running"),
  ok: t("status::ok"),
  failed: t("status::failed"),
  invalid: t("status::invalid"),
  unknown: t("status::unknown"),
  waiting: t("status::waiting"),
  skipped: t("status::skipped"),
};

export const ROLE_NAMES = { viewer: t("role::viewer"), operator: t("role::operator"), admin: t("role::admin") };
