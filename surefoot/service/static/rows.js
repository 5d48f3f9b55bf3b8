// An answer that is a table, and the rows behind a number.

import { announce, button, counted, link, make } from "./dom.js";
import { downloadCsv } from "./download.js";

const PAGE = 50;
const FETCHED = 1000;
const DOWNLOADED = 100_000;
const isFigure = (text) => /^[^\p{L}]*\d[^\p{L}]*$/u.test(text ?? "") && !/\d[-/]\d/.test(text);
const scrolling = (ariaLabel, className, ...parts) =>
  make("div", { className, tabIndex: 0, role: "group", ariaLabel }, make("table", {}, parts));

export function answerTable({ columns, rows }) {
  const kinds = columns.map((_, n) => (rows.every((row) => isFigure(row[n]) || row[n] === "NULL") ? "figure" : ""));
  const line = (tag, cells) => make("tr", {}, cells.map((text, n) => make(tag, { dir: "auto", className: kinds[n] }, text)));
  return [
    scrolling(
      "The answer as a table", "rows answer-table",
      make("thead", {}, line("th", columns)),
      make("tbody", {}, rows.map((row) => line("td", row))),
    ),
    make(
      "p", { className: "note pager" },
      make("span", {}, counted(rows.length, "row")),
      link("Download the table", () => downloadCsv("answer.csv", [columns, ...rows])),
    ),
  ];
}

function laidOut(rows) {
  const cells = rows.map((row) => new Map(Object.entries(row.cells)));
  const columns = [...new Set(cells.flatMap((row) => [...row.keys()]))];
  const sheets = rows.some((row) => row.sheet);
  return {
    columns,
    places: ["File", ...(sheets ? ["Sheet"] : []), "Row"],
    placeOf: (row) => [row.file, ...(sheets ? [row.sheet] : []), String(row.row)],
    cellsOf: (n) => columns.map((column) => cells[n].get(column)),
  };
}

/** The column that the number came from stays on screen, however narrow that is. */
function table(rows, used, source) {
  const { columns, places, placeOf, cellsOf } = laidOut(rows);
  const figures = columns.filter((column) => rows.some(({ cells }) => isFigure(cells[column])));
  const pinned = used.find((column) => figures.includes(column)) ?? used[0] ?? figures.at(-1);
  const cell = (tag) => (text, n) => make(tag, { dir: "auto", className: columns[n] === pinned ? "pinned" : "" }, text);
  const place = (tag) => (text) => make(tag, { className: "place" }, text);
  const lines = rows.map((row, n) => {
    const where = placeOf(row);
    const open = ({ currentTarget }) => source.open({ name: row.file, row, column: pinned ?? "" }, currentTarget);
    if (source.has(row.file)) {
      where.push(button(where.pop(), open, { className: "link", ariaLabel: `Open row ${row.row} of ${row.file}` }));
    }
    return make("tr", {}, where.map(place("td")), cellsOf(n).map(cell("td")));
  });
  const head = make("tr", {}, places.map(place("th")), columns.map(cell("th")));
  return scrolling("Rows behind the answer", "rows", make("thead", {}, head), make("tbody", {}, lines));
}

/** `source.rows(skip, limit)` fetches those that the result does not hold. */
export function rowsView({ rows: first, more_rows: more, row_query: query }, source) {
  const total = first.length + more;
  const known = [...first];
  const [shown, count] = [make("div"), make("span")];
  const problem = make("p", { className: "problem", role: "alert", hidden: true });
  let start = 0;
  let isBusy = false;

  async function load(skip, limit) {
    const { rows, total: now } = await source.rows(skip, limit);
    if (now !== total) throw new Error(`The files now give ${counted(now, "row")}, not ${total.toLocaleString()}. Ask again.`);
    rows.forEach((row, n) => (known[skip + n] = row));
  }

  const working = (work) => async () => {
    if (isBusy) return;
    isBusy = problem.hidden = true;
    await work().catch((error) => Object.assign(problem, { hidden: false, textContent: error.message }));
    isBusy = false;
    draw();
  };

  const turn = (to) => working(async () => {
    const next = Math.max(0, Math.min(to(), Math.floor((total - 1) / PAGE) * PAGE));
    if (next === start) return;
    count.textContent = "Finding the rows…";
    if (!known[next]) await load(next - (next % FETCHED), FETCHED);
    start = next;
    drawRows();
    announce(`Rows from ${start + 1}.`);
  });

  const save = working(async () => {
    for (let skip = 0; more && skip < total; skip += DOWNLOADED) {
      count.textContent = `Finding the rows… ${Math.round((100 * skip) / total)}%`;
      await load(skip, DOWNLOADED);
    }
    const { columns, places, placeOf, cellsOf } = laidOut(known);
    downloadCsv("rows.csv", [[...places, ...columns], ...known.map((row, n) => [...placeOf(row), ...cellsOf(n)])]);
  });

  const [back, on, last] = [["Previous", () => start - PAGE], ["Next", () => start + PAGE], ["Last", () => total]].map(
    ([text, to]) => link(text, turn(to), { className: "link repeats", ariaLabel: `${text} rows` }),
  );
  const drawRows = () => shown.replaceChildren(table(known.slice(start, start + PAGE), query?.columns ?? [], source));

  function draw() {
    const end = Math.min(start + PAGE, total);
    back.ariaDisabled = String(start === 0);
    on.ariaDisabled = last.ariaDisabled = String(end === total);
    if (!more) count.textContent = counted(total, "row");
    else if (query) count.textContent = `Rows ${(start + 1).toLocaleString()} to ${end.toLocaleString()} of ${total.toLocaleString()}`;
    else count.textContent = `The first ${first.length} of ${counted(total, "row")}; ${more.toLocaleString()} more are not shown.`;
  }

  drawRows();
  draw();
  const tools = [more > 0 && query && [back, on, last], (query || !more) && link("Download all rows", save)];
  return [shown, make("p", { className: "note pager" }, count, tools), problem];
}
