// The selected cell: what it rests on, and the user's correction or confirmation of it.

import { announce, byId, make, showProblem } from "./dom.js";
import { citationsView } from "./evidence.js";
import * as grid from "./grid.js";
import { withoutFlags } from "./result.js";
import * as table from "./table.js";
import { HINTS, optionsOf, read, textOf } from "./values.js";
import * as viewer from "./viewer.js";

/** So that holding an arrow key down does not send each file on the way. */
const SETTLE_MS = 200;
const VERDICTS = {
  found: "Found, and checked against its source.",
  unsure: "Unsure: this is an unchecked guess.",
  not_found: "Not found.",
  failed: "Failed.",
  empty: "Not filled yet.",
};
const input = byId("value");
let shown = [];
let offered = "";
let timer;

const say = (message) => showProblem(message, "problem", "value-problem");

function sourceOf(row, note) {
  async function fileOf() {
    if (!table.hasFile(row)) throw new viewer.NotAttached(`This tab has no copy of ${row.name}. Add it again to see it here.`);
    return { name: row.name, file: await table.fileOf(row), note };
  }
  return {
    nameOf: ({ place }) => place?.file,
    open: (citation, opener) => viewer.open(citation, fileOf, { opener, anchor: byId("review") }),
  };
}

function verdict(cell, edit) {
  const said = cell?.status === "unsure" && !cell.guess ? "Unsure." : VERDICTS[cell?.status ?? "empty"];
  if (!edit) return [said, withoutFlags(cell?.reason ?? "")].join(" ");
  const own = cell && (textOf(cell) || cell.guess);
  return `This value is yours. Surefoot ${own ? `${cell.status === "found" ? "found" : "guessed"} “${own}”` : "had none"}.`;
}

/** What the user is typing stays, unless another cell is selected. */
export function draw() {
  const { row, column } = grid.selected();
  const [cell, edit] = [row?.cells[column?.id], row?.edits[column?.id]];
  const now = [row, column?.id, column, cell, edit];
  if (now.every((part, n) => part === shown[n])) return;
  const keepsTyping = row === shown[0] && column?.id === shown[1] && edit === shown[4] && input.value !== offered;
  shown = now;
  byId("review").hidden = !row;
  byId("cell-form").hidden = byId("cell-tools").hidden = !column;
  if (!row) return byId("tabling").hidden || viewer.close();
  byId("review").dataset.status = column ? table.statusOf(row, column) : "";
  byId("review-title").textContent = row.name;
  byId("verdict").textContent = column ? verdict(cell, edit) : "";
  byId("cell-evidence").replaceChildren(...[citationsView(cell?.evidence ?? [], sourceOf(row))].flat(2));
  byId("cell-warnings").textContent = cell?.warnings.join(" ") ?? "";
  if (!column) return;
  byId("value-label").textContent = column.field.question;
  byId("to-locale").hidden = table.statusOf(row, column) !== "unsure" || !/\blocale\b/.test(cell.reason);
  byId("revert").hidden = !edit;
  byId("refill").hidden = Boolean(edit) || !cell;
  byId("value-options").replaceChildren(...optionsOf(column.field).map((value) => make("option", { value })));
  input.placeholder = HINTS[column.field.type];
  offered = edit ? textOf(edit) : (cell && (textOf(cell) || cell.guess)) ?? "";
  if (!keepsTyping) input.value = offered;
  say("");
  nameTheButton();
}

function nameTheButton() {
  byId("confirm").textContent = input.value === offered ? "Confirm" : "Correct";
}

export function show({ isPassing }) {
  draw();
  clearTimeout(timer);
  const { row, column } = grid.selected();
  const { evidence = [], guess } = row.cells[column?.id] ?? {};
  const cited = evidence.find(({ place }) => place);
  const sought = !cited && guess ? { text: guess, locator: "", marks: [[0, [...guess].length]] } : undefined;
  const source = sourceOf(row, sought && "The guess cites no place, so the file is searched for its words.");
  const open = () => source.open({ name: cited?.place.file ?? row.name, evidence: cited ?? sought });
  if (!isPassing) open();
  else if (viewer.isOpen()) timer = setTimeout(() => viewer.isOpen() && open(), SETTLE_MS);
}

export function edit() {
  input.focus();
  input.select();
}

export function toUnsure(by = 1) {
  if (!grid.step("unsure", by)) announce("No cell is unsure.");
}

/** Makes the value in the box the user's. From an unsure cell it goes on to the next. */
export function confirm() {
  const { row, column } = grid.selected();
  if (!column) return;
  const [status, isAsOffered] = [table.statusOf(row, column), input.value === offered];
  const { value, unit } = row.edits[column.id] ?? row.cells[column.id] ?? {};
  const isKnown = isAsOffered && ["found", "yours"].includes(status);
  const typed = isKnown ? { value, unit } : read(input.value.trim(), column.field, isAsOffered);
  if (!typed) {
    const options = column.field.options.join(", ");
    say(`Write it as this column takes it. ${HINTS[column.field.type]}${options && `: ${options}`}.`);
    return edit();
  }
  table.setEdit(row, column, typed);
  announce(isAsOffered ? "Confirmed." : "Corrected.");
  grid.focus();
  if (status === "unsure") toUnsure();
}

input.oninput = nameTheButton;
input.onkeydown = (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  input.value = offered;
  say("");
  nameTheButton();
  grid.focus();
};
byId("cell-form").onsubmit = (event) => {
  event.preventDefault();
  confirm();
};
byId("revert").onclick = () => {
  const { row, column } = grid.selected();
  table.setEdit(row, column, null);
  grid.focus();
};
