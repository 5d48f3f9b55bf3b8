export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so nothing from a source or a model is ever read as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}
