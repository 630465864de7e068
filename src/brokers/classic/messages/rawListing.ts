import type { MessagePlace, OpenedMessage } from '../../../model/capabilities/browsing';
import type { RawSection } from '../../../model/message/rawMetadata';
import type { Queue } from '../../../model/topology';
import { wireFormOf } from '../../../transport/wireForm';
import { browseRowSections, wireSections } from '../../rawMetadata';
import type { ClassicNode } from '../node';
import { originAnnotation } from './brokerKeys';
import { listIds, pair } from './listing';
import { readBrokerId } from './messageIds';
import { selectIds } from './selectors';

/** Without the annotation in which we note a dead letter's origin. */
function ofAmqp(raw: Uint8Array): RawSection[] {
  return wireSections(raw)
    .map(({ title, fields }) => ({ title, fields: fields.filter(({ name }) => name !== originAnnotation) }))
    .filter(({ fields }) => fields.length > 0);
}

/** Without OpenWire, an encoded message may be one that we made from its row, so the row comes first. */
export async function rawMetadataOf(
  node: ClassicNode,
  queue: Queue,
  { row, raw }: OpenedMessage,
  place: MessagePlace,
  signal: AbortSignal,
): Promise<RawSection[]> {
  const { jmsId, mark } = readBrokerId(row.brokerId);
  if (raw && wireFormOf(raw) === 'openwire') return wireSections(raw);
  if (raw && mark === 'beyond') return ofAmqp(raw);
  if (place !== 'waiting') return [];
  const listed = pair([row], await listIds(node, queue, selectIds([jmsId]), signal)).get(row);
  // The schema has read each table of properties as its entries.
  const asGiven = ([name, value]: [string, unknown]) =>
    [
      name,
      name.endsWith('Properties') && Array.isArray(value) ? Object.fromEntries(value as [string, unknown][]) : value,
    ] as const;
  if (!listed) return [];
  const source = Object.fromEntries(Object.entries(listed.source).map(asGiven));
  return [...browseRowSections(source), ...(raw && listed.nativeStart ? ofAmqp(raw) : [])];
}
