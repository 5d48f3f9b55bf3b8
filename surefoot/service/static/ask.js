// The question box, and a question's way from it to its result.

import { changedSince, unreadIn } from "./cited.js";
import { call, events } from "./client.js";
import { announce, byId, listed, randomId, showNotice, showProblem } from "./dom.js";
import * as draft from "./draft.js";
import { addStep, gist } from "./entry.js";
import * as files from "./files.js";
import * as history from "./history.js";
import { firstContact, info, loadInfo, onInfo } from "./info.js";
import { withoutFlags } from "./result.js";
import * as sources from "./sources.js";
import { choose } from "./uploads.js";
import * as viewer from "./viewer.js";

const EARLIER = 3;
const BUSY = "One question at a time. Wait for this one, or stop it.";
const box = byId("question");
const examples = [...byId("examples").querySelectorAll("button")];
let running, ended;
/** The id of the entry that the next question may lean on. */
let followed;

function follow(id) {
  history.rememberFollowed((followed = id ?? null));
}

function refresh() {
  const entry = history.find(followed);
  byId("follows").hidden = !entry;
  byId("follows-text").textContent = entry ? `May follow on from: ${entry.question}` : "";
  box.placeholder = entry ? "Ask a follow-up, or anything else" : "Ask something with one short, exact answer";
  byId("stop").hidden = !running;
  byId("go").ariaDisabled = String(Boolean(running));
  const asked = history.all().map(({ question }) => question);
  for (const example of examples) example.hidden = asked.includes(example.textContent);
  const now = sources.current();
  byId("examples").hidden = !now.sample || sources.isOwn(now) || running || examples.every(({ hidden }) => hidden);
}

/** The followed entry and those that it followed, oldest first. */
function thread(id) {
  const entries = [];
  for (let entry; entries.length < EARLIER && (entry = history.find(id)); id = entry.follows) entries.unshift(entry);
  return entries;
}

/** A model that repeats a question often gives it a capital and a question mark. */
const bare = (question) => question.toLowerCase().replace(/\s+/g, " ").replace(/ ?\?$/, "");

async function rewrite(entry, earlier, signal) {
  const pairs = earlier.map(({ question, result }) => ({
    question,
    answer: result?.answer?.slice(0, info?.limits.question_characters) ?? null,
  }));
  const response = await call("v1/follow-up", { question: entry.question, earlier: pairs }, signal);
  const whole = (await response.json()).question.trim();
  delete entry.leansOn;
  if (!whole || bare(whole) === bare(entry.question)) return;
  Object.assign(entry, { typed: entry.question, question: whole, follows: earlier.at(-1).id });
  history.update(entry);
  announce(`Rewritten as: ${whole}`);
}

/** Why a rewritten question needs the user's look before it is asked. */
function doubt({ sources: now }, earlier) {
  const last = earlier.at(-1).sources;
  if (sources.isOwn(last) && !sources.isOwn(now)) return missing(last);
  if (now.web && earlier.some((entry) => !entry.sources.web)) {
    return "This draws on a question that was kept off the web. Ask sends it to a search engine.";
  }
}

function missing(earlier) {
  const next = sources.isOwn(earlier) ? "Add that again" : "Remove what is attached";
  const [then, now] = [earlier, sources.current()].map((some) => listed(sources.material(some)));
  return `That was asked of ${then}. ${next}, or press Ask to use ${now}.`;
}

async function research(entry, fields, signal) {
  const request = { question: entry.question, trace: false, ...fields };
  for await (const [name, value] of events(await call("v1/answer/stream", request, signal))) {
    if (name === "result") return value;
    entry.steps.push(value);
    addStep(history.viewOf(entry), value);
  }
  throw new Error("The connection closed before the result came. Ask again.");
}

async function ask(question, { earlier = [], change = {} } = {}) {
  const id = randomId();
  const entry = { id, at: Date.now(), question, sources: { ...sources.current(), ...change }, steps: [] };
  if (earlier.length) entry.leansOn = earlier.at(-1).id;
  const { signal } = (running = new AbortController());
  let end;
  ended = new Promise((resolve) => (end = resolve));
  let held;
  showProblem("");
  history.begin(entry);
  announce("Working.");
  // A phone's keyboard would cover the answer.
  if (matchMedia("(pointer: coarse)").matches) box.blur();
  else box.focus({ preventScroll: true });
  byId("go").scrollIntoView({ block: "nearest" });
  try {
    const fields = await sources.fields(entry.sources);
    if ((entry.sources.sample || !info) && !sources.isOwn(entry.sources)) {
      await loadInfo(signal);
      entry.sources.sample = sources.current().sample;
    }
    if (earlier.length) await rewrite(entry, earlier, signal);
    held = entry.typed && doubt(entry, earlier);
    if (!held) entry.result = await research(entry, fields, signal);
  } catch (error) {
    if (!signal.aborted) entry.problem = error.message;
  }
  entry.stopped = !entry.result && !entry.problem;
  running = null;
  end();
  if (byId("problem").textContent === BUSY) showProblem("");
  if (entry.result && entry.result.status !== "failed") follow(id);
  files.markUnread(unreadIn(entry));
  history.end(entry);
  if (!held) tell(entry);
  else if (box.value) showNotice(`The follow-up was not asked. ${held}`);
  else {
    history.drop([id]);
    offer(entry.question, held);
  }
}

