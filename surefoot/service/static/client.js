import { byId } from "./dom.js";

// Kept in memory alone, so it is gone when the page is.
let key = "";

/** Like fetch, but asks for the API key and tries again whenever the service wants one. */
export async function call(path, options = {}) {
  for (;;) {
    const sent = key;
    const headers = { ...options.headers, ...(sent && { authorization: `Bearer ${sent}` }) };
    const response = await fetch(path, { ...options, headers }).catch((error) => {
      if (error.name === "AbortError") throw error;
      throw new Error("The service does not answer. Check that it is running.");
    });
    if (response.status !== 401) return response;
    if (key === sent) await askForKey(sent ? "That key was refused." : "This service needs a key.");
  }
}

export async function expectOk(response) {
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.detail ?? `The service answered ${response.status}.`);
}

/** Each Server-Sent Event as [name, value]. EventSource can neither POST nor send a key. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done; ) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const found = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

function askForKey(note) {
  const form = byId("unlock");
  form.hidden = false;
  byId("key-note").textContent = note;
  byId("key").focus();
  byId("key").select();
  return new Promise((resolve) => {
    const submit = (event) => {
      event.preventDefault();
      // A header carries bytes, one to a character.
      key = String.fromCharCode(...new TextEncoder().encode(byId("key").value.trim()));
      form.hidden = true;
      resolve();
    };
    form.addEventListener("submit", submit, { once: true });
  });
}
