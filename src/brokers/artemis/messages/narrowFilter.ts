/**
 * Filters that match the given messages and as few others as possible. The same text goes to management and to a link.
 */
import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { ScanRequest } from '../../../model/capabilities/scanning';
import type { Envelope, MessageRow } from '../../../model/message/message';
import { identifier, stringLiteral } from '../../../model/selector/literal';
import { groupsOf } from '../../../base/yielding';
import { ownProperties } from './fingerprint';
import { anyIdFilter, idCondition, isBrokerId } from './messageIds';
import { annotationName, originNames } from './origin';
import { has, type Versioned } from '../versions';

/** A link's attach must fit one frame, and a broker's is 128 kB unless it was changed. */
const mostLength = 48_000;
const mostProperties = 4;
const numbersInARange = 32;

/** A link rewrites JMS names and the two delivery modes, wherever they stand. */
function isPlain(text: string): boolean {
  return text.length <= 512 && /^[ -~]+$/.test(text) && !/JMS|PERSISTENT/.test(text);
}

export function filterForRow(node: Versioned, row: MessageRow): string {
  const id = idCondition(node, row);
  // Conversion turns a symbol into a string, which would match nothing.
  const isConverted = row.protocol === 'AMQP' && !has(node, 'listsAmqpAsStored');
  const properties = ownProperties(row).flatMap(({ name, value, cut }) => {
    if (cut || !/^[a-z][\w.-]*$/i.test(name) || !isPlain(name) || /^(AMQ|m\.)/.test(name)) return [];
    if (value.type === 'int') return `${identifier(name)} = ${value.value}`;
    return value.type === 'string' && !isConverted && isPlain(value.value)
      ? `${identifier(name)} = ${stringLiteral(value.value)}`
      : [];
  });
  return [
    ...(id && isPlain(id[1]) ? [`${id[0]} = ${stringLiteral(id[1])}`] : []),
    ...(isLong(row.origin?.brokerId) ? [`(${hasOriginId(row.origin.brokerId)})`] : []),
    hasTimestamp(row.timestamp),
    ...properties.slice(0, mostProperties),
  ].join(' AND ');
}

/** '' (every message) where naming them all would take too much text. */
export function filterForRows(node: Versioned, rows: readonly MessageRow[]): string {
  const [only] = rows;
  return only && rows.length === 1 ? filterForRow(node, only) : filterForIds(node, rows);
}

/** Like `filterForRows`, by ids and times alone. */
export function filterForIds(
  node: Versioned,
  rows: readonly (Envelope & Partial<Pick<MessageRow, 'origin'>>)[],
): string {
  const ids = new Map<string, Set<string>>();
  const others = new Set<string>();
  const times = new Set<number>();
  for (const row of rows) {
    const id = idCondition(node, row);
    if (id && isPlain(id[1])) ids.set(id[0], (ids.get(id[0]) ?? new Set<string>()).add(stringLiteral(id[1])));
    else if (row.timestamp && row.messageId && Number.isSafeInteger(row.timestamp)) times.add(row.timestamp);
    else others.add(withoutId(row.origin?.brokerId, row.timestamp));
  }
  const lists = [...ids].map(([name, values]) => `${name} IN (${[...values].join(',')})`);
  const filter = [...lists, ...inRanges('AMQTimestamp', [...times].map(String)), ...others].join(' OR ');
  return filter.length > mostLength ? '' : filter;
}

/** For management only. */
export function filterForFingerprints(node: Versioned, fingerprints: readonly Fingerprint[]): string {
  const ids = new Set<string>();
  const others = new Set<string>();
  for (const { id, originId, timestamp } of fingerprints) {
    if (id !== null && isPlain(id) && has(node, 'filtersMissingId')) ids.add(id);
    else others.add(withoutId(originId, timestamp));
  }
  return [...(ids.size > 0 ? [anyIdFilter([...ids])] : []), ...others].join(' OR ');
}

/** What the broker can test of a search without losing a match. */
export function filtersForScan(node: Versioned, { from, to, messageId }: ScanRequest): string[] {
  const id = messageId?.replace(/^ID:/, '');
  // The broker spells a binary id otherwise than we do, and no filter tests its own ids.
  const byId =
    id !== undefined && isPlain(id) && !isBrokerId(id) && !id.startsWith('0x') && has(node, 'filtersMissingId');
  return [
    ...(from === undefined ? [] : [`AMQTimestamp >= ${from}`]),
    ...(to === undefined ? [] : [`AMQTimestamp <= ${to}`]),
    ...(byId ? [anyIdFilter([id])] : []),
  ];
}

/** The broker tries each term on each message. A range before each group spares it most of them, and matches no more. */
export function inRanges(name: string, numbers: string[]): string[] {
  const rising = numbers.toSorted((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
  return [...groupsOf(rising, numbersInARange)].map(
    (some) =>
      `(${name} <= ${some.at(-1)} AND ${name} >= ${some[0]} AND (${some.map((each) => `${name} = ${each}`).join(' OR ')}))`,
  );
}

function withoutId(originId: string | null | undefined, timestamp: number | null): string {
  return isLong(originId) ? hasOriginId(originId) : hasTimestamp(timestamp);
}

/** A producer can put anything under the broker's names. */
function isLong(text: string | null | undefined): text is string {
  return /^[1-9]\d{0,17}$/.test(text ?? '');
}

/** The last of these is for a message that was resent with the id as text. */
function hasOriginId(id: string): string {
  const { property, annotation } = originNames.brokerId;
  return `${property} = ${id} OR ${annotationName(annotation)} = ${id} OR ${property} = '${id}'`;
}

function hasTimestamp(timestamp: number | null): string {
  const time = timestamp ?? 0;
  return Number.isSafeInteger(time) ? `AMQTimestamp = ${time}` : 'AMQTimestamp <> 0';
}
