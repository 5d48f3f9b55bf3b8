// What was in the question box when another question was put there.

import { byId } from "./dom.js";

const box = byId("question");
const drafts = [];
let offered = "";

function show() {
  byId("draft").hidden = drafts.length === 0;
  byId("draft-text").textContent = drafts.length ? `Your draft is kept: ${drafts.at(-1)}` : "";
}

export function replaceWith(question) {
  if (box.value.trim() && ![question, offered].includes(box.value)) drafts.push(box.value);
  box.value = offered = question;
  show();
}

/** After a question is sent. */
export function comeBack() {
  box.value = drafts.pop() ?? "";
  offered = "";
  show();
}

byId("restore-draft").onclick = () => {
  const draft = drafts.pop();
  replaceWith(draft);
  offered = "";
  box.focus();
};
