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

/** `isWanted` is asked last, since the row may be removed while its file is encrypted. */
export async function putCopy({ name, stamp }, file, isWanted) {
  const { tab, key } = await (secret ??= makeSecret());
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const sealed = new Blob([await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, await file.arrayBuffer())]);
  const copy = { name, stamp, tab, at: Date.now(), iv, sealed };
  if (isKept() && isWanted()) await transact("readwrite", (_, __, copies) => copies.put(copy, [name, tab]));
}

/** This tab's copies, each with a function that gives its file. */
export async function loadCopies() {
  if (!crypto.subtle) return [];
  const { tab, key } = await (secret ??= makeSecret());
  const { result: all } = await transact("readonly", (_, __, copies) => copies.getAll());
  const stale = all.filter((copy) => copy.tab !== tab && Date.now() - copy.at > OTHERS_MS);
  await transact("readwrite", (_, __, copies) => stale.forEach((copy) => copies.delete([copy.name, copy.tab])));
  return all.filter((copy) => copy.tab === tab).map(({ name, stamp, iv, sealed }) => ({
    name,
    stamp,
    open: async () => new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, await sealed.arrayBuffer())]),
  }));
}
