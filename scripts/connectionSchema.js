// Rewrites what is made from the zod schema of connections: npx tsx scripts/connectionSchema.js
import { readFile, writeFile } from 'node:fs/promises';
import { format, resolveConfig } from 'prettier';
import { connectionJsonSchema } from '../src/model/connection/jsonSchema.ts';

const schemaFile = new URL('../media/schemas/connections.schema.json', import.meta.url);
const contributionFile = new URL('../contributions/connections.json', import.meta.url);

async function write(file, value) {
  await writeFile(file, await format(JSON.stringify(value), { ...(await resolveConfig(file)), parser: 'json' }));
}

const schema = connectionJsonSchema();
const contribution = JSON.parse(await readFile(contributionFile, 'utf8'));
// A setting's schema cannot refer to a file, so each holds a copy of its part.
for (const key of ['connections', 'environments', 'masking']) {
  const { description, ...shape } = schema.properties[key];
  const setting = contribution.contributes.configuration.properties[`queuescope.${key}`];
  Object.assign(setting, shape, { description: setting.description ?? description });
}
await write(schemaFile, schema);
await write(contributionFile, contribution);
