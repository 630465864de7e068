import { groupBy } from '../../base/groupBy';
import type { SchemaFormat, Schemas, SchemaType } from './schema';

const indexes = new WeakMap<Schemas, TypeIndex>();
const lastPart = (name: string) => name.slice(name.lastIndexOf('.') + 1);

/** The workspace's types by name. Several may share one: two versions of a record, or a message and a record. */
export class TypeIndex {
  readonly byFormat: Record<SchemaFormat, SchemaType[]>;
  /** The Protobuf types that have a given series of tags, as found so far. */
  readonly byTags = new Map<string, SchemaType[]>();
  private readonly byName = new Map<string, SchemaType[]>();
  private readonly byLastPart: Map<string, SchemaType[]>;

  private constructor(readonly types: readonly SchemaType[]) {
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
    const index = indexes.get(schemas) ?? new TypeIndex(schemas.types);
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
}
