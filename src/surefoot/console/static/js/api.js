// Calls to the HTTP API. The token travels only in a header: a cookie would also go to every other port of the host.

import { LANGUAGE, t } from "./i18n.js";

const TOKEN = "surefoot.token";
const MOST_UPLOAD_BYTES = 25_000_000;

export class Problem extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** @param {string} token */
export function keepToken(token) {
  localStorage.setItem(TOKEN, token);
}

export function signOut() {
  localStorage.removeItem(TOKEN);
  dispatchEvent(new Event("signedout"));
}

/** @typedef {Record<string, string | number | boolean | null | undefined | readonly string[]>} Query */
/** @typedef {{method?: string, query?: Query, body?: unknown, headers?: Record<string, string>, signal?: AbortSignal}} Ask */

/** @param {Query} query Empty values are left out. */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each === null || each === undefined || each === "" ? [] : [[name, `${each}`]])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * A tag for templates, which escapes each value as one part of a path.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/**
 * @param {string} address Below /api/.
 * @param {Ask} ask
 */
export async function request(address, { method = "GET", query = {}, body, headers = {}, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const token = localStorage.getItem(TOKEN);
  const response = await fetch(`api/${address}${queryString(query)}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    headers: {
      Authorization: `Bearer ${token}`,
      "Surefoot-Language": LANGUAGE,
      ...(isJson && { "Content-Type": "application/json" }),
      ...headers,
    },
  }).catch((error) => {
    throw signal?.aborted ? error : new Problem(0, t("the server does not answer"));
  });
  if (response.ok) return response;
  if (response.status === 401 && token !== null && token === localStorage.getItem(TOKEN)) signOut();
  const said = await response.json().catch(() => null);
  throw new Problem(
    response.status,
    said?.error?.message ?? t("the server answered with HTTP {status}", { status: response.status }),
  );
}

/**
 * @param {string} address
 * @param {Query} query
 * @returns {Promise<any>}
 */
export const get = async (address, query = {}) => (await request(address, { query })).json();

/**
 * @param {"POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} address
 * @param {unknown} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function send(method, address, body, headers) {
  const response = await request(address, { method, body, headers });
  return response.status === 204 ? null : response.json();
}

/** Not `randomUUID`, which a page on plain HTTP lacks. */
export const freshKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @param {string} address
 * @param {string} name
 */
export async function download(address, name) {
  const content = await (await request(address)).arrayBuffer();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * A server that refuses a large body hangs up on it, and a browser then cannot read why.
 * @param {File[]} files
 */
export function checkUpload(files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_UPLOAD_BYTES) {
    throw new Problem(413, t("an upload can have at most {size} MB", { size: MOST_UPLOAD_BYTES / 1e6 }));
  }
  return files;
}

/**
 * For what may be missing, or be over.
 * @param {Promise<any>} answer
 */
export const orNull = (answer) =>
  answer.catch((error) =>
    error instanceof Problem && [404, 409].includes(error.status) ? null : Promise.reject(error),
  );
