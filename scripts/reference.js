/** The tables of docs/commands.md. */
import * as z from 'zod';
import { commonArguments } from '../src/engine/commands/command.ts';
import { writeArguments } from '../src/engine/commands/actionCommand.ts';
import { selectionArguments } from '../src/features/repair/selection.ts';

const schemaOf = (schema, io) => z.toJSONSchema(schema, { io, unrepresentable: 'any' });
const code = (text) => text && `\`${text}\``;
const table = (...rows) =>
  [rows[0], rows[0].map(() => '---'), ...rows.slice(1)].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** "name, rows: [{ref}], reason?", with the values that an argument may have. */
function keysOf({ properties, required = [] }, withValues) {
  const inner = (schema) => {
    if (schema.title) return schema.title;
    if (schema.enum && withValues) return schema.enum.join('/');
    if (schema.items) return inner(schema.items) && `[${inner(schema.items)}]`;
    return Object.keys(schema.properties ?? {}).length > 0 ? `{${keysOf(schema, withValues)}}` : '';
  };
  return Object.entries(properties)
    .map(([key, schema]) => `${key}${required.includes(key) ? '' : '?'}${inner(schema) && `: ${inner(schema)}`}`)
    .join(', ');
}

function argumentsOf({ arguments: shape }) {
  const selects = shape.refs === selectionArguments.refs;
  const shared = { ...writeArguments, ...(selects && selectionArguments) };
  const own = Object.fromEntries(Object.entries(shape).filter(([key, schema]) => schema !== shared[key]));
  return [selects && 'a selection', code(keysOf(schemaOf(z.object(own), 'input'), true))].filter(Boolean).join(', ');
}

function resultOf({ result }) {
  if (!result) return '';
  const schema = schemaOf(result, 'output');
  if (schema.title) return `a ${schema.title}`;
  // The page says once that a result with `complete` may have a `reason`, and that every list has both.
  const { reason, complete, rows, ...rest } = schema.properties;
  if (!rows)
    return code(`{${keysOf({ ...schema, properties: complete ? { ...rest, complete } : schema.properties })}}`);
  const row = rows.items.title ? `a list, each a ${rows.items.title}` : `a list of ${code(`{${keysOf(rows.items)}}`)}`;
  return [row, code(keysOf({ ...schema, properties: rest }))].filter(Boolean).join(', with ');
}

/** By the name of the marker that each table follows. */
export function referenceTables({ engineCommands, actionCommands, editorCommands }) {
  const { connectionId, ...common } = commonArguments;
  const described = (heading, shape) =>
    table([heading, 'Meaning'], ...Object.entries(shape).map(([key, { description }]) => [code(key), description]));
  const start = (command) => [code(command.name), command.description, argumentsOf(command)];
  const withResults = (commands) =>
    table(
      ['Command', 'What it does', 'Arguments', 'Result'],
      ...commands.map((each) => [...start(each), resultOf(each)]),
    );
  return {
    common: described('Every command takes', common),
    commands: withResults(engineCommands),
    selection: described('A selection', selectionArguments),
    writes: table(['Command', 'What it does', 'Arguments'], ...actionCommands.map(start)),
    editor: withResults(editorCommands.filter((command) => command.arguments)),
  };
}

/** Replaces what lies between `<!-- generated: NAME -->` and the next `prettier-ignore-end`. */
export function withTables(page, tables) {
  return Object.entries(tables).reduce((text, [name, rows]) => {
    const place = new RegExp(`(<!-- generated: ${name} -->\\n)[^]*?(<!-- prettier-ignore-end -->)`);
    if (!place.test(text)) throw new Error(`docs/commands.md has no marker for the table "${name}".`);
    return text.replace(place, (_, start, end) => `${start}\n${rows}\n\n${end}`);
  }, page);
}
