/** Makes package.json's contributions, the command reference and the connection file's schema from the manifests. */
import { readFile, writeFile } from 'node:fs/promises';
import * as z from 'zod';
import { actionCommand } from '../src/engine/commands/actionCommand.ts';
import { treeMenusOf } from '../src/engine/writes/actionLook.ts';
import { manifests as features } from '../src/features/manifests.ts';
import { connectionJsonSchema } from '../src/model/connection/jsonSchema.ts';
import { manifest as workbench } from '../src/workbench/manifest.ts';
import { referenceTables, withTables } from './reference.js';

const manifests = [workbench, ...features];
const all = (key) => manifests.flatMap((manifest) => manifest[key] ?? []);
const named = (key) => all(key).flatMap(Object.entries);
const read = (file) => readFile(new URL(`../${file}`, import.meta.url), 'utf8');
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const engineCommands = all('commands');
const editorCommands = named('editorCommands').map(([name, command]) => ({ name, ...command }));
const actionCommands = all('actions').map(actionCommand);
const nounlessCommands = all('actions')
  .filter(({ withoutNoun }) => withoutNoun)
  .map(({ withoutNoun, ...action }) => ({
    ...withoutNoun,
    palette: false,
    menus: treeMenusOf(action, withoutNoun.name),
  }));
export const commands = [...engineCommands, ...actionCommands, ...editorCommands, ...nounlessCommands];

/** The editor derives the rest from what package.json lists. The start-up code makes a stub of each command here too. */
const activationEvents = [
  'onUri',
  'onStartupFinished',
  'onWebviewPanel:queuescope.page',
  'onFileSystem:queuescope-draft',
  ...commands.filter(({ unlisted }) => unlisted).map(({ name }) => `onCommand:queuescope.${name}`),
];

function merge(into, from) {
  for (const [key, value] of Object.entries(from)) {
    if (Array.isArray(value)) into[key] = [...(into[key] ?? []), ...value];
    else if (typeof value === 'object' && value !== null) into[key] = merge(into[key] ?? {}, value);
    else into[key] = value;
  }
  return into;
}

/** Without what zod states and JSON Schema assumes anyway. */
function jsonSchema(schema) {
  const override = ({ jsonSchema: part }) => {
    if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    for (const key of ['properties', 'additionalProperties']) if (JSON.stringify(part[key]) === '{}') delete part[key];
  };
  return { ...z.toJSONSchema(schema, { override }), $schema: undefined };
}

function commandContribution({ name, title, icon, palette, menus = [], keybinding }) {
  const command = `queuescope.${name}`;
  const entries = [...(palette === undefined ? [] : [{ menu: 'commandPalette', when: String(palette) }]), ...menus];
  return [
    { commands: [{ command, title, category: 'Queuescope', icon: icon && `$(${icon})` }] },
    ...entries.map(({ menu, ...entry }) => ({ menus: { [menu]: [{ command, ...entry }] } })),
    keybinding ? { keybindings: [{ command, ...keybinding }] } : {},
  ];
}

function toolContribution({ name, referenceName, title, description, modelDescription, input }) {
  return {
    name: `queuescope_${name}`,
    toolReferenceName: referenceName,
    displayName: title,
    userDescription: description,
    modelDescription,
    canBeReferencedInPrompt: true,
    icon: '$(inbox)',
    tags: ['queuescope', 'messaging'],
    inputSchema: jsonSchema(input),
  };
}

function contributions() {
  const properties = Object.fromEntries(
    named('settings').map(([key, schema]) => [`queuescope.${key}`, jsonSchema(schema)]),
  );
  return [
    ...commands.filter(({ unlisted }) => !unlisted).flatMap(commandContribution),
    ...all('contributes'),
    { configuration: { properties }, languageModelTools: all('tools').map(toolContribution) },
  ].reduce(merge, {});
}

/** The files that differ from what the manifests say, each with the text that it should have. */
export async function staleFiles() {
  const updates = {
    'package.json': (text) => json({ ...JSON.parse(text), activationEvents, contributes: contributions() }),
    'docs/commands.md': (text) => withTables(text, referenceTables({ engineCommands, actionCommands, editorCommands })),
    'media/schemas/connections.schema.json': () => json(connectionJsonSchema()),
  };
  const stale = [];
  for (const [file, update] of Object.entries(updates)) {
    // Git may have checked it out with CRLF.
    const before = (await read(file)).replaceAll('\r\n', '\n');
    const text = await update(before);
    if (text !== before) stale.push({ file, text });
  }
  return stale;
}

export async function writeGenerated() {
  for (const { file, text } of await staleFiles()) await writeFile(new URL(`../${file}`, import.meta.url), text);
}
