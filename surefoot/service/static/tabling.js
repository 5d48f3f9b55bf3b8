// The half of the page that puts the same questions to each of many files.

import { call } from "./client.js";
import * as columns from "./columns.js";
import { announce, byId, counted, listed, make, showProblem, toggle } from "./dom.js";
import { download } from "./download.js";
import * as filling from "./filling.js";
import * as grid from "./grid.js";
import { info } from "./info.js";
import * as review from "./review.js";
import * as table from "./table.js";
import { choose, chooseFolder, megabytes, receive, room } from "./uploads.js";
import * as viewer from "./viewer.js";

const MAX_ROWS = 5000;
const locale = byId("table-locale");
/** After Stop or a failure, changes to the table do not start it again. */
let isHeld = false;
let undo, frame, pace, ready;

const say = (message, tone = "problem") => showProblem(message, tone, "table-problem");

export function start(restored) {
  ready = restored.then(() => table.restore(changed));
}

function changed(rows) {
  grid.draw(rows);
  review.draw();
  // Counting goes through every cell, so it is done once for many changes.
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(summarise);
}

function tally() {
  const counts = Object.fromEntries(Object.keys(grid.STATUSES).map((status) => [status, 0]));
  for (const row of table.rows) for (const column of table.columns) counts[table.statusOf(row, column)]++;
  return counts;
}

function timeLeft(left) {
  const done = pace.left - left;
  if (done < 0) pace = { left, at: Date.now() };
  if (done <= 0) return "Filling…";
  if (left !== pace.latest) Object.assign(pace, { latest: left, minutes: (((Date.now() - pace.at) / done) * left) / 60_000 });
  return pace.minutes < 1 ? "Under a minute left." : `About ${counted(Math.round(pace.minutes), "minute")} left.`;
}

function summarise() {
  const { rows } = table;
  const counts = tally();
  const away = rows.filter((row) => !table.hasFile(row));
  const canFill = rows.some((row) => table.hasFile(row) && filling.lackingIn(row).length);
  const cells = rows.length * table.columns.length;
  const hadFocus = document.activeElement === byId("fill");
  byId("table-empty").hidden = cells > 0;
  byId("table-view").hidden = rows.length + table.columns.length === 0;
  byId("fill").hidden = !filling.isRunning && !canFill;
  byId("fill").textContent = filling.isRunning ? "Stop" : counts.empty ? "Go on" : "Retry failed";
  if (hadFocus && byId("fill").hidden) byId("next-unsure").focus();
  byId("next-unsure").ariaDisabled = String(!counts.unsure);
  Object.assign(byId("table-progress"), { hidden: !filling.isRunning, max: cells || 1, value: cells - counts.empty });
  byId("table-counts").replaceChildren(
    make("span", {}, counted(rows.length, "file")),
    ...Object.entries(counts).filter(([, count]) => count).map(
      ([status, count]) => make("span", { className: `is-${status}` }, ` ${count.toLocaleString()} ${grid.STATUSES[status]}`),
    ),
    filling.isRunning ? make("span", {}, ` ${timeLeft(counts.empty)}`) : "",
  );
  byId("table-note").textContent = [
    away.length > 0 && `This tab has no copy of ${listed(away.map(({ name }) => name))}. Add the files again to see or fill them; their cells stay.`,
    table.isUnsaved && "This browser's storage is full or closed, so changes go with the page. Download keeps them.",
  ].filter(Boolean).join(" ");
  const chosen = new Set(rows.map((row) => row.locale));
  if (chosen.size) locale.value = chosen.size === 1 ? [...chosen][0] : "mixed";
}

async function fill(retryFailed = false) {
  if (filling.isRunning || isHeld) return;
  pace = { left: tally().empty, at: Date.now() };
  const running = filling.run(() => byId("table-effort").value, retryFailed);
  if (!filling.isRunning) return;
  changed([]);
  await running.catch((error) => {
    isHeld = true;
    say(`${error.message} What is filled is kept.`);
  });
  changed([]);
  const failed = table.rows.flatMap(({ cells, edits }) => Object.values({ ...cells, ...edits })).filter(({ status }) => status === "failed");
  if (!isHeld && failed.length) say(`${counted(failed.length, "cell")} failed. ${failed.at(-1).reason}`);
  announce(isHeld ? "The filling has stopped." : `The table is filled. ${counted(tally().unsure, "cell")} to review.`);
}

function offerUndo(text, action) {
  undo = action;
  byId("table-undone").hidden = !text;
  byId("table-undone-text").textContent = text || "";
}

