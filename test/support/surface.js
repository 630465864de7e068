/** Every name that a user's key binding, task, settings or files may rely on. `npm run surface` records it. */
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { argumentNames } from '../../src/engine/commands/command.ts';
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
  const { commands, configuration, languageModelTools } = readJson('package.json').contributes;
  const product = productFor({ connections: [] });
  const api = product.engine.api.list();
  product.dispose();
  const names = [
    ...commands.map(({ command }) => `command ${command}`),
    ...api.map(({ name }) => `command queuescope.${name}`),
    ...api.flatMap((command) => argumentNames(command).map((key) => `argument ${command.name}.${key}`)),
    ...Object.keys(configuration.properties).map((key) => `setting ${key}`),
    ...languageModelTools.map(({ name }) => `tool ${name}`),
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
