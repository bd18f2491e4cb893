// node write_types.js PROGRAM FILE writes the TypeScript types of the OpenAPI document that PROGRAM
// prints. The build target dashboard_types runs it.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const scalars = {
  integer: "number",
  number: "number",
  string: "string",
  boolean: "boolean",
  null: "null",
};

function members(entries) {
  return `{\n${entries
    .map((entry) => `${entry};`)
    .join("\n")
    .replace(/^/gm, "  ")}\n}`;
}

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.enum) return schema.enum.map((name) => JSON.stringify(name)).join(" | ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.items) return `Array<${typeOf(schema.items)}>`;
  if (schema.additionalProperties)
    return `{ [key: string]: ${typeOf(schema.additionalProperties)} }`;
  if (schema.properties) {
    return members(
      Object.entries(schema.properties).map(
        ([key, value]) => `${key}${schema.required?.includes(key) ? "" : "?"}: ${typeOf(value)}`,
      ),
    );
  }
  return [schema.type]
    .flat()
    .map((type) => scalars[type] ?? "unknown")
    .join(" | ");
}

const [program, file] = process.argv.slice(2);
const { paths, components } = JSON.parse(execFileSync(program, { encoding: "utf8" }));
const named = Object.entries(components.schemas);
const reports = [];
for (const [path, { get }] of Object.entries(paths)) {
  const route = /^\/v1\/([a-z]+)$/.exec(path)?.[1];
  const schema = get?.responses[200].content["application/json"]?.schema;
  if (!route || !schema) continue;
  // An answer that the document does not name is named after its route.
  const name = schema.$ref ? typeOf(schema) : `${route[0].toUpperCase()}${route.slice(1)}Report`;
  if (!schema.$ref) named.push([name, schema]);
  reports.push(`${route}: ${name}`);
}
const declarations = [
  "// Generated from the C++ types by tools/write_types.js. Do not edit.",
  ...named.map(([name, schema]) => `export type ${name} = ${typeOf(schema)};`),
  `/** What each route answers with. */\nexport interface Reports ${members(reports)}\n`,
];
writeFileSync(file, declarations.join("\n\n"));
