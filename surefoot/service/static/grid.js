// The table on screen, and moving about in it. One cell at a time is a stop for the Tab key.

import { button, byId, make } from "./dom.js";
import * as table from "./table.js";
import { textOf } from "./values.js";

export const STATUSES = { found: "found", unsure: "unsure", not_found: "not found", failed: "failed", yours: "yours", empty: "to do" };
const PAGE_ROWS = 10;
/** The browser skips a group that is out of view. To watch each row would cost more than it saves. */
const GROUP_ROWS = 20;
const grid = byId("grid");
const lines = new Map();
/** The `name` of a row and the `id` of a column, which the files' column lacks. */
let at = {};
let actions;

export function selected() {
  const row = table.rowOf(at.name);
  return { row, column: row && table.columns.find(({ id }) => id === at.id) };
}

const indexOf = (id) => table.columns.findIndex((column) => column.id === id) + 1;
const cellAt = ({ name, id }) => lines.get(name)?.cells[indexOf(id)];
export const focus = () => cellAt(at)?.focus({ preventScroll: true });

/** `given` has `selected`, `editColumn`, and `keys`, which are by the key that runs them. */
export function setUp(given) {
  actions = given;
}

function drawCell(view, row, column) {
  const [status, cell] = [table.statusOf(row, column), row.edits[column.id] ?? row.cells[column.id]];
  const text = status === "unsure" ? cell.guess : cell && textOf(cell);
  const word = status === "yours" && !text ? "yours: none" : STATUSES[status];
  view.className = `is-${status}`;
  // The word is there for those who cannot see the colour.
  view.replaceChildren(...[status !== "found" && make("small", {}, word), text].filter(Boolean));
}

function drawRow(row) {
  const { cells } = lines.get(row.name);
  cells[0].className = table.hasFile(row) ? "" : "is-away";
  table.columns.forEach((column, n) => drawCell(cells[n + 1], row, column));
}

/** Without `changed` rows, all of it anew. */
export function draw(changed) {
  if (changed) return changed.forEach(drawRow);
  const hadFocus = document.activeElement?.matches("#grid tbody *");
  lines.clear();
  for (const row of table.rows) {
    const name = make("th", { role: "rowheader", title: row.name }, make("bdi", {}, row.name));
    lines.set(row.name, make("tr", { role: "row" }, name, table.columns.map(() => make("td", { role: "gridcell", dir: "auto" }))));
    drawRow(row);
  }
  const heads = table.columns.map((column) => make(
    "th", { role: "columnheader" },
    button(column.name, () => actions.editColumn(column), { title: column.field.question, ariaLabel: `${column.name}: change this column` }),
  ));
  const head = make("tr", { role: "row" }, make("th", { role: "columnheader" }, "File"), heads);
  grid.style.setProperty("--columns", table.columns.length);
  grid.replaceChildren(make("thead", {}, head));
  for (const waiting = [...lines.values()]; waiting.length; ) {
    const group = grid.appendChild(make("tbody", {}, waiting.splice(0, GROUP_ROWS)));
    group.style.height = `calc(${group.rows.length} * var(--row))`;
  }
  if (!lines.has(at.name)) at = {};
  mark(true);
  if (hadFocus) focus();
}

const first = () => ({ name: table.rows[0]?.name, id: table.columns[0]?.id });

function mark(isOn) {
  const view = cellAt(at.name ? at : first());
  if (!view) return;
  if (isOn) view.tabIndex = 0;
  else view.removeAttribute("tabindex");
  view.ariaSelected = isOn && at.name ? "true" : null;
}

/** `how` tells the caller's `selected` whether the user is only passing through. */
export function select(place, how = {}) {
  mark(false);
  at = place;
  mark(true);
  focus();
  actions.selected(how);
  // Last, since the table shrinks to make room for the cell's details and its source.
  cellAt(at).scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The next cell with this status in reading order, around the end. Whether there is one. */
export function step(status, by) {
  const { rows, columns } = table;
  const count = rows.length * columns.length;
  const { row, column } = selected();
  const start = rows.indexOf(row) * columns.length + columns.indexOf(column);
  const from = row ? start + (!column && by < 0) : Math.min(-by, 0);
  for (let n = 1; n <= count; n++) {
    const index = (from + by * n + 2 * count) % count;
    const [next, { id }] = [rows[Math.floor(index / columns.length)], columns[index % columns.length]];
    if (table.statusOf(next, { id }) !== status) continue;
    select({ name: next.name, id });
    return true;
  }
  return false;
}

function placeAt(r, c) {
  const within = (n, most) => Math.max(0, Math.min(n, most));
  return { name: table.rows[within(r, table.rows.length - 1)].name, id: table.columns[within(c, table.columns.length) - 1]?.id };
}

const positionOf = (view) => [view.parentNode.rowIndex - 1, view.cellIndex];

grid.onclick = ({ target }) => {
  const view = target.closest("tbody :is(td, th)");
  if (view) select(placeAt(...positionOf(view)));
};
grid.onkeydown = (event) => {
  if (!event.target.matches("tbody :is(td, th)") || event.altKey) return;
  const [r, c] = positionOf(event.target);
  const isFar = event.ctrlKey || event.metaKey;
  const to = {
    ArrowUp: [isFar ? 0 : r - 1, c], ArrowDown: [isFar ? Infinity : r + 1, c], ArrowLeft: [r, c - 1], ArrowRight: [r, c + 1],
    PageUp: [r - PAGE_ROWS, c], PageDown: [r + PAGE_ROWS, c], Home: [isFar ? 0 : r, 0], End: [isFar ? Infinity : r, Infinity],
  }[event.key];
  const action = !isFar && actions.keys[event.key.toLowerCase()];
  if (!to && !action) return;
  event.preventDefault();
  if (to || !at.name) select(placeAt(...(to ?? [r, c])), { isPassing: true });
  if (action) action(event);
};
