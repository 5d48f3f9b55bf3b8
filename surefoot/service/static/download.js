// Saving what the page holds as a file.

import { make } from "./dom.js";

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A spreadsheet would run a cell that starts like a formula, unless it is a plain number. */
function cell(value) {
  const text = String(value ?? "");
  const safe = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^[+-]?[\d.,]+%?$/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Excel takes a file for UTF-8 only if it starts with a byte order mark. */
export function downloadCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  download(name, new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
}
