/** A Java object as fields, with the JDK's own classes in plain form. */
import { formatBytes } from '../../../base/text';
import { timestampText } from '../../message/valueText';
import { bigIntOf } from '../cursor';
import type { BinaryFormat, Reading, Trial } from '../format';
import { instantText } from '../instant';
import { maxUnpackedBytes } from '../packing';
import {
  type BodyFields,
  bodyLimits,
  type BodyValue,
  decimalNumber,
  isFields,
  realNumber,
  setField,
  valueJson,
  wholeNumber,
} from '../value';
import {
  isJavaStream,
  JavaFault,
  javaLimits,
  JavaObject,
  javaTooDeep,
  javaTooMany,
  type JavaValue,
  readJava,
} from './stream';
import { timeText } from './times';

/** What an object stands for. `undefined` where it is not as its class writes it, and is then shown field by field. */
type Meaning = { same: JavaValue | undefined } | { pairs: JavaValue[] } | { plain: BodyValue | undefined };

const held =
  (...names: string[]) =>
  ({ fields }: JavaObject): Meaning => ({ same: fields.get(names.find((name) => fields.has(name)) ?? '') });
const data = ({ blocks }: JavaObject) => Buffer.concat(blocks);
const millisecondsOf = (object: JavaObject) => (data(object).length >= 8 ? data(object).readBigInt64BE() : undefined);
const timeOf = (value: JavaValue | undefined) => (typeof value === 'bigint' ? timestampText(value) : undefined);

function bigIntegerOf(object: JavaValue | undefined): bigint | undefined {
  const [magnitude, sign] =
    object instanceof JavaObject ? [object.fields.get('magnitude'), object.fields.get('signum')] : [];
  if (!(magnitude instanceof Uint8Array) || magnitude.length > bodyLimits.numberBytes) return undefined;
  return sign === -1 ? -bigIntOf(magnitude, false) : bigIntOf(magnitude, false);
}

function firstOf(items: JavaValue | undefined, count: JavaValue | undefined): JavaValue[] | undefined {
  return Array.isArray(items) && typeof count === 'number' ? items.slice(0, count) : undefined;
}

