// Who is signed in, and what they may do. The server checks each request too: this only decides what is shown.

import { get } from "./api.js";

/** @typedef {"viewer" | "operator" | "admin"} Role */

const ROLES = ["viewer", "operator", "admin"];

/** @type {{name: string, role: Role}} */
export const caller = { name: "", role: "viewer" };

/** No page is drawn before this has answered. */
export async function loadCaller() {
  Object.assign(caller, await get("me"));
}

/**
 * Whether the caller has this role or a higher one.
 * @param {Role} role
 */
export const may = (role) => ROLES.indexOf(caller.role) >= ROLES.indexOf(role);
