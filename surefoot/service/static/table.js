// The table of answers: a row for each file, and a column for each question.
//
// A column has an `id`, a `name`, and the `field` that the service is asked. A row has its file's
// `name`, `size` and `stamp`, the `locale` that was chosen for it, and by column id the service's
// `cells` and the user's `edits`. An edit hides a cell and never overwrites it.

import * as store from "./table-store.js";
import { stampOf } from "./uploads.js";

/** At a time, since they are encrypted in memory. */
const COPIED_BYTES = 20_000_000;
const READ_AT_ONCE = 16;
const ORDER = new Intl.Collator("en", { numeric: true });
const byName = new Map();
/** By name: the `stamp` of the file, and how to `open` it. */
const files = new Map();
export let columns = [];
export let rows = [];
export let isUnsaved = false;
let changed;

/** `onChange` gets the rows whose cells changed, or nothing if the table's shape did. */
export async function restore(onChange) {
  changed = onChange;
  const [stored, copies] = await Promise.all([store.load().catch(unsaved), store.loadCopies().catch(() => [])]);
  for (const copy of copies) files.set(copy.name, copy);
  store.onChangeElsewhere(apply);
  apply({ columns: [], ...stored });
}

function unsaved() {
  isUnsaved = true;
  changed([]);
}

function apply(change) {
  const { clear, removed = [], rows: put = [] } = change;
  const isReshaped = clear || change.columns || removed.length || put.some(({ name }) => !byName.has(name));
  for (const name of clear ? [...byName.keys()] : removed) {
    byName.delete(name);
    files.delete(name);
  }
  columns = change.columns ?? (clear ? [] : columns);
  for (const row of put) byName.set(row.name, Object.assign(byName.get(row.name) ?? {}, row));
  if (isReshaped) rows = [...byName.values()].sort((a, b) => ORDER.compare(a.name, b.name));
  changed(isReshaped ? undefined : put.map(({ name }) => byName.get(name)));
}

function commit(change) {
  apply(change);
  store.save(change).catch(unsaved);
}

const without = (cells, ...ids) => Object.fromEntries(Object.entries(cells).filter(([id]) => !ids.includes(id)));
const alone = (cells, id) => (cells[id] ? { [id]: cells[id] } : {});

export const rowOf = (name) => byName.get(name);
export const hasFile = ({ name, stamp }) => files.get(name)?.stamp === stamp;
export const statusOf = (row, { id }) => (row.edits[id] ? "yours" : (row.cells[id]?.status ?? "empty"));
export const clear = () => commit({ clear: true });

export function fileOf({ name }) {
  const known = files.get(name);
  return (known.file ??= known.open());
}

export async function keepCopies(some = rows) {
  const waiting = some.filter(hasFile);
  while (waiting.length && store.canCopy()) {
    let bytes = 0;
    const beyond = waiting.findIndex(({ size }) => (bytes += size) > COPIED_BYTES);
    const batch = waiting.splice(0, beyond < 0 ? Infinity : beyond + 1).filter(hasFile);
    await store.putCopies(await Promise.all(batch.map(async (row) => [row, await fileOf(row)])), hasFile);
  }
}

export function setKept(isKept) {
  if (!isKept) return store.erase();
  return store.save({ columns, rows }).then(() => keepCopies()).catch(unsaved);
}

/** A file with other content than its row's starts afresh. Gives those rows as they were. */
export async function addFiles(added, locale) {
  const [fresh, outdated, stamped, waiting] = [[], [], [], [...added]];
  const stampNext = async ([name, file]) => stamped.push({ name, file, stamp: await stampOf(name, file) });
  while (waiting.length) await Promise.all(waiting.splice(0, READ_AT_ONCE).map(stampNext));
  for (const { name, file, stamp } of stamped) {
    files.set(name, { stamp, open: async () => file });
    const old = byName.get(name);
    if (old?.stamp === stamp) continue;
    if (old) outdated.push({ ...old });
    fresh.push({ name, stamp, size: file.size, locale, cells: {}, edits: {} });
  }
  commit({ rows: fresh });
  return outdated;
}

export const putRows = (some) => commit({ rows: some });

/** Gives what undoes it. */
export function removeRow(row) {
  const file = files.get(row.name);
  // Read before its stored copy goes.
  if (file) fileOf(row).catch(() => {});
  commit({ removed: [row.name] });
  return () => {
    if (file) files.set(row.name, file);
    commit({ rows: [row] });
    keepCopies([row]).catch(() => {});
  };
}

/**
 * Adds, changes or, without `column`, removes one. A new question empties its cells, and a new type
 * the user's too. Gives what undoes it.
 */
export function setColumn(id, column) {
  const [old, at] = [columns.find((one) => one.id === id), columns.findIndex((one) => one.id === id)];
  const before = rows.map(({ name, cells, edits }) => ({ name, cells: alone(cells, id), edits: alone(edits, id) }));
  const isSame = JSON.stringify(old?.field) === JSON.stringify(column?.field);
  const keepsEdits = old?.field.type === column?.field.type;
  const others = () => columns.filter((one) => one.id !== id);
  commit({
    columns: others().toSpliced(old ? at : columns.length, 0, ...(column ? [{ ...column, id }] : [])),
    rows: isSame || !old ? [] : rows.map((row) => ({
      ...row, cells: without(row.cells, id), edits: keepsEdits ? row.edits : without(row.edits, id),
    })),
  });
  return () => commit({
    columns: others().toSpliced(at, 0, ...(old ? [old] : [])),
    rows: before.filter(({ name }) => byName.has(name)).map(({ name, cells, edits }) => {
      const row = byName.get(name);
      return { ...row, cells: { ...without(row.cells, id), ...cells }, edits: { ...row.edits, ...edits } };
    }),
  });
}

/** `cells` are by column id. */
export const setCells = (row, cells) => commit({ rows: [{ ...row, cells: { ...row.cells, ...cells } }] });
export const dropCell = (row, { id }) => commit({ rows: [{ ...row, cells: without(row.cells, id) }] });

/** Without `edit`, the service's cell shows again. */
export function setEdit(row, { id }, edit) {
  commit({ rows: [{ ...row, edits: edit ? { ...row.edits, [id]: edit } : without(row.edits, id) }] });
}

/** Empties the numbers and dates that waited for a locale, or were read under another. */
export function setLocale(locale) {
  const ids = columns.filter(({ field }) => ["number", "date"].includes(field.type)).map(({ id }) => id);
  commit({
    rows: rows.filter((row) => row.locale !== locale).map((row) => ({
      ...row, locale, cells: without(row.cells, ...ids.filter((id) => row.locale || row.cells[id]?.status === "unsure")),
    })),
  });
}
