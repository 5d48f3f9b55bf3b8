// The files that the next question is about. They are read when it is asked, and never stored.

import { button, byId, counted, folded, listed, make, showNotice, showProblem } from "./dom.js";
import { choose, chooseFolder, encode, megabytes, receive, room, stampOf } from "./uploads.js";

/** By the name that they are sent under: the `file`, whether it came `inFolder`, the `locale` that
 * was chosen for it, and why it is `unread`. */
let files = new Map();
let limits, changed;

export const names = () => [...files.keys()];
export const get = (name) => files.get(name)?.file;

export function setUp(onChange) {
  changed = onChange;
}

export function setLimits(given) {
  limits = given;
}

export function encoded(some) {
  return Promise.all(some.map((name) => [name, files.get(name)]).map(
    async ([name, { file, inFolder }]) => ({ ...(await encode(name, file)), in_folder: inFolder }),
  ));
}

export async function stamps(some) {
  const pairs = some.map(async (name) => [name, await stampOf(name, get(name))]);
  return Object.fromEntries(await Promise.all(pairs));
}

/** A request has one locale, so there is one only if it was chosen for each of the files. */
export function locale(some = names()) {
  const chosen = new Set(some.map((name) => files.get(name).locale ?? ""));
  return chosen.size === 1 ? [...chosen][0] : "";
}

export function setLocale(chosen, some = names()) {
  for (const name of some) files.get(name).locale = chosen;
}

/** `reasons` are by name. */
export function markUnread(reasons) {
  for (const [name, reason] of reasons) if (files.has(name)) files.get(name).unread = reason;
  if (reasons.size) draw();
}

function add(added) {
  const together = new Map([...files, ...added]);
  if ([...together.values()].reduce((sum, { file }) => sum + file.size, 0) > room(limits)) {
    return showProblem(`Nothing was added: files may total ${megabytes(room(limits))}. Choose fewer or smaller ones.`);
  }
  if (together.size > limits?.files) {
    return showProblem(`Nothing was added: a question may have ${counted(limits.files, "file")}. Choose fewer.`);
  }
  const replaced = [...added.keys()].filter((name) => files.has(name));
  const notes = [
    replaced.length && `Replaced ${listed(replaced)} with what you just added.`,
    locale() && `Your choice of how to read numbers and dates does not apply to ${listed([...added.keys()])}, so it is off.`,
  ];
  set(together);
  showNotice(notes.filter(Boolean).join(" "));
}

function set(chosen) {
  files = chosen;
  showProblem("");
  draw();
  changed();
}

function draw() {
  const wasOpen = byId("files").querySelector("[open]");
  const without = (gone) => () => {
    set(new Map([...files].filter(([name]) => !gone.includes(name))));
    byId("add-files").focus();
  };
  // A bad file comes first, or it could be folded away.
  const chips = [...files].sort(([, a], [, b]) => !a.unread - !b.unread).map(([name, { unread }]) => make(
    "li", unread ? { className: "unread", title: unread } : {},
    make("bdi", {}, name),
    unread && make("small", {}, "not read"),
    button("×", without([name]), { ariaLabel: `Remove ${name}` }),
  ));
  const row = (some) => make("ul", { className: "chips" }, some);
  const everything = make("li", {}, button(`Remove all ${files.size}`, without(names())));
  const views = [folded(files.size > 2 ? [everything, ...chips] : chips, 5, row)].flat();
  if (wasOpen && views[1]) views[1].open = true;
  byId("files").replaceChildren(...views);
}

receive(byId("asking"), add, showProblem);
byId("add-files").onclick = choose;
byId("add-folder").onclick = chooseFolder;
