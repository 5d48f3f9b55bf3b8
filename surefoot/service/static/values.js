// A cell's value as text, and what the user types as a value of the column's type.

const UNIT = String.raw`[\p{L}\p{Sc}% ]*`;
// A lone comma could be a decimal mark, so commas count as grouping only beside a point or another.
const FIGURE = String.raw`-?(?:\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,})`;
const NUMBER = new RegExp(`^(${UNIT})(${FIGURE})(${UNIT})$`, "u");

export const HINTS = {
  text: "",
  number: "A number, such as 1234.5",
  date: "A date, such as 2025-12-31",
  yes_no: "Yes or no",
  choice: "One of the options",
  list: "Items, with ; between them",
};

export function textOf({ value, unit }) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return Array.isArray(value) ? value.join("; ") : [value, unit].filter((part) => (part ?? "") !== "").join(" ");
}

export const optionsOf = ({ type, options }) => (type === "yes_no" ? ["Yes", "No"] : options);

const READERS = {
  text: (text) => ({ value: text }),
  list: (text) => ({ value: text.split(";").map((item) => item.trim()).filter(Boolean) }),
  number(text, _, isGuess) {
    const [, before, figure, after] = NUMBER.exec(text) ?? [];
    const value = Number(figure?.replaceAll(",", ""));
    // A file's 1.250 may be 1250. What the user types has a decimal point, as the hint says.
    if (!Number.isFinite(value) || (isGuess && /^-?[1-9]\d{0,2}\.\d{3}$/.test(figure))) return;
    return { value, unit: `${before.trim()} ${after.trim()}`.trim() };
  },
  date: (text) => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) && { value: text },
  yes_no: (text) => /^(y|yes|n|no)$/i.test(text) && { value: /^y/i.test(text) },
  choice(text, { options }) {
    const value = options.find((option) => option.toLowerCase() === text.toLowerCase());
    return value && { value };
  },
};

/** Gives `{value, unit}`, or nothing if it is not of the type. No text means that the file states none. */
export const read = (text, field, isGuess) => (text ? READERS[field.type](text, field, isGuess) : { value: null });
