// The text of a flow's versions.

import { path, request } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { options } from "../parts/forms.js";
import { card } from "../parts/layout.js";
import { trouble } from "../parts/notices.js";
import { versionLabel } from "./history.js";

/** @import { FlowVersion } from "../shapes.js" */

const MOST_LINES = 5000;

/**
 * @param {FlowVersion} flow
 * @param {string} name
 */
export async function textOf(flow, name) {
  const response = await request(path`flows/${flow.name}/versions/${flow.version}/files/${name}`);
  return decoded(new Uint8Array(await response.arrayBuffer()));
}

/**
 * In the encodings that a flow may have; `null` for what is not text.
 * @param {Uint8Array} bytes
 */
export function decoded(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  for (const encoding of marked ? [marked] : ["utf-8", "gb18030"]) {
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      if (!text.includes("\0")) return text;
    } catch {
      // The next may fit.
    }
  }
  return null;
}

/**
 * @param {FlowVersion[]} versions The newest first.
 * @param {URLSearchParams} query It may name a `version`, a `file` and a `line` to mark.
 */
export function sourceCard(versions, query) {
  const labels = versions.map((each) => /** @type {const} */ ([`${each.version}`, versionLabel(each)]));
  const version = h(
    "select",
    { "aria-label": t("Version"), onchange: () => showVersion(file.value) },
    options(labels, query.get("version") ?? ""),
  );
  const file = h("select", { "aria-label": t("File"), onchange: () => showFile() });
  const shown = h("div");

  /**
   * @param {string} wanted
   * @param {number} [line]
   */
  function showVersion(wanted, line) {
    const { files, entry } = versions[version.selectedIndex];
    const name = files.filter((each) => `/${wanted}`.endsWith(`/${each}`)).sort((a, b) => b.length - a.length)[0];
    fill(
      file,
      options(
        files.map((each) => [each, each]),
        name ?? entry,
      ),
    );
    showFile(line);
  }

  /** @param {number} [line] */
  async function showFile(line) {
    const asked = `${version.value} ${file.value}`;
    try {
      const text = await textOf(versions[version.selectedIndex], file.value);
      if (asked !== `${version.value} ${file.value}`) return;
      if (text === null) return fill(shown, h("p", "padded faint", t("This file is not text.")));
      const lines = text.trimEnd().split(/\r\n?|\n/);
      const drawn = lines
        .slice(0, MOST_LINES)
        .map((each, index) => h("span", index + 1 === line ? "marked" : "", `${each}\n`));
      fill(shown, h("pre", { class: "source", tabindex: 0 }, drawn, lines.length > MOST_LINES && "…"));
      shown.querySelector(".marked")?.scrollIntoView({ block: "center" });
    } catch (error) {
      fill(
        shown,
        trouble(error, () => showFile(line)),
      );
    }
  }

  showVersion(query.get("file")?.replaceAll("\\", "/") ?? "", Number(query.get("line")));
  return card(t("flow::Text"), shown, file, version);
}
