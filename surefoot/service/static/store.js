// The history in the browser's storage: a record for each entry, so that tabs never overwrite each other.

import { database } from "./database.js";

const FORMAT_VERSION = 1;
const { transact, tabs } = database("surefoot", FORMAT_VERSION, { entries: "id", choices: null });

/** `followed` is null after New topic, and undefined if it was never stored. */
export async function load() {
  const [entries, keep, followed] = await transact("readonly", (all, choices) => [
    all.getAll(), choices.get("keep"), choices.get("followed"),
  ]);
  return { entries: entries.result, keep: keep.result ?? true, followed: followed.result };
}

export const setFollowed = (id) => transact("readwrite", (_, choices) => choices.put(id, "followed"));

export async function put(entry) {
  tabs.postMessage({ put: entry });
  await transact("readwrite", (entries) => entries.put(entry));
}

export async function remove(ids) {
  tabs.postMessage({ remove: ids });
  await transact("readwrite", (entries) => ids.forEach((id) => entries.delete(id)));
}

export async function clear() {
  tabs.postMessage({ clear: true });
  await transact("readwrite", (entries) => entries.clear());
}

export async function setKeep(keep) {
  await transact("readwrite", (entries, choices) => {
    choices.put(keep, "keep");
    if (!keep) entries.clear();
  });
  tabs.postMessage({ keep });
}

export function onChangeElsewhere(listener) {
  tabs.onmessage = ({ data }) => listener(data);
}
