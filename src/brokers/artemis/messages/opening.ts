/** The whole messages behind rows. A Core message carries its row's id, and an AMQP one must be joined to its row. */
import type { GoneMessage, OpenedMessage } from '../../../model/capabilities/browsing';
import type { ScanProtocol } from '../../../model/capabilities/scanning';
import { isKind, type QueuescopeError, toQueuescopeError } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { yielder, groupsOf } from '../../../base/yielding';
import { brokerIdIn } from '../../../transport/core/record';
import { allOf } from '../filter';
import { fromCore } from './delivered';
import { guardedBrowse } from './guardedBrowse';
import { halfFor, storedProtocolOf, protocolFor } from './protocolSplit';
import { Joining } from './joining';
import { listAll } from './listing';
import { merged } from './merging';
import type { MessagingPorts } from './messagingPorts';
import { filterForRows } from './narrowFilter';
import type { QueueControl } from './queueControl';

const [rowsInAPart, mostParts] = [1000, 50];

type Results = AsyncGenerator<OpenedMessage | GoneMessage, void>;

export async function* openRows(control: QueueControl, ports: MessagingPorts, rows: readonly MessageRow[]): Results {
  const [core, amqp] = [
    rows.filter((row) => storedProtocolOf(row) === 'core'),
    rows.filter((row) => storedProtocolOf(row) === 'amqp'),
  ];
  const halves = [openHalf(control, ports, 'core', core), openHalf(control, ports, 'amqp', amqp)] as const;
  const places = new Map<string, number>();
  if (core.length > 0 && amqp.length > 0) {
    for await (const page of listAll(control, filterForRows(control.node, rows))) {
      for (const { row } of page) places.set(row.brokerId, places.size);
    }
  }
  yield* merged(halves, ({ row }) => places.get(row.brokerId) ?? -1);
}

async function* openHalf(
  control: QueueControl,
  ports: MessagingPorts,
  half: ScanProtocol,
  rows: MessageRow[],
): Results {
  if (rows.length === 0) return;
  const pending = new Map(rows.map((row) => [row.brokerId, row]));
  let protocol: ScanProtocol | QueuescopeError;
  try {
    protocol = await protocolFor(control, ports, half);
    if (protocol === 'core') yield* pickById(control, ports, pending);
  } catch (error) {
    if (!isKind(error, 'unsafe', 'not-permitted')) throw error;
    protocol = toQueuescopeError(error);
  }
  const rest = [...pending.values()];
  // A message that Core did not deliver has gone, unless it is an AMQP message whose row did not say so.
  if (protocol === 'core') yield* openHalf(control, ports, 'amqp', rest);
  else {
    const unavailableReason = typeof protocol === 'string' ? null : protocol.message;
    for (const some of partsOf(control, rest)) yield* new Joining(control, ports, half, some).run(unavailableReason);
  }
}

/**
 * Rows that no one filter can name are joined against the whole queue. Where they are a small share of it, a few
 * filters cost the broker far less. Rising ids of one priority are in the queue's order, which the parts must keep.
 */
function partsOf({ node, queue: { messageCount } }: QueueControl, rows: MessageRow[]): MessageRow[][] {
  const isFew = rows.length * 4 < (messageCount ?? 0) && rows.length <= mostParts * rowsInAPart;
  if (rows.length <= rowsInAPart || !isFew || filterForRows(node, rows) !== '') return [rows];
  const isInOrder = rows.every((row, at) => {
    const before = rows[at - 1];
    return !before || (before.priority === row.priority && BigInt(before.brokerId) < BigInt(row.brokerId));
  });
  const parts = [...groupsOf(rows, rowsInAPart)];
  return isInOrder && parts.every((some) => filterForRows(node, some) !== '') ? parts : [rows];
}

/** No filter can test the broker's id, so this narrows by what else the rows show. */
async function* pickById(control: QueueControl, ports: MessagingPorts, pending: Map<string, MessageRow>): Results {
  const rows = [...pending.values()];
  const filter = allOf(halfFor('core', rows), filterForRows(control.node, rows));
  const limit = 2 * (control.queue.messageCount ?? 0) + pending.size + 1000;
  const yieldIfDue = yielder(control.signal);
  const pass = { half: 'core', protocol: 'core', filter, expected: pending.size, limit } as const;
  for await (const batch of guardedBrowse(control, ports, pass)) {
    for (const raw of batch) {
      const row = pending.get(brokerIdIn(raw));
      if (row && pending.delete(row.brokerId)) yield fromCore(row, raw);
      await yieldIfDue();
    }
    if (pending.size === 0) return;
  }
}
