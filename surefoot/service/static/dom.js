export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so nothing from a source or a model is ever read as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

export const button = (text, onclick, properties = {}) =>
  make("button", { type: "button", onclick, ...properties }, text);

export const link = (text, onclick, properties = {}) => button(text, onclick, { className: "link", ...properties });

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** "a, b, c and 4 more" */
export function listed(names) {
  const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** The first few of `items`, and the rest behind "N more". */
export function folded(items, few, wrap = (some) => some) {
  if (items.length <= few + 1) return wrap(items);
  const rest = make("summary", {}, `${(items.length - few).toLocaleString()} more`);
  return [wrap(items.slice(0, few)), make("details", {}, rest, wrap(items.slice(few)))];
}

/** `text` with each of `marks` in a <mark>. Marks count code points, where a string counts UTF-16 units. */
export function marked(text, marks) {
  const characters = Array.from(text);
  const between = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let done = 0;
  for (const [start, end] of [...marks].sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    parts.push(between(done, from), make("mark", {}, between(from, end)));
    done = end;
  }
  return [...parts, between(done)];
}

/** Shows or hides what `opener` controls. Whether it is then shown. */
export function toggle(opener) {
  const panel = byId(opener.getAttribute("aria-controls"));
  panel.hidden = !panel.hidden;
  opener.ariaExpanded = String(!panel.hidden);
  return !panel.hidden;
}

/** For screen readers. */
export function announce(message) {
  byId("status").textContent = message;
}

export function showProblem(message, tone = "problem", id = "problem") {
  const problem = Object.assign(byId(id), { hidden: !message, className: tone });
  problem.textContent = message;
  if (message) problem.scrollIntoView({ block: "nearest" });
}

export const showNotice = (message) => showProblem(message, "notice");
