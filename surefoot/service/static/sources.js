// What the next question is to be answered from, and how.

import { byId, counted, listed, toggle } from "./dom.js";
import * as files from "./files.js";
import { info, onInfo } from "./info.js";

const locales = [...byId("locale").options].filter(({ value }) => value);
let changed, wasOwn = false;
/** The locale while no file is attached. Until a question has used it, it is meant for the next files. */
let loose = { locale: "", isUsed: false };

const pasted = () => (byId("text-field").hidden ? "" : byId("text").value.trim());
export const isOwn = (sources) => sources.files.length > 0 || sources.text;
export const mayUseWeb = () => Boolean(info?.web);

export function setUp(onChange) {
  changed = onChange;
  files.setUp(refresh);
}

onInfo((isFirst) => {
  files.setLimits(info.limits);
  byId("web-field").hidden = !info.web;
  if (isFirst) byId("web").checked = info.web && !isOwn(current());
  refresh();
});

/** As an entry keeps it: names and choices, with none of the files' or the text's content. */
export function current() {
  return {
    files: files.names(),
    text: Boolean(pasted()),
    sample: info?.corpus === "sample",
    web: byId("web").checked,
    effort: byId("effort").value,
    locale: files.names().length ? files.locale() : loose.locale,
  };
}

/** The request's fields. `sources` gets the `stamps` that tell whether its files change later. */
export async function fields(sources) {
  const { web, effort, locale, text } = sources;
  const documents = text ? [{ title: "Your text", text: pasted() }] : null;
  loose.isUsed = true;
  const [encoded, stamps] = await Promise.all([files.encoded(sources.files), files.stamps(sources.files)]);
  sources.stamps = stamps;
  return { documents, web, effort, locale: locale || null, files: encoded };
}

export function material(sources) {
  if (!isOwn(sources)) return [sources.sample ? "the sample corpus" : "the corpus"];
  const { length } = sources.files;
  const named = length > 2 ? [`${counted(length, "file")} (${sources.files[0]} … ${sources.files.at(-1)})`] : sources.files;
  return [...named, ...(sources.text ? ["pasted text"] : [])];
}

export function describe(sources) {
  const { web, effort, locale } = sources;
  return [
    listed([...material(sources), ...(web ? ["the web"] : [])]),
    effort !== "normal" && `at ${effort} effort`,
    locale && `reading tables as ${locales.find(({ value }) => value === locale)?.text ?? locale}`,
  ].filter(Boolean).join(", ");
}

/** Whether all that `earlier` was answered from is still in use. */
export function covers(now, earlier) {
  if (!isOwn(earlier)) return !isOwn(now);
  return earlier.files.every((name) => now.files.includes(name)) && (now.text || !earlier.text);
}

/** For the files with these names, or if there are none, for the corpus or the pasted text. */
export function setLocale(locale, names = files.names()) {
  if (names.length) files.setLocale(locale, names);
  else loose = { locale, isUsed: false };
  refresh();
}

function refresh() {
  const own = isOwn(current());
  if (own !== wasOwn) {
    // Words from private files go to a search engine only by a choice made with them attached.
    byId("web").checked = mayUseWeb() && !own;
    if (!own || loose.isUsed) loose.locale = "";
    wasOwn = own;
  }
  if (files.names().length && loose.locale) {
    if (!loose.isUsed) files.setLocale(loose.locale);
    loose.locale = "";
  }
  byId("locale").value = current().locale;
  const next = own ? "The service keeps no copy." : "Add or drop files to use those instead.";
  byId("scope").textContent = `Answering from ${describe(current())}. ${next}`;
  changed();
}

byId("show-options").onclick = ({ target }) => toggle(target);
byId("add-text").onclick = ({ target }) => {
  const open = toggle(target);
  target.textContent = open ? "Remove text" : "Paste text";
  if (open) byId("text").focus();
  refresh();
};
byId("locale").onchange = ({ target }) => setLocale(target.value);
byId("text").oninput = byId("options").onchange = refresh;
