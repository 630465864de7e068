/** What management lists of one message, as it lists it. Rows do not keep that, since there may be 200,000 of them. */
import * as z from 'zod';
import type { Field, MessageRow } from '../../../model/message/message';
import type { RawSection } from '../../../model/message/rawMetadata';
import { browseRowSections, listedSections } from '../../rawMetadata';
import { stringField } from './browseRow';
import { heldMap } from './heldMessages';
import { filterForRow } from './narrowFilter';
import { type QueueControl, readReply } from './queueControl';

const pageSchema = z.array(z.looseObject({ messageID: z.string() }));
const pageRows = 200;

function markCut(field: Field): Field {
  const { name, value } = field;
  if (value.type === 'string') return { ...field, ...stringField(name, value.value) };
  return value.type === 'binary' && value.value.length >= 256 ? { ...field, cut: true } : field;
}

export async function rawListing(control: QueueControl, row: MessageRow): Promise<RawSection[]> {
  const size = Math.min(pageRows, control.node.management.mostRows ?? Infinity);
  const filter = filterForRow(control.node, row);
  for (let page = 1; (page - 1) * size <= (control.queue.messageCount ?? 0); page++) {
    const reply = await control.call('browse(int,int,java.lang.String)', page, size, filter);
    const rows = readReply(pageSchema, reply, 'list of messages');
    const listed = rows.find(({ messageID }) => messageID === row.brokerId);
    if (listed) return browseRowSections(listed, markCut);
    if (rows.length < size) break;
  }
  return [];
}

export async function rawHeld(control: QueueControl, row: MessageRow, place: 'scheduled' | 'in-flight') {
  const map = await heldMap(control, row.brokerId, place);
  return map ? listedSections('Management’s listing', map, markCut) : [];
}
