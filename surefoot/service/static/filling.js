// Asks the service for the cells that the table lacks, many files to a request.

import { call, events } from "./client.js";
import { info } from "./info.js";
import * as table from "./table.js";
import { encode, room } from "./uploads.js";

/** An unclear date is settled from the other files of its request, and its row waits for those. */
const FILES_AT_ONCE = 25;
const REFUSALS = [413, 422];
/** Of a body's room for files. The rest is for their names and the questions. */
export const FILE_SHARE = 0.98;
let request;
export let isRunning = false;
let isStopped;

/** A failed cell is tried again, but only once in a run. */
const lacks = (row, column, tried) => {
  const status = table.statusOf(row, column);
  return status === "empty" || (status === "failed" && !tried?.has(row.cells[column.id]));
};
export const lackingIn = (row, tried) => table.columns.filter((column) => lacks(row, column, tried));

/** Rows that lack the same columns, since a request puts each of its questions to each file. */
function nextBatch(tried) {
  const kind = (row) => JSON.stringify([row.locale, lackingIn(row, tried).map(({ id }) => id)]);
  const [first, ...others] = table.rows.filter((row) => table.hasFile(row) && lackingIn(row, tried).length);
  if (!first) return [];
  let left = room(info?.limits) * FILE_SHARE - first.size;
  const alike = others.filter((row) => kind(row) === kind(first) && (left -= row.size + 4 * row.name.length) >= 0);
  return [first, ...alike].slice(0, FILES_AT_ONCE);
}

async function fill(rows, tried, effort, signal) {
  const columns = lackingIn(rows[0], tried);
  const stamps = new Map(rows.map(({ name, stamp }) => [name, stamp]));
  const { locale } = rows[0];

  function take(name, cellOf) {
    const row = table.rowOf(name);
    // Another tab may have changed the row or a column meanwhile.
    if (!row || row.stamp !== stamps.get(name) || row.locale !== locale) return;
    const isAsked = ({ id, field }) => table.columns.some((now) => now.id === id && JSON.stringify(now.field) === JSON.stringify(field));
    const cells = columns.filter(isAsked).map((column) => [column.id, cellOf(column)]);
    for (const [, cell] of cells) tried.add(cell);
    table.setCells(row, Object.fromEntries(cells));
  }

  const fail = (name, reason) => take(name, () => ({ status: "failed", reason, evidence: [], warnings: [] }));
  const read = (row) => table.fileOf(row).then((file) => encode(row.name, file)).catch(({ message }) => fail(row.name, message));
  const files = (await Promise.all(rows.map(read))).filter(Boolean);
  const fields = Object.fromEntries(columns.map(({ name, field }) => [name, field]));

  async function send(some) {
    const waiting = new Set(some.map(({ name }) => name));
    const response = await call("v1/extract", { files: some, fields, effort, locale: locale || null }, signal);
    for await (const [event, value] of events(response)) {
      if (event !== "row" || signal.aborted) continue;
      waiting.delete(value.file);
      take(value.file, ({ name }) => value.cells[name]);
    }
    if (waiting.size) throw new Error("The connection closed before all rows came.");
  }

  /** One file, such as an archive that unpacks to too much, can get a whole request refused. */
  const sendOrHalve = (some) => send(some).catch(async (error) => {
    if (!REFUSALS.includes(error.status)) throw error;
    if (some.length === 1) return fail(some[0].name, error.message);
    await sendOrHalve(some.slice(0, some.length >> 1));
    await sendOrHalve(some.slice(some.length >> 1));
  });

  if (files.length) await sendOrHalve(files);
}

/** Runs until nothing is lacking, or it is stopped. `retryFailed` also asks for cells that failed. */
export async function run(effort, retryFailed) {
  const tried = new WeakSet(retryFailed ? [] : table.rows.flatMap(({ cells }) => Object.values(cells)));
  [isRunning, isStopped] = [true, false];
  try {
    for (let rows; !isStopped && (rows = nextBatch(tried)).length; ) {
      const { signal } = (request = new AbortController());
      await fill(rows, tried, effort(), signal).catch((error) => {
        if (!signal.aborted) throw error;
      });
    }
  } finally {
    isRunning = false;
  }
}

/** After a change to what is asked. The run goes on with a new request, so that columns share prompts. */
export const rethink = () => request?.abort();

export function stop() {
  isStopped = true;
  rethink();
}
