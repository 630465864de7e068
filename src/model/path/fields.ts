/** The fields of a decoded body, as a path sees them. */
import { toBase64, toLatin1 } from '../../base/bytes';
import { formatBytes } from '../../base/text';
import type { Decoded } from '../body/decoded';
import { maxUnpackedBytes, packingOf } from '../body/packing';
import { markup } from '../body/unspelt';
import { type BodyValue, numberText, valueJson } from '../body/value';
import { declares } from './declared';
import type { JsonPath } from './jsonPath';
import { allAt, type FieldTree } from './select';

/** Why a body gives no answer. */
export type Unread = keyof typeof unreadReasons;

export const unreadReasons = {
  cut: 'the broker gives only a part',
  undecodable: 'unreadable, for a malformed body',
  'gzip-broken': 'gzip that does not unpack',
  'gzip-limit': `gzip or zlib that unpacks past the limit of ${formatBytes(maxUnpackedBytes)}`,
  'too-large': 'a body past a limit of size, values or nesting',
  'no-type': 'bytes that fit no format, and no .proto or .avsc file in the workspace',
  packed: 'packed in a way that cannot be unpacked',
  'other-type': 'its type lacks that field, and may not be the one that wrote it',
  'doubtful-type': 'its type may not be the one that wrote it, or lacks some of its fields',
  incomparable: 'the path leads to a record, or to a number where a date was asked for',
  ambiguous: 'several types fit: name one under "bodies" in the connection file',
  masked: 'masking hides the body',
};

export const guessAdvice =
  'Another type may give other values: name the right one under "bodies" in the connection file.';

/** Likeliest first. Text and plain bytes have none. */
export function treesOf(decoded: Decoded): readonly FieldTree[] {
  const { reading, readings, certain, format, type } = decoded;
  if (reading) return certain ? [reading] : readings;
  const { value } = decoded;
  return value === undefined ? readings : [{ format, type, value }, ...readings];
}

/** What went wrong in decoding it, as far as it has been read. */
export function faultOf({ fault, body, packing }: Decoded): Unread | null {
  if (!fault) return null;
  const stayedPacked = !packing && 'bytes' in body && packingOf(body.bytes);
  if (fault.kind === 'limit') return stayedPacked ? 'gzip-limit' : 'too-large';
  if (fault.kind === 'unsupported') return 'packed';
  if (fault.kind === 'not-found') return 'no-type';
  return stayedPacked === 'gzip' ? 'gzip-broken' : 'undecodable';
}

/** Why finding nothing at this path proves nothing. Plain text is known to have no fields. */
export function whyUnread(decoded: Decoded, path: JsonPath): Unread | null {
  const { cut, format, type, bytes } = decoded;
  if (cut && format !== 'text') return 'cut';
  if (decoded.problem) return faultOf(decoded);
  const needsNames = () => path.some(({ key }) => key !== null && !/^\d+$/.test(key));
  // Bytes of an unknown type can pass for another format by chance.
  const isUntyped = type === null && (format === 'protobuf' ? needsNames() : decoded.reading?.weak);
  if (isUntyped || (format === 'bytes' && bytes?.length)) return 'no-type';
  return mayLackField(decoded, path) ? 'other-type' : null;
}

/** Why the body may hold a number or a symbol that neither its bytes nor the fields that were read from them show. */
export function whyUndecoded(decoded: Decoded): Unread | null {
  const { format, type, bytes, reading } = decoded;
  if (format === 'bytes') return bytes?.length && !markup.test(toLatin1(bytes)) ? 'no-type' : null;
  if (type === null && reading?.weak) return 'no-type';
  return isTypeInDoubt(decoded) ? 'doubtful-type' : null;
}

/** Whether the body may be of a type that the workspace lacks, or of a later version of its type. */
export function isTypeInDoubt({ reading, readings, disputedBy }: Decoded): boolean {
  if (!reading?.schema) return false;
  return disputedBy !== null || readings.every(({ weak, partial }) => weak === true || partial);
}

/** Whether its true type may have a field that those which fit lack. */
function mayLackField(decoded: Decoded, path: JsonPath): boolean {
  return (
    isTypeInDoubt(decoded) &&
    !decoded.readings.some(
      (each) => (each.schema && declares(each.schema.shape, path)) === true || allAt(each, path).length > 0,
    )
  );
}

/** The values at a path as text, on which all the types that fit and have the path must agree. `seen` may mask a tree. */
export function textsAt(
  decoded: Decoded,
  path: JsonPath,
  seen: (tree: FieldTree) => FieldTree | null = (tree) => tree,
): (string | null)[] | Unread {
  let agreed: (string | null)[] = [];
  for (const each of treesOf(decoded)) {
    const tree = seen(each);
    if (!tree) return 'masked';
    const texts = allAt(tree, path).map((value) => (value === null ? null : fieldText(value)));
    if (texts.length === 0) continue;
    if (agreed.length > 0 && JSON.stringify(texts) !== JSON.stringify(agreed)) return 'ambiguous';
    agreed = texts;
  }
  return agreed.length > 0 ? agreed : (whyUnread(decoded, path) ?? []);
}

/** Whether what `textsAt` gave rests on a guess at the body's type. Text that also fits a type has no field of its own. */
export function restsOnGuess({ certain, type, candidates }: Decoded, texts: readonly unknown[]): boolean {
  return !certain && (type !== null || (candidates.length > 0 && texts.length > 0));
}

/** As the viewer writes it, but a string has no quotes. */
export function fieldText(value: BodyValue): string {
  if (typeof value === 'string') return value;
  return value instanceof Uint8Array ? toBase64(value) : (numberText(value) ?? valueJson(value));
}
