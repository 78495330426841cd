// The origin's IndexedDB databases as JSON, since some applications keep their login there.

// A larger database is a cache, and not worth saving at every login.
const MOST_RECORDS = 2000;
const MOST_CHARACTERS = 2_000_000;

/** @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} SavedIndex */
/** @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: SavedIndex[], records: any[][]}} SavedStore */
/** @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener("blocked", () => reject(new Error("another tab holds the database")));
  });
}

/** As a pair of its type and its content. Throws for what JSON cannot hold, such as a Blob or a CryptoKey.
 * @param {any} value @returns {[string, any?]} */
function encode(value) {
  const type = Object.prototype.toString.call(value).slice(8, -1);
  if (["String", "Boolean", "Null"].includes(type)) return ["JSON", value];
  if (type === "Undefined") return [type];
  if (type === "Number" || type === "BigInt") return [type, String(value)];
  if (type === "Date") return [type, value.getTime()];
  if (["Array", "Map", "Set"].includes(type)) return [type, Array.from(value, encode)];
  if (type === "Object") return [type, Object.entries(value).map(encode)];
  if (value.byteLength <= MOST_CHARACTERS && ["ArrayBuffer", "Uint8Array"].includes(type)) {
    return [type, [...new Uint8Array(value)]];
  }
  throw new TypeError(`a ${type} cannot be saved`);
}

/** @param {[string, any?]} encoded @returns {any} */
function decode([type, content]) {
  if (type === "Number") return Number(content);
  if (type === "BigInt") return BigInt(content);
  if (type === "Date") return new Date(content);
  if (type === "Array") return content.map(decode);
  if (type === "Map") return new Map(content.map(decode));
  if (type === "Set") return new Set(content.map(decode));
  if (type === "Object") return Object.fromEntries(content.map(decode));
  if (type === "Uint8Array") return new Uint8Array(content);
  if (type === "ArrayBuffer") return new Uint8Array(content).buffer;
  return content;
}

/** @param {IDBDatabase} database @param {string} name @returns {Promise<SavedStore>} */
async function readStore(database, name) {
  const store = database.transaction(name).objectStore(name);
  const indexes = Array.from(store.indexNames, (each) => {
    const { name, keyPath, unique, multiEntry } = store.index(each);
    return { name, keyPath, unique, multiEntry };
  });
  if ((await resultOf(store.count())) > MOST_RECORDS) throw new RangeError("too many records");
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = keys.map((key, at) => [encode(key), encode(values[at])]);
  return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {string} name @returns {Promise<SavedDatabase>} */
async function readDatabase(name) {
  const opening = indexedDB.open(name);
  // It was deleted meanwhile, and must not be made again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await resultOf(opening);
  try {
    const stores = await Promise.all(Array.from(database.objectStoreNames, (store) => readStore(database, store)));
    if (JSON.stringify(stores).length > MOST_CHARACTERS) throw new RangeError("too large");
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** Each is taken whole or left out, as is one that the page keeps busy. */
export async function databasesOf() {
  const names = origin.startsWith("http") ? await indexedDB.databases().catch(() => []) : [];
  const late = new Promise((resolve) => setTimeout(resolve, 3000, null));
  const found = await Promise.all(
    names.map(({ name }) => Promise.race([readDatabase(name ?? "").catch(() => null), late])),
  );
  return found.filter(Boolean);
}

/** @param {SavedDatabase} saved */
async function writeDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes } of stores) {
      if (opening.result.objectStoreNames.contains(name)) opening.result.deleteObjectStore(name);
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
    }
  };
  const database = await resultOf(opening);
  try {
    const transaction = database.transaction([...database.objectStoreNames], "readwrite");
    for (const { name, keyPath, records } of stores) {
      const store = transaction.objectStore(name);
      for (const [key, value] of records) store.put(decode(value), keyPath === null ? decode(key) : undefined);
    }
    await new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = resolve;
    });
  } finally {
    database.close();
  }
}

/** One that cannot be written, as when the browser has a later version of it, only costs a login.
 * @param {SavedDatabase[]} databases */
export async function putDatabases(databases) {
  await Promise.allSettled(databases.map(writeDatabase));
  return null;
}
