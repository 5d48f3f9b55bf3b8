import { make } from "./dom.js";

const BASES = {
  quoted: "Quoted from the source",
  computed: "Computed by code that ran",
  perceived: "A model's reading of an image or a recording",
  derived: "Inferred from the cited premises",
};
const HEADINGS = { answered: "Answer", abstained: "No answer", failed: "Something broke" };

export function resultView(result) {
  const { status, usage } = result;
  const answered = status === "answered";
  const spent = [
    `cost ${result.cost}`,
    `${usage.calls} model ${usage.calls === 1 ? "call" : "calls"}`,
    `${(usage.prompt_tokens + usage.completion_tokens).toLocaleString()} tokens`,
    `${usage.seconds.toFixed(1)}\u00a0s`,
  ];
  return [
    make("h2", {}, HEADINGS[status]),
    answered && make("p", { className: "answer", dir: "auto" }, result.answer),
    answered && make("p", { className: "basis" }, `${BASES[result.basis]}, and validated`),
    !answered && make("p", { className: "reason", dir: "auto" }, result.reason),
    !answered && result.best_guess && make(
      "details", {},
      make("summary", {}, "Show the best guess, which is unverified"),
      make("p", { dir: "auto" }, result.best_guess),
    ),
    result.evidence.length > 0 && make("h2", {}, answered ? "Evidence" : "What was found"),
    ...result.evidence.map(evidenceView),
    make("p", { className: "note" }, spent.join(" · ")),
  ].filter(Boolean);
}

export function stepView(step) {
  const head = [
    make("b", {}, step.operation.replaceAll("_", " ")),
    step.cost > 0 && make("small", {}, `cost ${step.cost}`),
    make("span", { dir: "auto" }, step.summary),
  ];
  const more = [
    ...step.details.map((detail) => make("p", { dir: "auto" }, detail)),
    ...(step.decision ? [scoresView(step.decision)] : []),
  ];
  const body = more.length
    ? make("details", {}, make("summary", {}, head), more)
    : make("div", {}, head);
  return make("li", { className: step.node }, body);
}

function evidenceView(evidence) {
  const context = (text) => text && make("span", { className: "context" }, text);
  return make(
    "figure", {},
    make(
      "blockquote", { dir: "auto" },
      context(evidence.before),
      make("span", { className: "cited" }, marked(evidence.text, evidence.marks)),
      context(evidence.after),
    ),
    make("figcaption", {}, evidence.locator),
  );
}

function marked(text, marks) {
  // Marks count code points, where a JavaScript string counts UTF-16 units.
  const characters = Array.from(text);
  const between = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let done = 0;
  for (const [start, end] of [...marks].sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    parts.push(between(done, from), make("mark", {}, between(from, end)));
    done = end;
  }
  return [...parts, between(done)];
}

function scoresView({ chosen, runners_up, budget_left }) {
  const row = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  const numbers = (score) => [score.total, score.gain, score.cost, score.lookahead];
  return make(
    "table", { className: "scores" },
    make("caption", {}, `Budget left: ${budget_left}`),
    row("th", ["Operation", "Score", "Gain", "Cost", "Ahead"]),
    [chosen, ...runners_up].filter(Boolean).map((score) =>
      row("td", [score.operation.replaceAll("_", " "), ...numbers(score).map((n) => n.toFixed(2))]),
    ),
  );
}
