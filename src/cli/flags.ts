/** A command's arguments as flags: made from their schemas, and read back into the object that the command takes. */
import { InvalidArgumentError, Option } from 'commander';
import { isSafeNumber, parse } from 'lossless-json';
import * as z from 'zod';
import { toQueuescopeError } from '../base/errors';
import { kebab } from '../engine/commands/commandLine';
import { UsageError } from './status';

type JsonSchema = z.core.JSONSchema.JSONSchema;
export type Arguments = Record<string, unknown>;

/** An argument that is reshaped as it is read has a type on one side only. */
function schemaOf(schema: z.core.$ZodType): JsonSchema {
  const side = (io: 'input' | 'output') => z.toJSONSchema(schema, { io, unrepresentable: 'any' }) as JsonSchema;
  const input = side('input');
  return (input.type ?? input.anyOf) ? input : side('output');
}

const itemOf = (schema: JsonSchema) => (schema.type === 'array' ? ((schema.items ?? {}) as JsonSchema) : schema);
const isScalar = ({ type, anyOf }: JsonSchema): boolean =>
  anyOf?.some(isScalar) ?? ['string', 'number', 'integer', 'boolean'].includes(String(type));

const isObject = ({ type }: JsonSchema) => type === 'object';

/** Writes the names of `keys` as flags, where a sentence has them in quotes or backticks. */
export function withFlags(text: string, keys: readonly string[]): string {
  return text.replace(/(?:(the )?argument )?["`](\w+)["`]/gi, (all, the: string | undefined, key: string) =>
    keys.includes(key) ? `${the ? `${the}flag ` : ''}--${kebab(key)}` : all,
  );
}

/** JSON.parse would round a long number without a word. */
function exactJson(text: string): unknown {
  return parse(text, null, (digits) => {
    if (isSafeNumber(digits)) return Number(digits);
    throw new Error(`The number ${digits} would be rounded. Write it as a string`);
  });
}

/** `tenant=acme` for a name and its value, and `maxConsumers=2` for one key of an object. */
function pairOf(text: string, { properties }: JsonSchema): object {
  const [name = '', value] = text.split(/=(.*)/s);
  if (properties?.name && properties.value) return { name, value };
  if (value === undefined) throw new InvalidArgumentError('Give KEY=VALUE, or an object in JSON.');
  return { [name]: /^(true|false|null|-?\d+(\.\d+)?)$/.test(value) ? exactJson(value) : value };
}

function valueOf(text: string, schema: JsonSchema): unknown {
  if (schema.type === 'boolean') {
    if (text === 'true' || text === 'false') return text === 'true';
    throw new InvalidArgumentError('Give true or false, or no value for true.');
  }
  if (schema.type !== 'number' && schema.type !== 'integer') return text;
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number.');
}

function placeholderOf(schema: JsonSchema): string {
  if (schema.type === 'boolean') return '[true|false]';
  if (schema.enum) return `<${schema.enum.join('|')}>`;
  if (schema.type === 'number' || schema.type === 'integer') return '<n>';
  return isScalar(schema) ? '<text>' : '<json>';
}

export function flagOf(key: string, declared: z.core.$ZodType, keys: readonly string[]): Option {
  const schema = schemaOf(declared);
  const item = itemOf(schema);
  const repeats = schema.type === 'array' || schema.type === 'object';
  const notes = [
    withFlags(schema.description ?? '', keys).replaceAll('`', ''),
    schema.type === 'array' && 'Repeat the flag for more.',
    key === 'file' && 'Any file will do here, and - is the standard stream.',
    !z.safeParse(declared, undefined).success && '(required)',
  ];
  const placeholder = key === 'file' ? '<file>' : placeholderOf(item);
  const option = new Option(`--${kebab(key)} ${placeholder}`, notes.filter(Boolean).join(' '));
  if (schema.type === 'boolean') option.preset('true');
  return option.argParser((text, before: unknown) => {
    if (repeats) return [...((before ?? []) as unknown[]), valueOf(text, item)];
    if (before !== undefined) throw new InvalidArgumentError('The flag is given twice.');
    return valueOf(text, item);
  });
}

/** Reads those values that are JSON. `input` gives standard input, for a value of `-`. */
export async function argumentsOf(shape: z.ZodRawShape, given: Arguments, input: () => Promise<string>) {
  const args: Arguments = {};
  for (const [key, declared] of Object.entries(shape)) {
    if (given[key] === undefined) continue;
    const schema = schemaOf(declared);
    const item = itemOf(schema);
    const values: unknown[] = [];
    for (const value of [given[key]].flat()) {
      // What may be a name or an object is an object where it is written as one.
      if (typeof value !== 'string' || (isScalar(item) && !(item.anyOf?.some(isObject) && value.startsWith('{')))) {
        values.push(value);
        continue;
      }
      const text = value === '-' ? await input() : value;
      try {
        // A message is read from its text, as a file is, so that its numbers keep their types.
        if (key === 'message' && z.safeParse(declared, text).success) values.push(text);
        else values.push(item.type === 'object' && !/^\s*\{/.test(text) ? pairOf(text, item) : exactJson(text));
      } catch (error) {
        throw new UsageError(`--${kebab(key)} cannot be read: ${toQueuescopeError(error).problem.replace(/\.$/, '')}.`);
      }
    }
    args[key] = schema.type === 'array' ? values : schema.type === 'object' ? Object.assign({}, ...values) : values[0];
  }
  return args;
}
