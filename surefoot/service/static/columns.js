// The form that adds a column, or changes one.

import { byId, randomId, showProblem } from "./dom.js";
import * as table from "./table.js";

const [MAX_COLUMNS, MAX_OPTIONS, MAX_OPTION_CHARACTERS, NAME_CHARACTERS] = [50, 50, 100, 60];
const [form, question, name, type, options] = ["form", "question", "name", "type", "options"].map((part) => byId(`column-${part}`));
let editing, done;

/** `onDone` gets what was done to an existing column, and how to undo it. */
export function setUp(onDone) {
  done = onDone;
}

export function edit(column) {
  editing = column;
  question.value = column?.field.question ?? "";
  name.value = column?.name ?? "";
  type.value = column?.field.type ?? "text";
  options.value = column?.field.options.join(", ") ?? "";
  byId("column-save").textContent = column ? "Change column" : "Add column";
  byId("column-tools").hidden = !column;
  showOptions();
  say("");
  question.focus();
}

const say = (message) => showProblem(message, "problem", "table-problem");

function showOptions() {
  byId("column-options-field").hidden = type.value !== "choice";
}

function fault({ name: wanted, field }) {
  const others = table.columns.filter(({ id }) => id !== editing?.id);
  if (!field.question) return "Write the question to ask of each file.";
  if (others.length >= MAX_COLUMNS) return `A table may have ${MAX_COLUMNS} columns.`;
  if (["file", ...others.map((other) => other.name.toLowerCase())].includes(wanted.toLowerCase())) {
    return `There is already a column called “${wanted}”. Give this one another name.`;
  }
  if (field.type !== "choice") return;
  if (new Set(field.options.map((option) => option.toLowerCase())).size < 2) return "Give two options or more, with commas between them.";
  if (field.options.length > MAX_OPTIONS || field.options.some(({ length }) => length > MAX_OPTION_CHARACTERS)) {
    return `A choice may have ${MAX_OPTIONS} options, of ${MAX_OPTION_CHARACTERS} characters each.`;
  }
}

function finish(column, verb) {
  const old = editing;
  const undo = table.setColumn(old?.id ?? randomId(), column);
  edit(null);
  done(old && `${verb} the column ${old.name}.`, undo);
}

type.onchange = showOptions;
form.onsubmit = (event) => {
  event.preventDefault();
  const listed = type.value === "choice" ? options.value.split(",").map((option) => option.trim()).filter(Boolean) : [];
  const field = { type: type.value, question: question.value.trim(), options: listed };
  // The service takes no quotation mark, backslash or control character in a name.
  const plain = (text) => text.replaceAll('"', "”").replace(/[\\\p{C}\s]+/gu, " ").trim();
  const column = { name: plain(name.value) || [...plain(field.question)].slice(0, NAME_CHARACTERS).join("").trim(), field };
  if (fault(column)) say(fault(column));
  else finish(column, "Changed");
};
byId("column-cancel").onclick = () => edit(null);
byId("column-remove").onclick = () => finish(null, "Removed");
