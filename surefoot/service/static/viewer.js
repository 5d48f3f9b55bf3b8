// The source itself: beside the answer on a wide screen, and under the citation on a narrow one.

import { call } from "./client.js";
import { announce, byId, link, make, marked } from "./dom.js";
import { choose, encode } from "./uploads.js";
import { pageView } from "./views.js";

const BESIDE = matchMedia("(min-width: 62rem)");
const ZOOMS = [1, 1.5, 2.25, 3.5];
const CACHED_VIEWS = 24;
const FINDINGS = {
  nearly: "The boxed words are not quite those of the quotation. Compare them.",
  several: "These words stand here more than once, and each place is boxed.",
  no: "The quotation was not found here. Look for it yourself.",
  needs_ocr: "Looking for the words in the picture…",
  no_ocr: "To box words in a picture, the service needs its ocr extra.",
};
const [panel, stage] = [byId("viewer"), byId("stage")];
/** By upload, its latest views by request. Finding words in a scan takes seconds. */
const cache = [];
let current, loading;
let zoom = 0;

/** For a caller's `fileOf` to throw. */
export class NotAttached extends Error {}

/**
 * `citation` has the `name` of a file, and an `evidence`, or a `row` and a `column`. `fileOf` gives
 * the `name` and `file` of the upload, which the corpus has none of, and any `note` on it.
 * The viewer stands after `anchor` on a narrow screen, and takes the focus if it has an `opener`.
 */
export function open(citation, fileOf, { anchor, opener }) {
  current?.opener?.removeAttribute("aria-current");
  opener?.setAttribute("aria-current", "true");
  if (citation.name !== current?.citation.name) zoom = 0;
  current = { citation, fileOf, anchor, opener };
  const { name, evidence } = citation;
  byId("viewer-title").textContent = name;
  byId("viewer-quote").replaceChildren(...(evidence ? marked(evidence.text, evidence.marks) : []));
  byId("viewer-tools").hidden = true;
  stage.replaceChildren();
  panel.hidden = false;
  place();
  if (opener) {
    stage.focus({ preventScroll: true });
    (BESIDE.matches ? opener : panel).scrollIntoView({ block: "nearest" });
  }
  show({});
}

export const isOpen = () => Boolean(current);

/** Whether it was open. */
export function close() {
  if (!current) return false;
  loading?.abort();
  const { opener } = current;
  const hadFocus = panel.contains(document.activeElement);
  opener?.removeAttribute("aria-current");
  current = null;
  panel.hidden = true;
  stage.replaceChildren();
  place();
  if (hadFocus) opener?.focus();
  return true;
}

export function closeIfFrom(element) {
  if (current && element.contains(current.anchor)) close();
}

/** The missing file may have been added. */
export function retry() {
  if (current?.isWaiting) show({});
}

function place() {
  document.body.classList.toggle("viewing", Boolean(current) && BESIDE.matches);
  if (current && !BESIDE.matches) current.anchor.after(panel);
  else if (panel.parentNode !== document.body) document.body.append(panel);
}

function say(...parts) {
  byId("viewer-note").replaceChildren(...parts.filter(Boolean));
}

async function fetchView(request, { name, file }, signal) {
  const key = JSON.stringify(request);
  const known = cache.find((entry) => entry.file === file && entry.key === key);
  if (known) return known.view;
  const body = { ...request, file: file ? await encode(name, file) : null };
  const view = await (await call("v1/source", body, signal)).json();
  // The corpus can change under the page.
  if (file) cache.splice(0, cache.push({ file, key, view }) - CACHED_VIEWS);
  return view;
}