/** By the name of a class or of one of its ancestors, without `java.`. The first that matches is taken. */
const meanings: [RegExp, (object: JavaObject) => Meaning][] = [
  [
    /^(lang\.(Boolean|Character|Byte|Short|Integer|Long|Float|Double)|util\.concurrent\.atomic\.Atomic(Integer|Long|Reference))$/,
    held('value'),
  ],
  [/^math\.BigInteger$/, (object) => ({ same: bigIntegerOf(object) })],
  [
    /^math\.BigDecimal$/,
    ({ fields }) => {
      const [digits, scale] = [bigIntegerOf(fields.get('intVal')), fields.get('scale')];
      return {
        plain: digits !== undefined && Number.isInteger(scale) ? decimalNumber(digits, Number(scale)) : undefined,
      };
    },
  ],
  [
    /^lang\.StringBu(ilder|ffer)$/,
    (object) => {
      const count = object.fields.get('count') ?? (data(object).length === 4 ? data(object).readInt32BE() : undefined);
      const characters = firstOf(object.fields.get('value') ?? object.written[0], count);
      return {
        same: characters?.every((each) => typeof each === 'string' && each.length === 1)
          ? (characters as string[]).join('')
          : undefined,
      };
    },
  ],
  [
    /^sql\.Timestamp$/,
    (object) => {
      const [time, nanoseconds] = [millisecondsOf(object), object.fields.get('nanos')];
      return {
        same: time === undefined ? undefined : instantText(Math.floor(Number(time) / 1000), Number(nanoseconds) | 0),
      };
    },
  ],
  [/^util\.Date$/, (object) => ({ same: timeOf(millisecondsOf(object)) })],
  [/^util\.Calendar$/, ({ fields }) => ({ same: timeOf(fields.get('time')) })],
  [/^time\.Ser$/, (object) => ({ same: timeText(data(object)) })],
  [
    /^util\.UUID$/,
    ({ fields }) => {
      const halves = [fields.get('mostSigBits'), fields.get('leastSigBits')];
      if (!halves.every((half) => typeof half === 'bigint')) return { same: undefined };
      const hex = halves.map((half) => BigInt.asUintN(64, half).toString(16).padStart(16, '0')).join('');
      return { same: hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') };
    },
  ],
  [
    /^util\.Locale$/,
    ({ fields }) => {
      const joined = (...names: string[]) =>
        names
          .map((name) => fields.get(name))
          .filter((part): part is string => typeof part === 'string' && part !== '')
          .join('_');
      const rest = joined('script', 'extensions');
      return { same: joined('language', 'country', 'variant') + (rest && `_#${rest}`) };
    },
  ],
  [/^(util\.Currency|net\.URI)$/, held('currencyCode', 'string')],
  [
    /^util\.(ArrayList|LinkedList|ArrayDeque|HashSet|PriorityQueue|concurrent\.CopyOnWriteArrayList)$/,
    ({ written }) => ({ same: written }),
  ],
  // A comparator comes before the items, and nulls mark the end of some collections.
  [/^util\.TreeSet$/, ({ written }) => ({ same: written.slice(1) })],
  [
    /^util\.concurrent\.(ConcurrentLinked(Queue|Deque)|LinkedBlocking(Queue|Deque))$/,
    ({ written }) => ({ same: written.slice(0, -1) }),
  ],
  [/^util\.concurrent\.ConcurrentHashMap$/, ({ written }) => ({ pairs: written.slice(0, -2) })],
  [/^util\.concurrent\.ConcurrentSkipListMap$/, ({ written }) => ({ pairs: written.slice(0, -1) })],
  [/^util\.(HashMap|TreeMap|Hashtable|EnumMap|IdentityHashMap)$/, ({ written }) => ({ pairs: written })],
  [/^util\.Vector$/, ({ fields }) => ({ same: firstOf(fields.get('elementData'), fields.get('elementCount')) })],
  [
    /^util\.(Arrays\$ArrayList|EnumSet\$SerializationProxy|concurrent\.CopyOnWriteArraySet)$/,
    held('a', 'elements', 'al'),
  ],
  [/^util\.Collections\$(Unmodifiable|Synchronized|Checked)(Collection|Map)$/, held('c', 'm')],
  [/^util\.Collections\$Empty(List|Set)$/, () => ({ same: [] })],
  [/^util\.Collections\$Singleton(List|Set)$/, ({ fields }) => ({ same: [...fields.values()] })],
  [/^util\.Collections\$(Empty|Singleton)Map$/, ({ fields }) => ({ pairs: [...fields.values()] })],
  // List.of, Set.of and Map.of, of which the last has the tag 3.
  [
    /^util\.CollSer$/,
    ({ fields, written }) => ((Number(fields.get('tag')) & 0xff) === 3 ? { pairs: written } : { same: written }),
  ],
];

/** Guava's maps travel as an array of keys and one of values. */
function zipped({ fields }: JavaObject): Meaning | undefined {
  const [keys, values] = [fields.get('keys'), fields.get('values')];
  if (!Array.isArray(keys) || !Array.isArray(values) || keys.length !== values.length) return undefined;
  if (2 * keys.length > javaLimits.values) throw javaTooMany();
  return { pairs: keys.flatMap((key, at) => [key, values[at] ?? null]) };
}

/** A map of another's making writes its keys and values in turn too. As a list, they would escape masking by name. */
const writesEntries = ({ className, ancestors, written }: JavaObject) =>
  written.length % 2 === 0 &&
  [className, ...ancestors].some((name) => name.endsWith('Map') || name === 'java.util.Hashtable');

function meaningOf(object: JavaObject): Meaning | undefined {
  if (/^com\.google\.common\.collect\.Immutable(Bi|Sorted)?Map\$SerializedForm$/.test(object.className))
    return zipped(object);
  if (!object.className.startsWith('java.') || object.className.length > 100) return undefined;
  const names = [object.className, ...object.ancestors].map((name) => name.slice('java.'.length));
  return meanings.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1](object);
}

