// What an answer rests on. `source.nameOf(evidence)` is the file to open for one, if there is any.

import { folded, link, make, marked } from "./dom.js";

export function citationsView(evidence, source) {
  const inputs = evidence.filter(({ figure }) => figure);
  const views = evidence.map((one) => (one.locator === "the formula" ? formula(one, inputs, source) : citation(one, source)));
  return folded(views, Math.max(4, inputs.length + 1));
}

function opener(text, evidence, source, properties) {
  const name = source.nameOf(evidence);
  return name && link(text, ({ currentTarget }) => source.open({ name, evidence }, currentTarget), properties);
}

/** Its text has a line for each input, as "name = value", and then the formula with its result. */
function formula({ text, locator }, inputs, source) {
  const lines = text.split("\n").map((line) => {
    const input = inputs.find(({ figure }) => line.startsWith(`${figure} = `));
    const open = input && opener(line, input, source, { className: "link source", title: input.locator });
    return make("span", {}, open || line);
  });
  lines.unshift(make("b", {}, lines.pop()));
  return make("figure", {}, make("figcaption", {}, locator), make("blockquote", { className: "code formula" }, lines));
}

function citation(evidence, source) {
  const { text, locator, figure } = evidence;
  const cited = make("span", { className: "cited" }, marked(text, evidence.marks));
  const [above, below] = around(evidence).map(
    (lines) => lines.trim() && make("span", { className: "context", hidden: true }, lines),
  );
  const toggle = ({ currentTarget: unfolder }) => {
    const open = unfolder.ariaExpanded !== "true";
    unfolder.ariaExpanded = String(open);
    for (const context of [above, below].filter(Boolean)) context.hidden = !open;
    unfolder.scrollIntoView({ block: "nearest" });
  };
  const open = opener(locator, evidence, source, { className: "link source", title: "Open the source" });
  const unfold = (above || below) && link(open ? "passage" : locator, toggle, {
    className: "link opener", ariaExpanded: "false", title: "Show the passage",
  });
  const address = /^https?:\/\/\S+?(?=,?(\s|$))/.exec(locator)?.[0];
  return make(
    "figure", {},
    make(
      "figcaption", {},
      figure && make("b", {}, figure),
      open || unfold ? [open, unfold] : make("span", {}, locator),
      address && make("a", { href: address, target: "_blank", rel: "noreferrer" }, "Visit"),
    ),
    make("blockquote", { dir: "auto", className: /^\w+ code(,|$)/.test(locator) ? "code" : "" }, above, cited, below),
  );
}

function around({ text, before, after, passage }) {
  const start = passage?.indexOf(text) ?? -1;
  if (start < 0 || passage === text) return [before, after];
  return [passage.slice(0, start).trim(), passage.slice(start + text.length).trim()];
}
