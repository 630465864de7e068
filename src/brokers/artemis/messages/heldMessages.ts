/** What a browse never lists: scheduled messages, those in flight, and the groups pinned to consumers. */
import * as z from 'zod';
import { endOfJsonString } from '../../../model/body/formatJson';
import type { InFlightMessage, MessageGroup, ScheduledMessage } from '../../../model/capabilities/browsing';
import { inSlices } from '../../../base/yielding';
import { wholeNumber } from './browseRow';
import { dueTime, type MessageMap, messageMapSchema, readMessageMap } from './messageMap';
import { type QueueControl, readJsonReply, readReply } from './queueControl';
import { consumerDetails } from '../consumerDetails';
import { readList } from '../pagedList';
import { has } from '../versions';

const id = z.union([z.string(), wholeNumber]).transform(String);
const holder = { consumerID: id, connectionID: id, sessionID: id };
const consumersSchema = z.array(z.object({ ...holder, sequentialId: id }));
const groupsSchema = z.array(z.object({ ...holder, groupID: z.string(), creationTime: z.number().nullish() }));
const mapsSchema = z.array(messageMapSchema);
const deliveringSchema = z.array(z.object({ consumerName: z.string(), elements: mapsSchema }));

const pieceLength = 16 * 1024;

type Holder = Record<keyof typeof holder, string>;

export async function listScheduled(control: QueueControl): Promise<ScheduledMessage[]> {
  const reply = await control.call('listScheduledMessagesAsJSON()');
  const read = (piece: string) =>
    readJsonReply(mapsSchema, piece, 'list of scheduled messages').map((map) => ({
      row: readMessageMap(map),
      due: dueTime(map),
    }));
  return inSlices(piecesOfList(String(reply)), read, control.signal);
}

export async function listInFlight(control: QueueControl): Promise<InFlightMessage[]> {
  const reply = await control.call('listDeliveringMessagesAsJSON()');
  const holders = readJsonReply(deliveringSchema, reply, 'list of messages in flight');
  const consumers = holders.length > 0 ? await listConsumers(control) : [];
  return holders.flatMap(({ consumerName, elements }) => {
    // OpenWire ids hold colons, so the name cannot be split: it is matched against the consumers that exist.
    const consumer = consumers.find((known) => consumerName.includes(`[id=${holderKey(known)},`));
    const session = consumer?.sessionID ?? /^ServerSession\w* ?\[id=[^:]*:([^\]]*)\]/.exec(consumerName)?.[1] ?? null;
    return elements.map((map) => ({ row: readMessageMap(map), consumer: consumer?.sequentialId ?? null, session }));
  });
}

/** The map in which the broker lists one such message, unless it has moved on. */
export async function heldMap(
  control: QueueControl,
  brokerId: string,
  place: 'scheduled' | 'in-flight',
): Promise<MessageMap | undefined> {
  const isIt = ({ messageID }: MessageMap) => String(messageID) === brokerId;
  if (place === 'in-flight') {
    const reply = await control.call('listDeliveringMessagesAsJSON()');
    const holders = readJsonReply(deliveringSchema, reply, 'list of messages in flight');
    return holders.flatMap(({ elements }) => elements).find(isIt);
  }
  const pieces = piecesOfList(String(await control.call('listScheduledMessagesAsJSON()')));
  const read = (piece: string) => readJsonReply(mapsSchema, piece, 'list of scheduled messages').filter(isIt);
  return (await inSlices(pieces, read, control.signal))[0];
}

export async function listGroups(control: QueueControl): Promise<MessageGroup[]> {
  const groups = readJsonReply(groupsSchema, await control.call('listGroupsAsJSON()'), 'list of groups');
  const consumers = groups.length > 0 ? await listConsumers(control) : [];
  const brokerWideIds = new Map(consumers.map((consumer) => [holderKey(consumer), consumer.sequentialId]));
  return groups
    .map((group) => ({
      group: group.groupID,
      consumer: brokerWideIds.get(holderKey(group)) ?? null,
      connection: group.connectionID,
      session: group.sessionID,
      consumerSince: group.creationTime ?? null,
    }))
    .sort((a, b) => a.group.localeCompare(b.group));
}

/** These lists identify a consumer by its id within a session. This maps that to its broker-wide id. */
async function listConsumers(control: QueueControl) {
  const { node, queue, signal } = control;
  if (has(node, 'listsBothConsumerIds'))
    return readJsonReply(consumersSchema, await control.call('listConsumersAsJSON()'), 'list of consumers');
  const rows = await readList(node.management, 'Consumers', { field: 'queue', value: queue.name }, signal);
  const details = [...(await consumerDetails(node, rows, signal))];
  const consumers = details.map(([sequentialId, detail]) => ({ ...detail?.values, sequentialId }));
  return readReply(consumersSchema, consumers, 'list of consumers');
}

function holderKey({ connectionID, sessionID, consumerID }: Holder): string {
  return `${connectionID}:${sessionID}:${consumerID}`;
}

/** Cuts the text of a JSON list into shorter lists, since reading a long one at once would hold up the host. */
function* piecesOfList(text: string): Generator<string> {
  let start = 0;
  const opening = () => (start > 0 ? '[' : '');
  for (let at = 0, depth = 0; at >= 0 && at < text.length;) {
    const character = text[at];
    if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
    else if (character === ',' && depth === 1 && at - start > pieceLength) {
      yield `${opening()}${text.slice(start, at)}]`;
      start = at + 1;
    }
    at = character === '"' ? endOfJsonString(text, at) : at + 1;
  }
  yield opening() + text.slice(start);
}
