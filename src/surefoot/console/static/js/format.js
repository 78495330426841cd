// Numbers and times, as people read them.

import { t } from "./i18n.js";

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const NONE = "–";
/** @param {number} number */
const two = (number) => String(number).padStart(2, "0");

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (seconds === null || seconds === undefined) return NONE;
  if (seconds < 0.9995) return t("{number} ms", { number: Math.round(seconds * 1000) });
  if (seconds < 59.95) return t("{number} s", { number: seconds.toFixed(1) });
  const whole = Math.round(seconds);
  if (whole < 3600)
    return t("{minutes} min {seconds} s", { minutes: Math.floor(whole / 60), seconds: two(whole % 60) });
  return t("{hours} h {minutes} min", {
    hours: Math.floor(whole / 3600),
    minutes: two(Math.floor((whole % 3600) / 60)),
  });
}

/** @param {number | null | undefined} dollars */
export function money(dollars) {
  if (dollars === null || dollars === undefined) return NONE;
  return `$${dollars === 0 || dollars >= 0.1 ? dollars.toFixed(2) : dollars.toPrecision(2)}`;
}

/**
 * Never rounds up to 100%.
 * @param {number | null | undefined} share
 */
export const percent = (share) =>
  share === null || share === undefined ? NONE : `${Math.floor(share * 1000 + 1e-9) / 10}%`;

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
}

/** @param {Date} date */
export const day = (date) => `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;

/** @param {Date} date */
export const clock = (date) => `${two(date.getHours())}:${two(date.getMinutes())}`;

/**
 * In the reader's time zone.
 * @param {string} iso
 */
export function moment(iso) {
  const date = new Date(iso);
  return `${day(date)} ${clock(date)}:${two(date.getSeconds())}`;
}

/** @param {string} iso */
export function relative(iso) {
  const seconds = (Date.now() - Date.parse(iso)) / 1000;
  const gap = Math.abs(seconds);
  if (gap >= 86400)
    return seconds < 0
      ? t("in {count} day|in {count} days", { count: Math.round(gap / 86400) })
      : moment(iso).slice(0, -3);
  if (gap < 5) return t("just now");
  const amount =
    gap < 60
      ? t("{number} s", { number: Math.floor(gap) })
      : gap < 3600
        ? t("{number} min", { number: Math.floor(gap / 60) })
        : t("{number} h", { number: Math.floor(gap / 3600) });
  return seconds < 0 ? t("in {amount}", { amount }) : t("{amount} ago", { amount });
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * In the time zone that it is written in.
 * @param {string} iso
 */
export const wallTime = (iso) => iso.slice(0, 19).replace("T", " ").replace(/:00$/, "");

/** @param {string} name */
export const inputName = (name) => (name === "--each" ? t("file of rows") : name);

/** @param {string} value Of an input. */
export const uploadedName = (value) => value.match(/^upload:[0-9a-f]{32}\/(.+)$/)?.[1];

/** @param {Record<string, string>} inputs */
export const inputLine = (inputs) =>
  Object.entries(inputs)
    .map(([name, value]) => `${inputName(name)}: ${uploadedName(value) ?? value}`)
    .join(" · ");