/** `turn` may name a `page` and a `table`. */
async function show(turn) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const { citation, fileOf } = current;
  current.isWaiting = false;
  stage.ariaBusy = "true";
  try {
    const upload = await fileOf(citation.name);
    for (const ocr of [false, true]) {
      const view = await fetchView({ ...citation, ...turn, ocr }, upload, signal);
      const content = await pageView(view, citation.name, citation.evidence);
      signal.throwIfAborted();
      const asRead = view.paragraphs && "This is the text as Surefoot read it, without the file's layout.";
      const doubts = [upload.note, FINDINGS[view.found]].filter(Boolean);
      say(...doubts.map((doubt) => make("b", {}, `${doubt} `)), asRead);
      draw(view, content, turn);
      if (view.found !== "needs_ocr") break;
    }
  } catch (error) {
    if (signal.aborted) return;
    current.isWaiting = error instanceof NotAttached;
    stage.ariaBusy = "false";
    say(make("span", { className: current.isWaiting ? "" : "failure" }, `${error.message} `), current.isWaiting && link("Choose it", choose));
  }
}

function draw(view, content, turn) {
  const { page, pages, sheet, picture } = view;
  Object.assign(current, { view, page });
  if (!turn.page && !turn.table) current.cited = { page, table: sheet?.table };
  stage.replaceChildren(content);
  stage.ariaBusy = "false";
  byId("viewer-tools").hidden = false;
  byId("turning").hidden = pages === 1;
  byId("zooming").hidden = !picture;
  Object.assign(byId("page"), { value: page, max: pages });
  byId("pages").textContent = `of ${pages.toLocaleString()}`;
  byId("page-back").ariaDisabled = String(page === 1);
  byId("page-on").ariaDisabled = String(page === pages);
  byId("tables").hidden = !(sheet?.tables.length > 1);
  byId("tables").replaceChildren(...(sheet?.tables ?? []).map((name, n) => new Option(name, n + 1, false, n + 1 === sheet.table)));
  const isCited = page === current.cited.page && sheet?.table === current.cited.table;
  if (isCited && document.activeElement === byId("to-citation")) stage.focus({ preventScroll: true });
  byId("to-citation").hidden = isCited;
  setZoom(zoom);
  if (current.opener && !BESIDE.matches) panel.scrollIntoView({ block: "nearest" });
  if (current.opener) announce(`${current.citation.name}, page ${page} of ${pages}.`);
}

function setZoom(level) {
  zoom = Math.max(0, Math.min(level, ZOOMS.length - 1));
  byId("zoom-out").ariaDisabled = String(zoom === 0);
  byId("zoom-in").ariaDisabled = String(zoom === ZOOMS.length - 1);
  stage.style.setProperty("--zoom", ZOOMS[zoom]);
  // Not scrollIntoView, which would move the whole page too.
  const [target, frame] = [stage.querySelector(".target"), stage].map((it) => it?.getBoundingClientRect());
  if (!target) return stage.scrollTo(0, 0);
  const isInView = target.left > frame.left && target.right < frame.left + stage.clientWidth;
  stage.scrollBy(
    isInView ? 0 : target.left - frame.left - Math.max(0, stage.clientWidth - target.width) / 2,
    target.top - frame.top - Math.max(0, stage.clientHeight - target.height) / 2,
  );
}

function turnTo(wanted) {
  if (!current?.view) return;
  const { page, view: { pages, sheet } } = current;
  const next = Math.max(1, Math.min(Math.round(wanted(page)) || page, pages));
  byId("page").value = current.page = next;
  if (next !== page) show({ page: next, table: sheet?.table });
}

BESIDE.onchange = place;
byId("close-viewer").onclick = close;
byId("page-back").onclick = () => turnTo((page) => page - 1);
byId("page-on").onclick = () => turnTo((page) => page + 1);
byId("page").onchange = ({ target }) => turnTo(() => target.valueAsNumber);
byId("tables").onchange = ({ target }) => show({ table: Number(target.value) });
byId("to-citation").onclick = () => show({});
byId("zoom-in").onclick = () => setZoom(zoom + 1);
byId("zoom-out").onclick = () => setZoom(zoom - 1);
stage.onkeydown = (event) => {
  const target = byId({ ",": "page-back", ".": "page-on", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" }[event.key]);
  if (!(event.ctrlKey || event.metaKey || event.altKey)) target?.click();
};
