import { byId } from "./dom.js";

// Kept in memory alone, so it is gone when the page is.
let key = "";
const waiting = new Set();

/** GET, or POST `body` as JSON. Asks for the API key whenever the service wants one. */
export async function call(path, body, signal) {
  const json = body && JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
  for (;;) {
    const sent = key;
    const response = await fetch(path, {
      method: json ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(sent && { authorization: `Bearer ${sent}` }) },
      body: json,
      signal,
    }).catch(() => {
      throw new Error("The service does not answer. Check that it is running.");
    });
    if (response.ok) return response;
    if (response.status !== 401) throw Object.assign(new Error(await whyRefused(response)), { status: response.status });
    if (key === sent) await askForKey(Boolean(sent), signal);
  }
}

async function whyRefused(response) {
  const { detail } = await response.json().catch(() => ({}));
  return typeof detail === "string" ? detail : `The service, or a proxy before it, failed with status ${response.status}.`;
}

/** Each Server-Sent Event as [name, value]. EventSource can neither POST nor send a key. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  // A broken connection ends the events, as a closed one does.
  for (let read; !(read = await reader.read().catch(() => ({ done: true }))).done; ) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const found = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

function askForKey(wasRefused, signal) {
  signal?.throwIfAborted();
  byId("unlock").hidden = false;
  byId("key").ariaInvalid = String(wasRefused);
  byId("key-note").className = wasRefused ? "problem" : "note";
  byId("key-note").textContent = wasRefused ? "That key was refused." : "This service needs a key.";
  byId("key").focus();
  byId("key").select();
  return new Promise((resolve, reject) => {
    waiting.add(resolve);
    signal?.addEventListener("abort", () => {
      waiting.delete(resolve);
      byId("unlock").hidden = waiting.size === 0;
      reject(signal.reason);
    });
  });
}

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  const typed = byId("key").value.trim();
  if (!typed) return byId("key").focus();
  // A header carries bytes, one to a character.
  key = String.fromCharCode(...new TextEncoder().encode(typed));
  byId("key").value = "";
  byId("unlock").hidden = true;
  byId(byId("asking").hidden ? "column-question" : "question").focus();
  for (const resolve of waiting) resolve();
  waiting.clear();
};
