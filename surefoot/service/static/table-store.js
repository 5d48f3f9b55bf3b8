// The table in the browser's storage: a record for each row, so that a change writes little.
//
// A reload must not cost the files, and a closed tab must not leave them readable. So their copies
// are encrypted, with a key that the browser keeps only for as long as the tab.

import { database } from "./database.js";
import { byId } from "./dom.js";

const FORMAT_VERSION = 1;
const KEY = `surefoot-table:${location.pathname}`;
/** Copies of another tab are deleted at this age. That tab may still be open until then. */
const OTHERS_MS = 24 * 3600 * 1000;
const { transact, tabs } = database("surefoot-table", FORMAT_VERSION, { rows: "name", choices: null, copies: null });
const isKept = () => byId("keep").checked;
let secret;

export async function load() {
  const [rows, columns] = await transact("readonly", (all, choices) => [all.getAll(), choices.get("columns")]);
  return { rows: rows.result, columns: columns.result ?? [] };
}

/** `change` has any of `clear`, `columns`, the names of `removed` rows, and `rows`. */
export async function save(change) {
  if (!isKept()) return;
  tabs.postMessage(change);
  await transact("readwrite", (rows, choices, copies) => {
    if (change.clear) for (const store of [rows, choices, copies]) store.clear();
    if (change.columns) choices.put(change.columns, "columns");
    for (const name of change.removed ?? []) {
      rows.delete(name);
      copies.delete(IDBKeyRange.bound([name], [name, []]));
    }
    for (const row of change.rows ?? []) rows.put(row);
  });
}

export const erase = () => transact("readwrite", (...stores) => stores.forEach((store) => store.clear()));

export function onChangeElsewhere(listener) {
  tabs.onmessage = ({ data }) => listener(data);
}

/** Browsers offer encryption only on localhost and over TLS. */
export const canCopy = () => Boolean(crypto.subtle) && isKept();

async function makeSecret() {
  const random = (length) => [...crypto.getRandomValues(new Uint8Array(length))];
  sessionStorage[KEY] ??= JSON.stringify({ tab: random(8).join("."), bytes: random(32) });
  const { tab, bytes } = JSON.parse(sessionStorage[KEY]);
  return { tab, key: await crypto.subtle.importKey("raw", new Uint8Array(bytes), "AES-GCM", false, ["encrypt", "decrypt"]) };
}

/** `files` hold [row, file]. `isWanted` is asked last, since a row may be removed meanwhile. */
export async function putCopies(files, isWanted) {
  const { tab, key } = await (secret ??= makeSecret());
  const made = await Promise.all(files.map(async ([{ name, stamp }, file]) => {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    return { name, stamp, iv, sealed: await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, await file.arrayBuffer()) };
  }));
  if (!isKept()) return;
  await transact("readwrite", (_, __, copies) => {
    for (const { name, stamp, iv, sealed } of made.filter(isWanted)) {
      copies.delete(IDBKeyRange.bound([name, tab], [name, tab, []]));
      // All but the content is in the key, so that the copies can be listed without being read.
      copies.put({ iv, sealed }, [name, tab, stamp, Date.now()]);
    }
  });
}

/** This tab's copies, each with a function that gives its file. */
export async function loadCopies() {
  if (!crypto.subtle) return [];
  const { tab, key } = await (secret ??= makeSecret());
  const { result: ids } = await transact("readonly", (_, __, copies) => copies.getAllKeys());
  const stale = ids.filter(([, owner, , at]) => owner !== tab && Date.now() - at > OTHERS_MS);
  if (stale.length) await transact("readwrite", (_, __, copies) => stale.forEach((id) => copies.delete(id)));

  async function open(id) {
    const { result: copy } = await transact("readonly", (_, __, copies) => copies.get(id));
    if (!copy) throw new Error(`The browser's copy of ${id[0]} is gone. Add the file again.`);
    return new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv: copy.iv }, key, copy.sealed)]);
  }

  return ids.filter(([, owner]) => owner === tab).map((id) => ({ name: id[0], stamp: id[2], open: () => open(id) }));
}