/** A stream can refer to one value many times, or to a value from within itself, so what it unfolds to is counted. */
class Unfolding {
  private values = 0;
  private size = 0;
  private readonly open: object[] = [];
  private readonly meanings = new Map<JavaObject, Meaning | undefined>();

  plain(value: JavaValue): BodyValue {
    if (++this.values > javaLimits.values) throw javaTooMany();
    if (typeof value === 'bigint') return this.counted(wholeNumber(value), value.toString(16).length);
    if (typeof value === 'number') return realNumber(value);
    if (typeof value === 'string' || value instanceof Uint8Array) return this.counted(value, value.length);
    if (value === null || typeof value === 'boolean') return value;
    if (this.open.includes(value))
      return this.plain(`(the enclosing ${Array.isArray(value) ? 'list' : value.className})`);
    if (this.open.push(value) > 2 * javaLimits.depth) throw javaTooDeep();
    const plain = Array.isArray(value) ? value.map((item) => this.plain(item)) : this.object(value);
    this.open.pop();
    return plain;
  }

  private object(object: JavaObject): BodyValue {
    if (!this.meanings.has(object)) this.meanings.set(object, meaningOf(object));
    const meaning = this.meanings.get(object);
    if (meaning && 'pairs' in meaning && meaning.pairs.length % 2 === 0) return this.map(meaning.pairs);
    if (meaning && 'same' in meaning && meaning.same !== undefined) return this.plain(meaning.same);
    if (meaning && 'plain' in meaning && meaning.plain !== undefined)
      return this.counted(meaning.plain, valueJson(meaning.plain).length);
    // The outermost class is the body's type.
    const fields: BodyFields = this.open.length > 1 ? { '@class': this.plain(object.className) } : {};
    for (const [name, item] of object.fields) setField(fields, this.counted(name, name.length), this.plain(item));
    if (object.written.length > 0 && writesEntries(object)) fields['@entries'] = this.map(object.written);
    else if (object.written.length > 0) fields['@objects'] = this.plain(object.written);
    if (object.blocks.length > 0) fields['@data'] = this.counted(this.plain(data(object)), object.blocks.length);
    return fields;
  }

  /** An object, where every key is plain and has its own text. Otherwise a list of keys with their values. */
  private map(pairs: JavaValue[]): BodyValue {
    const entries: { key: BodyValue; value: BodyValue }[] = [];
    for (let at = 0; at < pairs.length; at += 2)
      entries.push({ key: this.plain(pairs[at] ?? null), value: this.plain(pairs[at + 1] ?? null) });
    const fields: BodyFields = {};
    for (const { key, value } of entries) {
      const name = isFields(key) || Array.isArray(key) ? undefined : typeof key === 'string' ? key : valueJson(key);
      if (name === undefined || Object.hasOwn(fields, name)) return entries;
      setField(fields, name, value);
    }
    return fields;
  }

  private counted<T>(value: T, size: number): T {
    if ((this.size += size) > maxUnpackedBytes)
      throw new JavaFault(`it unfolds to more than ${formatBytes(maxUnpackedBytes)}`, true);
    return value;
  }
}

function read(trial: Trial): Reading[] {
  if (!isJavaStream(trial.bytes)) return (trial.refuse('does not start as one'), []);
  try {
    const { value, type } = readJava(trial.bytes);
    return [
      {
        format: 'java',
        type,
        schema: null,
        framing: null,
        value: new Unfolding().plain(value),
        doubt: 0,
        selfNamed: true,
      },
    ];
  } catch (error) {
    if (!(error instanceof JavaFault)) throw error;
    trial.refuse(
      error.message.replace(/^(it )?/, (it) => (it ? '' : 'is damaged: ')),
      error.isLimit,
    );
    return [];
  }
}

export const java: BinaryFormat = {
  name: 'java',
  declaredAs: /\/x-java-serialized-object$/,
  marks: isJavaStream,
  read,
};
