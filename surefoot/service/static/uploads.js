// Files as the browser hands them over, and as the service takes them.

import { byId } from "./dom.js";

const stamps = new WeakMap();
const receivers = new Map();
const unreadable = (name) => new Error(`${name} has changed or moved since it was added. Add it again.`);

/** The files that are chosen or dropped while `section` is shown go to `add`, by name. */
export function receive(section, add, fail) {
  receivers.set(section, { add, fail });
}

export const choose = () => byId("picker").click();
export const chooseFolder = () => byId("folder-picker").click();

/** Base64 takes four bytes for every three. */
export const room = (limits) => ((limits?.body_bytes ?? Infinity) * 3) / 4;
export const megabytes = (bytes) => `${Number((bytes / 1e6).toPrecision(2))} MB`;

export const encode = (name, file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve({ name, data: reader.result.split(";base64,")[1] ?? "" });
  reader.onerror = () => reject(unreadable(name));
  reader.readAsDataURL(file);
});

/** Tells two versions of a file apart. It is no SHA, since a page without TLS is not offered one. */
export async function stampOf(name, file) {
  if (!stamps.has(file)) {
    const bytes = new Uint8Array(await file.arrayBuffer().catch(() => Promise.reject(unreadable(name))));
    let [a, b] = [1, 2];
    for (let n = 0; n < bytes.length; n++) {
      a = Math.imul(a ^ bytes[n], 0x01000193);
      b = Math.imul((b ^ bytes[n]) + (b >>> 15), 0x5bd1e995);
    }
    stamps.set(file, [bytes.length, a >>> 0, b >>> 0].map((part) => part.toString(36)).join("."));
  }
  return stamps.get(file);
}

/** `found` holds [path, file]. The folders stay in the name, since 2022/May and 2023/May are two files. */
function named(found) {
  const added = new Map();
  found.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  for (const [path, file] of found) {
    const parts = path.split("/").filter(Boolean);
    // What a system or Office leaves in a folder.
    if (parts.slice(1).some((part) => /^(\.|~\$|Thumbs\.db$|desktop\.ini$)/i.test(part))) continue;
    const wanted = parts.join("_").replace(/[\\\0-\x1f]/g, "_");
    let name = wanted;
    for (let n = 2; added.has(name); n++) name = wanted.replace(/(\.[^.]*)?$/, ` (${n})$1`);
    added.set(name, { file, inFolder: parts.length > 1 });
  }
  return added;
}

async function deliver(finding) {
  const [, { add, fail }] = [...receivers].find(([section]) => !section.hidden);
  const added = await finding.then(named, () => null);
  if (!added) fail("Nothing was added: part of that folder cannot be read.");
  else if (added.size === 0) fail("There are no files in that folder.");
  else add(added);
}

async function within(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(some.map(within))).flat());
  }
  return found;
}

async function dropped({ items }) {
  const found = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? within(entry) : [[file.name, file]];
  });
  return (await Promise.all(found)).flat();
}

byId("picker").onchange = byId("folder-picker").onchange = ({ target }) => {
  deliver(Promise.resolve([...target.files].map((file) => [file.webkitRelativePath || file.name, file])));
  target.value = "";
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") deliver(dropped(event.dataTransfer));
  });
}
