// The document's web storage, where many applications keep their login.

export function storageOf() {
  try {
    return { origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) };
  } catch (error) {
    if (error instanceof DOMException) return null; // a page with no origin has no storage
    throw error;
  }
}

/** @param {[string, string][]} local @param {[string, string][]} session */
export function putStorage(local, session) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
  return null;
}

/** With the window's name, which also outlasts a page. */
export function clearStorage() {
  window.name = "";
  if (!storageOf()) return;
  localStorage.clear();
  sessionStorage.clear();
}