async function add(added) {
  await ready;
  say("");
  const most = room(info?.limits) * filling.FILE_SHARE;
  const large = [...added].filter(([, { file }]) => file.size > most).map(([name]) => name);
  const files = new Map([...added].filter(([name]) => !large.includes(name)).map(([name, { file }]) => [name, file]));
  if (new Set([...table.rows.map(({ name }) => name), ...files.keys()]).size > MAX_ROWS) {
    return say(`Nothing was added: a table may have ${counted(MAX_ROWS, "file")}. For more, run: surefoot extract`);
  }
  // A locale that was chosen for some files is not known of others.
  const outdated = await table.addFiles(files, table.rows.length ? "" : locale.value);
  changed(table.rows);
  viewer.retry();
  if (large.length) say(`Left out, for being over ${megabytes(most)}: ${listed(large)}.`);
  if (outdated.length) {
    offerUndo(`Emptied the rows of files that have changed: ${listed(outdated.map(({ name }) => name))}.`, () => table.putRows(outdated));
  }
  fill();
  await table.keepCopies([...files.keys()].map(table.rowOf)).catch(() => {
    say("The browser has no room for copies of the files, so after a reload you will have to add them again.", "notice");
  });
}

function exported(row, { id }) {
  const [cell, edit] = [row.cells[id], row.edits[id]];
  const evidence = (cell?.evidence ?? []).map(({ text, locator, place }) => ({ text, locator, place }));
  if (edit) return { ...edit, status: edit.value === null ? "not_found" : "found", evidence, by_user: true };
  return cell && { ...cell, evidence };
}

async function save(format) {
  if (!table.rows.length || !table.columns.length) return say("Add files and a column first.");
  const byName = (value) => Object.fromEntries(table.columns.map((column) => [column.name, value(column)]));
  const rows = table.rows.map((row) => ({ file: row.name, cells: byName((column) => exported(row, column)) }));
  const response = await call("v1/extract/export", { fields: byName(({ field }) => field), rows, format });
  download(`table.${format}`, await response.blob());
  const { empty } = tally();
  say(empty ? `The file lacks ${counted(empty, "cell")} that the table has still to fill.` : "", "notice");
}

grid.setUp({
  selected: review.show,
  editColumn: columns.edit,
  keys: {
    n: ({ shiftKey }) => review.toUnsure(shiftKey ? -1 : 1),
    c: ({ repeat }) => repeat || review.confirm(),
    enter: review.edit,
    f2: review.edit,
    " ": () => review.show({}),
  },
});
columns.setUp((text, action) => {
  if (text) offerUndo(text, action);
  filling.rethink();
  fill();
});
receive(byId("tabling"), (added) => add(added).catch(({ message }) => say(`Nothing was added. ${message}`)), say);
locale.append(...[...byId("locale").options].map((option) => option.cloneNode(true)));
locale.value = "";
locale.onchange = () => {
  table.setLocale(locale.value);
  filling.rethink();
  fill();
};
byId("show-table-options").onclick = ({ target }) => toggle(target);
byId("to-locale").onclick = () => {
  if (byId("table-options").hidden) toggle(byId("show-table-options"));
  locale.focus();
};
byId("table-files").onclick = choose;
byId("table-folder").onclick = chooseFolder;
byId("next-unsure").onclick = () => review.toUnsure();
byId("fill").onclick = () => {
  isHeld = filling.isRunning;
  say("");
  if (isHeld) filling.stop();
  else fill(true);
};
byId("refill").onclick = () => {
  const { row, column } = grid.selected();
  table.dropCell(row, column);
  grid.focus();
  fill();
};
byId("remove-row").onclick = () => {
  const { row } = grid.selected();
  offerUndo(`Removed ${row.name}.`, table.removeRow(row));
  if (!table.rows.length) locale.value = "";
  byId("table-undo").focus();
};
byId("table-undo").onclick = () => {
  undo();
  offerUndo("");
  byId("column-question").focus();
  announce("Undone.");
  fill();
};
byId("table-clear").onclick = () => {
  if (!confirm("Delete the table, with your corrections, from this browser?")) return;
  filling.stop();
  table.clear();
  offerUndo("");
  columns.edit(null);
  [locale.value, isHeld] = ["", false];
};
for (const format of ["xlsx", "csv"]) byId(`save-${format}`).onclick = () => save(format).catch(({ message }) => say(message));
byId("keep").addEventListener("change", ({ target }) => {
  table.setKept(target.checked).catch(() => table.isUnsaved || say("The browser did not erase its copy of the table."));
});
