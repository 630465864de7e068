import { basename } from 'node:path';
import { notFound, type QueuescopeError } from '../../base/errors';
import { groupBy } from '../../base/groupBy';
import { didYouMean, nearest } from '../../base/suggest';
import { clip } from '../../base/text';
import type { FormatName } from './formatNames';
import type { SchemaFormat, SchemaProblem, Schemas, SchemaType } from './schema';

const indexes = new WeakMap<Schemas, TypeIndex>();
const lastPart = (name: string) => name.slice(name.lastIndexOf('.') + 1);

/** The workspace's types by name. Several may share one: two versions of a record, or a message and a record. */
export class TypeIndex {
  readonly byFormat: Record<SchemaFormat, SchemaType[]>;
  /** The Protobuf types that have a given series of tags, as found so far. */
  readonly byTags = new Map<string, SchemaType[]>();
  private readonly byName = new Map<string, SchemaType[]>();
  private readonly byLastPart: Map<string, SchemaType[]>;
  private missing: { key: string; error: QueuescopeError } | undefined;

  private constructor(
    readonly types: readonly SchemaType[],
    private readonly problems: readonly SchemaProblem[],
  ) {
    const of = (format: SchemaFormat) => types.filter((type) => type.format === format);
    this.byFormat = { protobuf: of('protobuf'), avro: of('avro') };
    this.byLastPart = groupBy(types, ({ name }) => lastPart(name));
    for (const type of types) {
      for (const name of new Set([type.name, ...(type.javaNames ?? [])])) {
        if (!this.byName.get(name)?.push(type)) this.byName.set(name, [type]);
      }
    }
  }

  static of(schemas: Schemas): TypeIndex {
    const index = indexes.get(schemas) ?? new TypeIndex(schemas.types, schemas.problems);
    indexes.set(schemas, index);
    return index;
  }

  /** Takes a full name, a Java class or a type URL. Failing those it goes by the last part, and is not `exact`. */
  named(name: string): { types: readonly SchemaType[]; exact: boolean } {
    const plain = name
      .slice(name.lastIndexOf('/') + 1)
      .trim()
      .replaceAll('$', '.')
      .replace(/^\./, '');
    const types = this.byName.get(plain);
    return types ? { types, exact: true } : { types: this.byLastPart.get(lastPart(plain)) ?? [], exact: false };
  }

  /** The types that a user means by a full name or by its end, or why there is none. */
  declared(name: string, format?: FormatName): readonly SchemaType[] | QueuescopeError {
    const { types, exact } = this.named(name);
    const found = types.filter(
      (type) => (!format || type.format === format) && (exact || type.name.endsWith(`.${name}`)),
    );
    if (found.length > 0) return found;
    // A search asks again for every body.
    const key = `${format} ${name}`;
    if (this.missing?.key === key) return this.missing.error;
    const meant =
      types[0]?.name ??
      nearest(
        name,
        this.types.map((type) => type.name),
      );
    const [broken] = this.problems;
    const cause = broken ? ` ${basename(broken.file)} has a problem: ${broken.message}` : '';
    const files = format === 'protobuf' ? '.proto' : format === 'avro' ? '.avsc' : '.proto or .avsc';
    const error = notFound(
      `No ${files} file in the workspace declares "${clip(name, 200)}".${didYouMean(meant === name ? undefined : meant)}${cause}`,
    );
    this.missing = { key, error };
    return error;
  }
}
