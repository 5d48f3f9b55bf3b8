import { call, expectOk } from "./client.js";
import { byId, make, showProblem } from "./dom.js";

const BOUNDS = { minimum: "at least", maximum: "at most", maxItems: "at most", maxLength: "length at most" };

const prose = (text = "") => text.split("`").map((part, n) => (n % 2 ? make("code", {}, part) : part));

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [make("a", { href: `#${name}` }, name)];
  }
  if (schema.anyOf) return schema.anyOf.flatMap((one, n) => [n > 0 && " or ", ...typeOf(one)]);
  if (schema.enum) return [schema.enum.join(" | ")];
  const kind = schema.items
    ? ["[", ...typeOf(schema.items), "]"]
    : [schema.format === "binary" ? "file" : schema.type];
  const bounds = Object.keys(BOUNDS).filter((name) => name in schema);
  const within = bounds.map((name) => `${BOUNDS[name]} ${schema[name]}`).join(", ");
  return [...kind, within && ` (${within})`];
}

const entry = (term, ...meaning) => [make("dt", {}, term), make("dd", {}, ...meaning)];

function fields({ properties = {}, required = [] }) {
  const rows = Object.entries(properties).flatMap(([name, field]) => entry(
    name,
    make("small", {}, typeOf(field), required.includes(name) && ", required"),
    prose(field.description),
  ));
  return make("dl", {}, rows);
}

function trial(path, method, example) {
  const ariaLabel = `Body for ${path}`;
  const value = JSON.stringify(example, null, 2);
  const body = example && make("textarea", { ariaLabel, value, rows: 12, spellcheck: false });
  const reply = make("pre", { hidden: true, tabIndex: 0 });
  const onclick = async () => {
    Object.assign(reply, { hidden: false, textContent: "Working…" });
    try {
      const headers = { "content-type": "application/json" };
      const response = await call(`.${path}`, { method, headers, body: body?.value });
      const json = response.headers.get("content-type") === "application/json";
      const text = json ? JSON.stringify(await response.json(), null, 2) : await response.text();
      reply.textContent = `${response.status}\n${text}`;
    } catch (error) {
      reply.textContent = error.message;
    }
  };
  const send = make("button", { className: "primary", onclick }, "Send");
  return make("details", {}, make("summary", {}, "Try it"), body, send, reply);
}

function route(path, method, { description, requestBody, responses }) {
  const [mediaType, content] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const statuses = Object.entries(responses).flatMap(([status, response]) => entry(
    status,
    make("small", {}, typeOf(response.content?.["application/json"]?.schema ?? {})),
    prose(response.description),
  ));
  return make(
    "section", { className: "card" },
    make("h3", {}, `${method} ${path}`),
    make("p", {}, prose(description)),
    content && make("p", {}, "Body: ", make("code", {}, mediaType), " ", typeOf(content.schema)),
    content?.schema.properties && fields(content.schema),
    make("details", {}, make("summary", {}, "Responses"), make("dl", {}, statuses)),
    (!content || content.example) && trial(path, method, content?.example),
  );
}

try {
  const api = await (await expectOk(await call("openapi.json"))).json();
  byId("reference").append(
    make("h2", {}, "Routes"),
    ...Object.entries(api.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, about]) => route(path, method.toUpperCase(), about)),
    ),
    make("h2", {}, "Objects"),
    ...Object.entries(api.components.schemas).map(([id, schema]) =>
      make("section", { id, className: "card" }, make("h3", {}, id), fields(schema)),
    ),
  );
} catch (error) {
  showProblem(error.message);
}
