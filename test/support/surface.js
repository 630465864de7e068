/** Every name that a user's key binding, task, settings or files may rely on. `npm run surface` records it. */
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { root } from './paths.js';
import { productFor } from './product.js';

export const surfaceFile = path.join(root, 'test/samples/surface.json');
const readJson = (...parts) => JSON.parse(readFileSync(path.join(root, ...parts), 'utf8'));

/** The keys and fixed values of a JSON Schema, each as a path. */
function keysOf(schema, at) {
  if (typeof schema !== 'object' || schema === null) return [];
  const { properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  return [
    ...Object.entries(properties).flatMap(([key, value]) => [`${at}.${key}`, ...keysOf(value, `${at}.${key}`)]),
    ...Object.values(schema.definitions ?? schema.$defs ?? {}).flatMap((each) => keysOf(each, `${at}.*`)),
    ...(schema.enum ?? []).map((value) => `${at} = ${value}`),
    ...[items, ...anyOf, ...oneOf, ...allOf].flatMap((each) => keysOf(each, at)),
    ...keysOf(additionalProperties, `${at}.*`),
  ];
}

export function currentSurface() {
  const parts = readdirSync(path.join(root, 'contributions')).map(
    (name) => readJson('contributions', name).contributes,
  );
  const product = productFor({ connections: [] });
  const api = product.engine.api.list();
  product.dispose();
  const names = [
    ...parts.flatMap(({ commands = [] }) => commands.map(({ command }) => `command ${command}`)),
    ...api.map(({ name }) => `command queuescope.${name}`),
    ...api.flatMap(({ name, keys }) => keys.map((key) => `argument ${name}.${key}`)),
    ...parts.flatMap(({ configuration }) =>
      Object.keys(configuration?.properties ?? {}).map((key) => `setting ${key}`),
    ),
    ...parts.flatMap(({ languageModelTools = [] }) => languageModelTools.map(({ name }) => `tool ${name}`)),
    ...keysOf(readJson('media/schemas/connections.schema.json'), 'key connections'),
    ...keysOf(readJson('media/schemas/message.schema.json'), 'key message'),
  ];
  return [...new Set(names)].sort();
}

// It only ever adds: what was released stays in the record.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const recorded = JSON.parse(readFileSync(surfaceFile, 'utf8'));
  writeFileSync(surfaceFile, `${JSON.stringify([...new Set([...recorded, ...currentSurface()])].sort(), null, 2)}\n`);
}
