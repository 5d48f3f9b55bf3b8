import { sourceOf, unreadIn } from "./cited.js";
import { folded, link, make } from "./dom.js";
import { citationsView } from "./evidence.js";
import { answerTable, rowsView } from "./rows.js";

const BASES = {
  quoted: "Quoted from the source",
  computed: "Computed by code that ran",
  perceived: "A model's reading of an image or a recording",
  derived: "Inferred from the cited premises",
};
// Each says what happened in the research. None claims that the sources lack the answer.
const CAUSES = {
  no_evidence: "none was found",
  ungrounded: "the guess could not be traced to a source",
  unsure: "the guess was not confirmed",
  rejected: "the guess failed its check",
  ambiguous: "the files leave something open",
  no_short_answer: "it has no short one",
  budget: "the work allowed for it ran out",
  beyond_model: "this model cannot do it",
  input: "the request was refused",
  file: "a file cannot be read",
  model: "the model's reply was unusable",
  model_down: "the model is not available",
  service: "an outside service is not available",
  deadline: "it took too long",
  cancelled: "the service was shut down",
  bug: "a fault in Surefoot",
};

const list = (items) => make("ul", {}, items.map((item) => make("li", { dir: "auto" }, item)));
const part = (title, className, ...content) => make("div", { className: `part ${className}` }, make("h4", {}, title), content);

export function resultView(entry, actions) {
  const { result } = entry;
  const [answered, abstained] = [result.status === "answered", result.status === "abstained"];
  const heading = [abstained ? "No answer" : "Failed", CAUSES[result.cause]].filter(Boolean).join(": ");
  const source = sourceOf(entry);
  // An answer's table already shows the output.
  const evidence = result.evidence.filter(({ locator }) => !(result.table && locator === "the code's output"));
  const said = [result.reason, ...result.warnings].join(" ");
  const skipped = [...unreadIn(entry)].filter(([name]) => !said.includes(name));
  const warnings = [...result.warnings, ...skipped.map(([, why]) => `Left out: ${why}`)];
  return [
    answered && answerView(result),
    answered && basisView(result),
    !answered && make("p", { className: "verdict" }, heading),
    !answered && make("p", { className: "reason", dir: "auto" }, withoutFlags(result.reason)),
    !answered && result.best_guess && make(
      "p", { className: "guess" },
      make("b", {}, "Best guess, unchecked: "), make("bdi", {}, result.best_guess),
    ),
    warnings.length > 0 && part("Warnings", "warnings notice", folded(warnings, 5, list)),
    result.looked_at.length > 0 && part("What was looked at", "looked-at", folded(result.looked_at, 5, list)),
    abstained && part("What to try", "advice", list(advice(entry, actions))),
    result.rows.length > 0 && part("Rows behind it", "", rowsView(result, source)),
    evidence.length > 0 && part(answered ? "Evidence" : "What was found", "", citationsView(evidence, source)),
  ];
}

/** The page offers the command line's choices of locale as buttons. */
export const withoutFlags = (reason) => reason.replace(/ ?Give --locale .*?\.(?=\s|$)/g, "");

function answerView({ answer, table }) {
  const text = make("p", { className: answer.length > 60 ? "answer long" : "answer", dir: "auto" }, answer);
  if (!table) return text;
  // A winner picked from a ranking is still the answer. A breakdown would only be said twice.
  const isWholeTable = /[,;\n]/.test(answer) && table.rows.every((row) => answer.includes(row[0]));
  return [!isWholeTable && text, ...answerTable(table)];
}

function basisView({ basis, checks }) {
  const said = `${BASES[basis]}, and validated`;
  if (!checks?.length) return make("p", { className: "basis" }, said);
  const sentences = checks.map((check) => `${check[0].toUpperCase()}${check.slice(1)}.`);
  return make("details", { className: "checks" }, make("summary", { className: "basis" }, said), list(sentences));
}

function advice(entry, actions) {
  const { result: { cause, best_guess: guess, readings = [] }, sources } = entry;
  const retry = (text, change) => link(text, () => actions.again(entry, change));
  if (cause === "ambiguous") {
    if (!readings.length) return ["Settle it in the file or in the question, and ask again."];
    return readings.map(({ label, locale }) => retry(`Read it as ${label}`, { locale }));
  }
  if (cause === "no_short_answer") return [[link("Ask for one fact", () => actions.edit(entry)), ", such as a name, a date or a number."]];
  if (cause === "beyond_model") return ["Start the service with another model."];
  return [
    sources.effort !== "high" && retry("Try harder, with more attempts", { effort: "high" }),
    [link("Reword it", () => actions.edit(entry)), " in the source's own terms, or ask for one fact at a time."],
    [link("Add the file", () => actions.addFiles(entry)), " that should hold the answer, or paste just its passage."],
    actions.mayUseWeb() && !sources.web && [
      retry("Search the web too", { web: true }), ", which sends words from it and its sources to a search engine.",
    ],
    guess && "Check the guess against the source yourself.",
  ].filter(Boolean);
}
