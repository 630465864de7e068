/** Several schema files may declare one name, as two versions of a record do. `schema`, the end of a path, picks one. */
import { invalid, notFound, toQueuescopeError, type QueuescopeError } from '../../../base/errors';
import { listOf } from '../../../base/text';
import type { FormatName } from '../../../model/body/formatNames';
import type { BodyReader } from '../../../model/body/reader';
import type { Schemas, SchemaType } from '../../../model/body/schema';

const endsIn = ({ file }: SchemaType, schema: string) =>
  `/${file}`.replaceAll('\\', '/').endsWith(`/${schema.replaceAll('\\', '/')}`);
const namesakes = ({ types }: Schemas, { name, format }: SchemaType) =>
  types.filter((each) => each.name === name && each.format === format);

export function versionsOf(
  reader: BodyReader,
  { type, format, schema }: { type: string; format?: FormatName; schema?: string },
): SchemaType[] {
  const versions = namesakes(reader.schemas, reader.typeNamed(type, format)).filter(
    (each) => !schema || endsIn(each, schema),
  );
  if (versions.length > 0) return versions;
  throw notFound(`No schema file whose path ends in ${schema} declares ${type}.`);
}

/** The least that names this type and no other. */
export function namingOf(schemas: Schemas, own: SchemaType) {
  const others = namesakes(schemas, own).filter(({ file }) => file !== own.file);
  const parts = own.file.split(/[\\/]/);
  const endings = parts.map((_, at) => parts.slice(-1 - at).join('/'));
  const schema =
    others.length > 0 ? endings.find((ending) => !others.some((other) => endsIn(other, ending))) : undefined;
  return { format: own.format, type: own.name, schema };
}

export function titleOf(schemas: Schemas, type: SchemaType): string {
  const { schema } = namingOf(schemas, type);
  return schema ? `${type.name} of ${schema}` : type.name;
}

/** The names of a value's fields mostly tell which type is meant. Where several take it and differ, none is guessed. */
export function soleWay<Way, Result>(
  ways: readonly Way[],
  write: (way: Way) => Result,
  { same, title }: { same: (a: Result, b: Result) => boolean; title: (way: Way) => string },
): Result {
  const errors: QueuescopeError[] = [];
  const [taken, ...others] = ways.flatMap((way) => {
    try {
      return { way, result: write(way) };
    } catch (error) {
      errors.push(toQueuescopeError(error));
      return [];
    }
  });
  if (!taken) throw errors[0] ?? invalid('The body has no fields to write.');
  if (others.every(({ result }) => same(result, taken.result))) return taken.result;
  const titles = new Set([taken, ...others].map(({ way }) => title(way)));
  throw invalid(
    `The body could be ${listOf([...titles])}, which write it differently.`,
    'Say which, with "type" or "schema".',
  );
}
