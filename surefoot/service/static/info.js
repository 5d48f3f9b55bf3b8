// What the service says of itself: its model, its corpus and its limits.

import { call } from "./client.js";
import { byId } from "./dom.js";

const RETRY_MS = 3000;
const listeners = [];
export let info;

export const onInfo = (listener) => listeners.push(listener);

/** The operator may have indexed a folder since the page was opened, so it can be asked for again. */
export async function loadInfo(signal) {
  const isFirst = !info;
  info = await (await call("v1/info", null, signal)).json();
  byId("about").textContent = `Model ${info.model} · web ${info.web ? "on" : "off"} · version ${info.version}`;
  for (const listener of listeners) listener(isFirst);
}

async function keepTrying() {
  while (!info) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    if (!info) await loadInfo().catch(() => {});
  }
}

/** Settles once any key has been given, with what went wrong, if anything did. */
export const firstContact = loadInfo().catch((error) => {
  keepTrying();
  return `${error.message} The page keeps trying.`;
});
