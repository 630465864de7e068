import { malformed, ValueReader } from './reader';

/** In the order of their descriptor codes, from 0x70, which is also their order in a message. */
const sections = [
  ['header', 'amqp:header:list'],
  ['deliveryAnnotations', 'amqp:delivery-annotations:map'],
  ['annotations', 'amqp:message-annotations:map'],
  ['properties', 'amqp:properties:list'],
  ['applicationProperties', 'amqp:application-properties:map'],
  ['data', 'amqp:data:binary'],
  ['sequence', 'amqp:amqp-sequence:list'],
  ['value', 'amqp:amqp-value:*'],
  ['footer', 'amqp:footer:map'],
] as const;

export type SectionName = (typeof sections)[number][0];

/** Offsets into the raw message. `valueStart` is at the format code that follows the descriptor. */
export interface SectionBounds {
  name: SectionName;
  start: number;
  valueStart: number;
  end: number;
}

/** The fields of the two list sections, in wire order. */
export const headerFields = ['durable', 'priority', 'timeToLive', 'firstAcquirer', 'deliveryCount'] as const;
export const propertyFields = [
  'messageId',
  'userId',
  'address',
  'subject',
  'replyTo',
  'correlationId',
  'contentType',
  'contentEncoding',
  'expiration',
  'timestamp',
  'groupId',
  'groupSequence',
  'replyToGroupId',
] as const;
export type FieldName = (typeof headerFields)[number] | (typeof propertyFields)[number];

export function sectionCode(name: SectionName): number {
  return 0x70 + sections.findIndex(([known]) => known === name);
}

/** Finds each section by its size alone, in time that does not depend on the size of the body. */
export function sectionBounds(raw: Uint8Array): SectionBounds[] {
  const reader = new ValueReader(raw);
  const found: SectionBounds[] = [];
  while (reader.position < raw.length) {
    const start = reader.position++;
    const name = raw[start] === 0 ? readName(reader) : undefined;
    if (!name) throw malformed(`no section starts at byte ${start}`);
    const valueStart = reader.position;
    reader.skip();
    found.push({ name, start, valueStart, end: reader.position });
  }
  return found;
}

/** The bytes of a section that holds one string or binary value, as a view; otherwise `null`. */
export function sectionPayload(raw: Uint8Array, { valueStart, end }: SectionBounds): Uint8Array | null {
  const code = raw[valueStart];
  if (code === 0xa0 || code === 0xa1) return raw.subarray(valueStart + 2, end);
  return code === 0xb0 || code === 0xb1 ? raw.subarray(valueStart + 5, end) : null;
}

function readName(reader: ValueReader): SectionName | undefined {
  const descriptor = reader.read();
  if (descriptor.type === 'ulong') return sections[Number(descriptor.value) - 0x70]?.[0];
  return descriptor.type === 'symbol' ? sections.find(([, symbol]) => symbol === descriptor.value)?.[0] : undefined;
}
