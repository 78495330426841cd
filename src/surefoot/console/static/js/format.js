// Numbers and times, as people read them.

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const NONE = "–";
/** @param {number} number */
const two = (number) => String(number).padStart(2, "0");

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (seconds === null || seconds === undefined) return NONE;
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${two(whole % 60)} s`;
  return `${Math.floor(whole / 3600)} h ${two(Math.floor((whole % 3600) / 60))} min`;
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

/**
 * @param {number} number
 * @param {string} thing
 */
export const count = (number, thing) => `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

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
  if (gap >= 86400) return seconds < 0 ? `in ${count(Math.round(gap / 86400), "day")}` : moment(iso).slice(0, -3);
  if (gap < 5) return "just now";
  const amount =
    gap < 60 ? `${Math.floor(gap)} s` : gap < 3600 ? `${Math.floor(gap / 60)} min` : `${Math.floor(gap / 3600)} h`;
  return seconds < 0 ? `in ${amount}` : `${amount} ago`;
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * In the time zone that it is written in.
 * @param {string} iso
 */
export const wallTime = (iso) => iso.slice(0, 19).replace("T", " ").replace(/:00$/, "");

/** @param {string} name */
export const inputName = (name) => (name === "--each" ? "file of rows" : name);

/** @param {Record<string, string>} inputs */
export const inputLine = (inputs) =>
  Object.entries(inputs)
    .map(([name, value]) => `${inputName(name)}: ${value}`)
    .join(" · ");
