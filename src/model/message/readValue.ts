import type { Node } from 'jsonc-parser';
import { fromBase64, fromHex } from '../../base/bytes';
import { isEncodable } from '../../base/utf8';
import { parseTime } from '../../base/time';
import type { JsonSource } from './jsonSource';
import { toFileValue } from './messageFile';
import {
  fitsInteger,
  integerRanges,
  maxValueDepth,
  type IntegerType,
  type TypedValue,
  type ValueType,
} from './typedValue';

export const valueTypes: readonly ValueType[] = [
  'null',
  'boolean',
  'string',
  'symbol',
  'char',
  'uuid',
  'binary',
  'float',
  'double',
  ...(Object.keys(integerRanges) as IntegerType[]),
  'decimal32',
  'decimal64',
  'decimal128',
  'list',
  'array',
  'map',
  'described',
];

/** Reads the values of a message file. `depth` is 0 for a property, annotation or id, and more inside a list or map. */
export class FileValues {
  constructor(private readonly source: JsonSource) {}

  value(node: Node, depth = 0): TypedValue {
    switch (node.type) {
      case 'number': {
        if (/[.eE]/.test(this.source.written(node))) return this.content('double', node, depth);
        const value = this.integer('long', node);
        return { type: fitsInteger('int', value) ? 'int' : 'long', value };
      }
      case 'array':
        return this.content('list', node, depth);
      case 'object': {
        const [only, other] = this.source.members(node);
        const type = !other && valueTypes.find((type) => type === only?.[0]);
        if (type && only) return this.content(type, only[1], depth);
        if (depth > 0) return this.content('map', node, depth);
        if (only && !other) throw this.source.unknownName(only[1], 'is not an AMQP type.', only[0], valueTypes);
        throw this.source.error(node, 'must be a plain value, or name one type, as in { "long": 7 }.');
      }
      default:
        return this.content(node.type as 'null' | 'boolean' | 'string', node, depth);
    }
  }

