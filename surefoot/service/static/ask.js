import { call, events, expectOk } from "./client.js";
import { byId, make, showProblem } from "./dom.js";
import { resultView, stepView } from "./result.js";

let info = null;
let files = [];
let running = null;

const pasted = () => (byId("text-field").hidden ? "" : byId("text").value.trim());

function showScope() {
  const own = [files.length > 0 && "your files", pasted() && "your text"].filter(Boolean);
  const corpus = info?.corpus === "sample" ? "the sample corpus" : "the corpus";
  byId("scope").textContent = own.length
    ? `Answering from ${own.join(" and ")}, which the service does not keep.`
    : `Answering from ${corpus}${info?.web ? " and the web" : ""}. Add or drop files to use those instead.`;
}

function setFiles(chosen) {
  // Base64 takes four bytes for every three.
  const room = Math.floor(((info?.limits.body_bytes ?? Infinity) * 3) / 4);
  if (chosen.reduce((sum, file) => sum + file.size, 0) > room) {
    return showProblem(`Files may total ${(room / 1e6).toPrecision(2)} MB. Choose fewer or smaller ones.`);
  }
  if (chosen.length > info?.limits.files) {
    return showProblem(`A question may have ${info.limits.files} files. Choose fewer.`);
  }
  showProblem("");
  files = chosen;
  byId("files").replaceChildren(...files.map(chip));
  showScope();
}

function chip(file) {
  const onclick = () => {
    setFiles(files.filter((other) => other !== file));
    byId("add-files").focus();
  };
  const remove = make("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick }, "×");
  return make("li", {}, make("span", {}, file.name), remove);
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}. Add it again, as a file.`));
    reader.readAsDataURL(file);
  });
}

async function answer(signal) {
  const request = { question: byId("question").value, trace: false };
  if (pasted()) request.documents = [{ title: "Your text", text: pasted() }];
  request.files = await Promise.all(files.map(encoded));
  const response = await call("v1/answer/stream", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
  for await (const [name, value] of events(await expectOk(response))) {
    if (name === "result") return value;
    byId("steps").append(stepView(value));
  }
  throw new Error("The connection closed before the result came. Ask again.");
}

function setRunning(controller, status) {
  running = controller;
  document.body.classList.toggle("working", Boolean(running));
  byId("go").textContent = running ? "Stop" : "Ask";
  byId("go").formNoValidate = Boolean(running);
  byId("status").textContent = status;
}

async function ask() {
  const view = byId("result");
  showProblem("");
  view.hidden = byId("examples").hidden = true;
  byId("steps").replaceChildren();
  setRunning(new AbortController(), "Working…");
  try {
    const result = await answer(running.signal);
    view.replaceChildren(...resultView(result));
    view.dataset.status = result.status;
    view.hidden = false;
    setRunning(null, "Done.");
    // Someone already typing the next question keeps their place.
    if (byId("question").value === view.dataset.question) view.focus();
  } catch (error) {
    if (!running.signal.aborted) showProblem(error.message);
    setRunning(null, "Stopped.");
  }
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  if (running) return running.abort();
  byId("result").dataset.question = byId("question").value;
  ask();
};
byId("question").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!running) byId("ask").requestSubmit();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") running?.abort();
};
byId("add-files").onclick = () => byId("picker").click();
byId("picker").onchange = ({ target }) => {
  setFiles([...files, ...target.files]);
  target.value = "";
};
byId("add-text").onclick = ({ target }) => {
  const open = byId("text-field").hidden;
  byId("text-field").hidden = !open;
  target.ariaExpanded = String(open);
  target.textContent = open ? "Remove text" : "Paste text";
  if (open) byId("text").focus();
  showScope();
};
byId("text").oninput = showScope;
for (const example of byId("examples").querySelectorAll("button")) {
  example.onclick = () => {
    byId("question").value = example.textContent;
    byId("go").focus();
    byId("ask").requestSubmit();
  };
}
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") setFiles([...files, ...event.dataTransfer.files]);
  });
}

try {
  info = await (await expectOk(await call("v1/info"))).json();
  byId("about").textContent = `Model ${info.model} · web ${info.web ? "on" : "off"} · version ${info.version}`;
  byId("examples").hidden = info.corpus !== "sample" || byId("steps").hasChildNodes();
  byId("question").focus();
  showScope();
} catch (error) {
  showProblem(error.message);
}
