// The list of questions, newest first. See entry.js for what an entry holds.

import { announce, byId, counted } from "./dom.js";
import { download } from "./download.js";
import { entryView } from "./entry.js";
import * as store from "./store.js";
import * as viewer from "./viewer.js";

const MOST = 500;
const SEARCH_FROM = 6;
const shown = new Map();
/** In memory alone, the latest last. */
const deleted = [];
let actions, running, unsaved;

export const find = (id) => shown.get(id)?.entry;
export const all = () => [...shown.values()].map(({ entry }) => entry).sort((a, b) => b.at - a.at);
export const viewOf = (entry) => shown.get(entry.id).view;

/** `given` is what an entry's buttons do, and `changed`, which is told of any change to the list. */
export function setUp(given) {
  actions = { ...given, remove };
}

/** Gives the id that the next question may follow on from, as `store.load` has it. */
export async function restore() {
  const { entries, keep, followed } = await store.load().catch(() => {
    unsaved = true;
    return { entries: [], keep: false };
  });
  byId("keep").checked = keep;
  all().forEach(save);
  store.onChangeElsewhere(follow);
  entries.sort((a, b) => a.at - b.at);
  for (const entry of entries) if (!shown.has(entry.id)) show(entry, entry === entries.at(-1));
  refresh();
  return followed;
}

export function rememberFollowed(id) {
  if (byId("keep").checked) store.setFollowed(id).catch(() => {});
}

/** An entry is stored from its start, so that a reload does not lose the question. */
export function begin(entry) {
  running = entry;
  deleted.length = 0;
  byId("filter").value = "";
  for (const { view } of shown.values()) view.open = false;
  update(entry);
  const oldest = all().slice(MOST).map(({ id }) => id);
  if (oldest.length) drop(oldest);
}

export function update(entry) {
  show(entry, shown.get(entry.id)?.view.open ?? true);
  refresh();
  save(entry);
}

export function end(entry) {
  running = null;
  update(entry);
}

function save(entry) {
  if (!byId("keep").checked) return;
  store.put(entry).catch(() => {
    unsaved = true;
    refresh();
  });
}

function show(entry, open) {
  const view = entryView(entry, actions, { open, running: entry === running });
  const old = shown.get(entry.id)?.view;
  const hadFocus = old?.contains(document.activeElement);
  if (old) {
    viewer.closeIfFrom(old);
    old.replaceWith(view);
  } else {
    let next = byId("entries").firstElementChild;
    while (next && find(next.dataset.id).at > entry.at) next = next.nextElementSibling;
    byId("entries").insertBefore(view, next);
  }
  shown.set(entry.id, { entry, view });
  if (hadFocus) view.querySelector("summary").focus({ preventScroll: true });
}

function hide(ids) {
  for (const id of ids.filter((id) => id !== running?.id)) {
    if (!shown.has(id)) continue;
    viewer.closeIfFrom(shown.get(id).view);
    shown.get(id).view.remove();
    shown.delete(id);
  }
  refresh();
}

export function drop(ids) {
  hide(ids);
  store.remove(ids).catch(notErased);
}

function remove(entry) {
  deleted.push(entry);
  drop([entry.id]);
  byId("undo").focus();
  announce("Deleted.");
}

function undo() {
  const entry = deleted.pop();
  byId("filter").value = "";
  update(entry);
  viewOf(entry).querySelector("summary").focus();
  announce("Restored.");
}

function notErased() {
  if (!unsaved) alert("The browser did not erase its copy. Clear this site's data in its settings.");
}

function follow(change) {
  if (change.put) show(change.put, shown.get(change.put.id)?.view.open ?? false);
  if ("keep" in change) byId("keep").checked = change.keep;
  if (change.clear) deleted.length = 0;
  hide(change.clear ? [...shown.keys()] : (change.remove ?? []));
}

function refresh() {
  const filter = byId("filter");
  filter.hidden = shown.size < SEARCH_FROM && !filter.value;
  const words = filter.value.toLowerCase().split(/\s+/);
  let matches = 0;
  for (const { entry, view } of shown.values()) {
    const text = [entry.question, entry.result?.answer, ...entry.sources.files].join(" ").toLowerCase();
    view.hidden = !words.every((word) => text.includes(word));
    matches += !view.hidden;
  }
  byId("history").hidden = shown.size === 0;
  byId("deleted").hidden = deleted.length === 0;
  byId("deleted-text").textContent = deleted.length ? `Deleted: ${deleted.at(-1).question}` : "";
  byId("history-note").textContent = [
    filter.value && `${matches} of ${counted(shown.size, "question")}.`,
    unsaved && "This browser's storage is full or closed, so new questions go with the page. Download keeps them.",
    shown.size >= MOST && `The newest ${MOST} are kept, so each new question drops the oldest. Download keeps them.`,
  ].filter(Boolean).join(" ");
  actions.changed();
}

byId("filter").oninput = refresh;
byId("undo").onclick = undo;
byId("clear").onclick = () => {
  if (!confirm("Delete every question and answer from this browser?")) return;
  byId("filter").value = "";
  deleted.length = 0;
  hide([...shown.keys()]);
  store.clear().then(() => announce("The history is cleared."), notErased);
  byId("question").focus();
};
byId("keep").onchange = async ({ target }) => {
  const keep = target.checked;
  await store.setKeep(keep).catch(() => {
    target.checked = !keep;
    if (!keep) notErased();
  });
  if (target.checked) all().forEach(save);
  else announce("The history is no longer stored. It goes when this page closes.");
};
byId("download").onclick = () => {
  const text = JSON.stringify({ format: 1, entries: all() }, null, 2);
  download("surefoot-history.json", new Blob([text], { type: "application/json" }));
};