function tell(entry) {
  const { result, problem } = entry;
  const more = result?.answer ? result.warnings.map((warning) => `Warning: ${warning}`) : [result ? withoutFlags(result.reason) : problem];
  announce([`${result?.answer ? "Answer: " : ""}${gist(entry)}.`, ...more].join(" "));
  if (document.hidden) document.title = "Done · Surefoot";
  // Someone who is typing, or reading an older answer, keeps their place.
  const view = history.viewOf(entry);
  const elsewhere = box.value || byId("entries").querySelector(".entry[open] ~ .entry[open]");
  if (!elsewhere && !entry.stopped) view.querySelector(".basis, .reason, .problem")?.scrollIntoView({ block: "nearest" });
}

/** Puts a question in the box. It is asked as it stands, unless it leans on an entry. */
function offer(question, notice = "", leansOn = null) {
  follow(leansOn);
  draft.replaceWith(question);
  box.focus();
  refresh();
  showNotice(notice);
}

function isBusy() {
  if (running) showNotice(BUSY);
  return Boolean(running);
}

function submit() {
  const question = box.value.trim();
  if ((running && !question) || isBusy()) return;
  const [length, most] = [[...question].length, info?.limits.question_characters];
  box.focus();
  if (!question) return showProblem("Write a question first.");
  if (length > most) {
    return showProblem(`A question may have ${most.toLocaleString()} characters. Put long material under Paste text.`);
  }
  draft.comeBack();
  ask(question, { earlier: thread(followed) });
}

export function stop() {
  if (!running) return;
  running.abort();
  showProblem("");
  box.focus();
}

/** An entry's sources, less any file that could not be read and has been removed for it. */
function needed(entry) {
  const unread = unreadIn(entry);
  return { ...entry.sources, files: entry.sources.files.filter((name) => files.get(name) || !unread.has(name)) };
}

/** Of the same files and no others. A reading of a file's numbers is not known of an edited one. */
function askAgain(entry, { locale: chosen, ...change }, isAsItWas) {
  const [now, then] = [sources.current(), needed(entry)];
  if (sources.isOwn(entry.sources) && !sources.isOwn(then)) {
    return offer(entry.question, `Its files could not be read. Add others, or press Ask to use ${listed(sources.material(now))}.`, entry.leansOn);
  }
  if (!sources.covers(now, then)) return offer(entry.question, missing(then), entry.leansOn);
  if (chosen && isAsItWas) sources.setLocale(chosen, then.files);
  const locale = (then.files.length ? files.locale(then.files) : sources.current().locale) || (isAsItWas ? then.locale : "");
  // What was kept off the web stays off it.
  const same = { files: then.files, text: then.text, locale, web: now.web && then.web };
  ask(entry.question, { earlier: thread(entry.leansOn), change: { ...same, ...change } });
  const others = [...now.files.filter((name) => !then.files.includes(name)), ...(now.text && !then.text ? ["the pasted text"] : [])];
  if (others.length) showNotice(`Asked again without ${listed(others)}, which came later. To take that in, use Edit.`);
}

history.setUp({
  changed: refresh,
  addFiles(entry) {
    offer(entry.question);
    choose();
  },
  mayUseWeb: sources.mayUseWeb,
  edit(entry) {
    if (history.viewOf(entry).dataset.status === "running") stop();
    const then = needed(entry);
    offer(entry.question, sources.covers(sources.current(), then) ? "" : missing(then), entry.leansOn);
  },
  followUp(entry) {
    follow(entry.id);
    refresh();
    box.focus();
  },
  async again(entry, change = {}) {
    if (history.viewOf(entry).dataset.status === "running") {
      stop();
      await ended;
    }
    const isAsItWas = (await changedSince(entry.sources)).length === 0;
    if (!isBusy()) askAgain(entry, change, isAsItWas);
  },
});
sources.setUp(() => {
  refresh();
  viewer.retry();
});

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
box.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    if (!event.repeat) submit();
  } else if (event.key === "ArrowUp" && !box.value && history.all().length) {
    event.preventDefault();
    const [last] = history.all();
    offer(last.question, "", last.leansOn);
  }
};
document.onvisibilitychange = () => (document.title = "Surefoot");
byId("stop").onclick = stop;
byId("new-topic").onclick = () => offer(box.value);
for (const example of examples) example.onclick = () => ask(example.textContent);

/** Only after the first contact, so that a page that is waiting for its key shows nothing. */
export const restored = firstContact.then(async (problem) => {
  if (problem) showProblem(problem);
  onInfo(() => problem === byId("problem").textContent && showProblem(""));
  const stored = await history.restore();
  const newest = history.all().find(({ result }) => result && result.status !== "failed");
  if (followed === undefined) followed = stored === undefined ? newest?.id : stored;
  refresh();
});
