// One question with all that came of it, so that an answer can stand under no other.
//
// An entry has an `id`, the time `at`, the `question` that was put, its `sources` and `steps`; for a
// follow-up, the id that it `leansOn` until it is rewritten, and then what was `typed` and the id
// that it `follows`; and at its end a `result`, or else a `problem` or `stopped`.

import { announce, counted, link, make } from "./dom.js";
import { resultView } from "./result.js";
import { describe } from "./sources.js";
import { stepView } from "./steps.js";
import * as viewer from "./viewer.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const WIDE = matchMedia("(min-width: 50.01rem)");

export function gist({ result, stopped }) {
  if (result) return result.answer ?? (result.status === "abstained" ? "No answer" : "Failed");
  return stopped ? "Stopped" : "Not finished";
}

export function entryView(entry, actions, { open, running }) {
  const warnings = entry.result?.warnings.length > 0;
  const view = make(
    "details", { className: "entry card", open },
    make(
      "summary", {},
      make("h3", { dir: "auto" }, entry.question),
      make("span", { className: "gist", dir: "auto" }, running ? "Working…" : gist(entry)),
      warnings && make("span", { className: "flag" }, "with warnings"),
    ),
  );
  view.dataset.id = entry.id;
  view.dataset.status = running ? "running" : (entry.result?.status ?? (entry.problem ? "failed" : "stopped"));
  // Hundreds of closed entries would otherwise each lay out their rows.
  view.ontoggle = () => {
    if (!view.open) viewer.closeIfFrom(view);
    else if (view.childElementCount === 1) view.append(body(entry, actions, running));
  };
  view.ontoggle();
  return view;
}

export function addStep(view, step) {
  view.querySelector(".steps")?.append(stepView(step));
}

function body(entry, actions, running) {
  const decisions = make(
    "details", { className: "decisions", open: running || WIDE.matches },
    make("summary", {}, "Decisions"),
    make("ol", { className: "steps" }, entry.steps.map(stepView)),
  );
  return make(
    "div", { className: "body" },
    make(
      "div", {},
      make("p", { className: "note" }, `From ${describe(entry.sources)} · ${WHEN.format(entry.at)}`),
      entry.typed && make(
        "p", { className: "note typed" },
        "Rewritten from “", make("bdi", {}, entry.typed), "”. ",
        link("Edit", () => actions.edit(entry), { ariaLabel: "Edit the rewritten wording" }),
        " · ",
        link("Ask as typed", () => actions.again({ ...entry, question: entry.typed })),
      ),
      running ? clock(entry) : outcome(entry, actions),
    ),
    (running || entry.steps.length > 0) && decisions,
    !running && tools(entry, actions),
  );
}

function clock(entry) {
  const view = make("p", { className: "progress" }, "Working…");
  const timer = setInterval(() => {
    if (!view.isConnected) clearInterval(timer);
    view.textContent = `Working… ${Math.round((Date.now() - entry.at) / 1000)} s`;
  }, 1000);
  return view;
}

function outcome(entry, actions) {
  if (entry.result) return resultView(entry, actions);
  if (entry.problem) return make("p", { className: "problem" }, entry.problem);
  const why = entry.stopped ? "Stopped." : "Not finished. It is running in another tab, or its page was closed.";
  return make("p", { className: "reason" }, why);
}

function tools(entry, actions) {
  const { result } = entry;
  const copy = async ({ target }) => {
    const said = await navigator.clipboard.writeText(result.answer).then(() => "Copied", () => "Cannot copy");
    announce((target.textContent = said));
  };
  return make(
    "div", { className: "tools" },
    result?.answer && navigator.clipboard && link("Copy answer", copy),
    result && link("Follow up", () => actions.followUp(entry)),
    link("Edit", () => actions.edit(entry)),
    link("Ask again", () => actions.again(entry)),
    link("Delete", () => actions.remove(entry)),
    result && make("span", { className: "note" }, spent(result)),
  );
}

function spent({ cost, usage }) {
  return [
    `cost ${cost}`,
    counted(usage.calls, "model call"),
    counted(usage.prompt_tokens + usage.completion_tokens, "token"),
    `${usage.seconds.toFixed(1)}\u00a0s`,
  ].join(" · ");
}
