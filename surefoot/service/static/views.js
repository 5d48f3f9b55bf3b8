// One page of a source, as `/v1/source` gives it. What is cited on it has the class `target`.

import { make, marked } from "./dom.js";

export async function pageView(view, name, evidence) {
  if (view.sheet) return sheet(view.sheet);
  if (view.paragraphs) return paragraphs(view.paragraphs, evidence?.marks ?? []);
  return picture(view, name);
}

/** A canvas, since the page's security policy lets no picture in by its address. */
async function picture({ picture: data, highlights, page }, name) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const { width, height } = bitmap;
  const canvas = make("canvas", { width, height, role: "img", ariaLabel: `Page ${page} of ${name}` });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
  const target = highlights.find(({ is_answer }) => is_answer) ?? highlights[0];
  const boxes = highlights.map((highlight) => {
    const [left, top, right, bottom] = highlight.box.map((share) => share * 100);
    const box = make("span", { className: highlight.is_answer ? "box is-answer" : "box" });
    box.classList.toggle("target", highlight === target);
    Object.assign(box.style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
    return box;
  });
  return make("div", { className: "paper" }, canvas, boxes);
}

function sheet({ columns, letters, rows, numbers, row: cited, cells }) {
  const heads = columns.map((column, n) => make("th", { scope: "col", dir: "auto" }, letters[n] && make("small", {}, letters[n]), column));
  const lines = rows.map((row, r) => {
    const isMarked = (n) => r === cited && cells.includes(n);
    const number = make("th", { scope: "row", className: r === cited && !cells.length ? "target" : "" }, String(numbers[r]));
    const tds = row.map((text, n) => make("td", { dir: "auto", className: isMarked(n) ? "target" : "" }, isMarked(n) ? make("mark", {}, text) : text));
    return make("tr", r === cited ? { ariaCurrent: "true" } : {}, number, tds);
  });
  const corner = make("th", { scope: "col" }, "Row");
  return make("table", { className: "sheet" }, make("thead", {}, make("tr", {}, corner, heads)), make("tbody", {}, lines));
}

function paragraphs(all, marks) {
  const views = all.map(({ where, text, cited, is_verbatim }, n) => {
    const characters = Array.from(text);
    const part = (...ends) => characters.slice(...ends).join("");
    const content = cited ? [part(0, cited[0]), make("span", { className: "target" }, marked(part(...cited), marks)), part(cited[1])] : text;
    return [
      where !== all[n - 1]?.where && where && make("small", {}, where),
      make("p", { dir: "auto", className: is_verbatim ? "verbatim" : "" }, content),
    ];
  });
  return make("div", { className: "text" }, views);
}
