// From an entry of the history to the files that it was asked of.

import { call } from "./client.js";
import { listed } from "./dom.js";
import * as files from "./files.js";
import { isOwn } from "./sources.js";
import { stampOf } from "./uploads.js";
import * as viewer from "./viewer.js";

const NOT_READ = "Not read: ";

/** By name, why each of an entry's files could not be read. A message starts with its file's name. */
export function unreadIn({ result, steps, sources }) {
  const notes = steps.filter(({ node }) => node === "prepare").flatMap(({ details }) => details);
  const messages = [
    ...notes.filter((note) => note.startsWith(NOT_READ)),
    ...(result?.cause === "file" ? result.reason.split(NOT_READ) : []),
  ].map((message) => message.replace(NOT_READ, "").trim());
  const longestFirst = [...sources.files].sort((a, b) => b.length - a.length);
  const subject = (message) => longestFirst.find((name) => message.startsWith(name))
    ?? longestFirst.find((name) => message.includes(` ${name}`));
  return new Map(messages.map((message) => [subject(message), message]).filter(([name]) => name));
}

/** Those of an entry's files that are attached with other content now. */
export async function changedSince({ files: names, stamps = {} }) {
  const same = (name) => stampOf(name, files.get(name)).then((stamp) => stamp === stamps[name], () => false);
  const known = names.filter((name) => files.get(name) && Object.hasOwn(stamps, name));
  return (await Promise.all(known.map(async (name) => ((await same(name)) ? [] : [name])))).flat();
}

/** What an entry's citations and rows need in order to be opened. */
export function sourceOf(entry) {
  const { sources, result } = entry;
  const uploadOf = (name) => sources.files.find((one) => name === one || name.startsWith(`${one}/`));
  const has = (name) => (isOwn(sources) ? Boolean(uploadOf(name)) : !name.includes("://"));

  async function fileOf(cited) {
    const name = uploadOf(cited);
    if (!name) return {};
    if (!files.get(name)) throw new viewer.NotAttached(`No copy of ${name} is kept. Add it again to see it here.`);
    const changed = await changedSince({ ...sources, files: [name] });
    return { name, file: files.get(name), note: changed.length > 0 && "This file has changed since the question was asked." };
  }

  return {
    has,
    nameOf({ place, locator }) {
      // An earlier release stored no places.
      if (place === undefined) return sources.files.find((name) => `${locator}, `.startsWith(`${name}, `));
      return place && has(place.file) && place.file;
    },
    open: (citation, opener) => viewer.open(citation, fileOf, { opener, anchor: opener.closest("figure, .part") }),
    async rows(skip, limit) {
      const unread = unreadIn(entry);
      const needed = sources.files.filter((name) => !unread.has(name));
      const missing = needed.filter((name) => !files.get(name));
      if (missing.length) throw new Error(`The other rows are read from ${listed(missing)}. Add that again.`);
      const changed = await changedSince(sources);
      if (changed.length) throw new Error(`Since this was asked, there were changes to ${listed(changed)}. Ask again.`);
      const request = { row_query: result.row_query, files: await files.encoded(needed), locale: sources.locale || null };
      return (await call("v1/rows", { ...request, skip, limit })).json();
    },
  };
}