  /** What stands after the name of a type. */
  content(type: ValueType, node: Node, depth: number): TypedValue {
    const { source } = this;
    if (depth > maxValueDepth)
      throw source.error(node, `is nested deeper than the limit of ${maxValueDepth}.`, 'limit');
    switch (type) {
      case 'null':
        if (node.type !== 'null') throw source.error(node, 'must be null.');
        return { type };
      case 'boolean':
        return { type, value: this.boolean(node) };
      case 'string':
      case 'symbol':
        return { type, value: this.string(node) };
      case 'char':
        if (node.type !== 'string' || !/^.$/su.test(node.value as string))
          throw source.error(node, 'must be one character.');
        return { type, value: node.value as string };
      case 'uuid':
        if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(this.string(node))) {
          throw source.error(node, 'must be a UUID, such as 123e4567-e89b-12d3-a456-426614174000.');
        }
        return { type, value: this.string(node).toLowerCase() };
      case 'binary':
        return { type, value: this.base64(node) };
      case 'decimal32':
      case 'decimal64':
      case 'decimal128': {
        const digits = Number(type.slice('decimal'.length)) / 4;
        const value = this.string(node).length === digits && fromHex(this.string(node));
        if (!value) throw source.error(node, `must be its IEEE 754 bits as ${digits} hex digits.`);
        return { type, value };
      }
      case 'float':
      case 'double':
        return { type, value: this.fraction(type, node) };
      case 'timestamp':
        return { type, value: this.timestamp(node) };
      case 'list':
        return { type, value: this.list(node, depth) };
      case 'map':
        return { type, value: this.map(node, depth) };
      case 'array':
        return this.array(node, depth);
      case 'described': {
        const [descriptor, value] = this.both(node, 'descriptor', 'value');
        return { type, descriptor: this.value(descriptor, depth + 1), value: this.value(value, depth + 1) };
      }
      default:
        return { type, value: this.integer(type, node) };
    }
  }

  list(node: Node, depth = 0): TypedValue[] {
    return this.source.items(node).map((item) => this.value(item, depth + 1));
  }

  map(node: Node, depth = 0): [TypedValue, TypedValue][] {
    if (node.type === 'object') {
      return [...this.source.members(node)].map(([key, value]) => [
        { type: 'string', value: key },
        this.value(value, depth + 1),
      ]);
    }
    if (node.type !== 'array') throw this.source.error(node, 'must be an object, or a list of [key, value] pairs.');
    return this.source.items(node).map((pair) => {
      const [key, value, extra] = pair.type === 'array' ? this.source.items(pair) : [];
      if (!key || !value || extra) throw this.source.error(pair, 'must be a [key, value] pair.');
      return [this.value(key, depth + 1), this.value(value, depth + 1)];
    });
  }

  boolean(node: Node): boolean {
    if (node.type !== 'boolean') throw this.source.error(node, 'must be true or false.');
    return node.value as boolean;
  }

  string(node: Node): string {
    if (node.type !== 'string') throw this.source.error(node, 'must be a string.');
    const text = node.value as string;
    if (!isEncodable(text)) throw this.source.error(node, 'holds half of a surrogate pair, which UTF-8 cannot carry.');
    return text;
  }

  /** One of some fixed words, in any letter case. */
  word<T extends string>(node: Node, words: readonly T[]): T {
    const word = words.find((word) => word === this.string(node).toLowerCase());
    if (!word) throw this.source.unknownName(node, 'has an unknown value.', this.string(node), words);
    return word;
  }

  base64(node: Node): Uint8Array {
    const bytes = fromBase64(this.string(node));
    if (!bytes) throw this.source.error(node, 'is not valid base64.');
    return bytes;
  }

  /** From a number or a string of digits, which is how a 64-bit number passes through JavaScript. */
  integer(type: IntegerType, node: Node): bigint {
    if (node.type === 'number' && !this.source.place && Math.abs(node.value as number) > Number.MAX_SAFE_INTEGER) {
      const advice = 'Write it as { "long": "digits" } or { "double": number }.';
      throw this.source.error(node, `is too large for a JavaScript number to hold exactly. ${advice}`);
    }
    const digits = /^([+-]?\d{1,40})(?:\.0+)?$/.exec(this.numberText(node))?.[1];
    if (digits === undefined || !fitsInteger(type, BigInt(digits))) {
      throw this.source.error(node, `must be a whole number from ${integerRanges[type].join(' to ')}.`);
    }
    return BigInt(digits);
  }

  timestamp(node: Node): bigint {
    if (node.type !== 'string' || /^-?\d+$/.test(this.string(node))) return this.integer('timestamp', node);
    try {
      return BigInt(parseTime(this.string(node)));
    } catch {
      throw this.source.error(node, 'must be an ISO 8601 time with its time zone, such as 2026-03-01T14:30:00Z.');
    }
  }

  private fraction(type: 'float' | 'double', node: Node): number {
    const text = this.numberText(node);
    if (/^(NaN|-?Infinity)$/.test(text)) return Number(text);
    if (!/^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text))
      throw this.source.error(node, 'must be a number, "NaN", "Infinity" or "-Infinity".');
    const value = type === 'float' ? Math.fround(Number(text)) : Number(text);
    if (!Number.isFinite(value)) throw this.source.error(node, `is too large for a ${type}.`);
    return value;
  }

  private numberText(node: Node): string {
    return node.type === 'string' ? (node.value as string) : node.type === 'number' ? this.source.written(node) : '';
  }

  private array(node: Node, depth: number): TypedValue {
    const [typeNode, items] = this.both(node, 'of', 'items');
    const of = this.word(typeNode, valueTypes);
    const value = this.source.items(items).map((item) => this.content(of, item, depth + 1));
    if (new Set(value.map(shapeOf)).size > 1) throw this.source.error(items, 'must share one descriptor and type.');
    return { type: 'array', of, value };
  }

  private both(node: Node, first: string, second: string): [Node, Node] {
    const members = this.source.members(node, [first, second]);
    const [a, b] = [members.get(first), members.get(second)];
    if (!a || !b) throw this.source.error(node, `needs both "${first}" and "${second}".`);
    return [a, b];
  }
}

function shapeOf(value: TypedValue): string {
  return value.type === 'described'
    ? JSON.stringify([toFileValue(value.descriptor), shapeOf(value.value)])
    : value.type;
}
