import type { Queue } from '../../model/topology';
import { queueLink, type Cell, type Fact } from '../../model/view/cells';
import { nativeFacts, onTab, type NativeField } from '../../model/view/layout';
import type { Sheet } from '../../model/stats';
import { numberIn, textIn } from '../native';
import { timeIn } from './endpoints';
import { quotaOf, spoolCell } from './layout';

const rates: NativeField[] = [
  ['Bytes/s in', 'rxByteRate', 'bytes'],
  ['Bytes/s out', 'txByteRate', 'bytes'],
  ['Average in', 'averageRxMsgRate', 'rate', 'Over the last minute'],
  ['Average out', 'averageTxMsgRate', 'rate', 'Over the last minute'],
];

const totals: NativeField[] = [
  ['Spooled', 'spooledMsgCount', 'count', 'All that it has ever taken, not its depth'],
  ['Bytes spooled', 'spooledByteCount', 'bytes'],
  ['Peak spool usage', 'msgSpoolPeakUsage', 'bytes'],
  ['Redelivered', 'redeliveredMsgCount', 'count'],
  ['Deleted', 'deletedMsgCount', 'count'],
  ['Discarded: over quota', 'maxMsgSpoolUsageExceededDiscardedMsgCount', 'count'],
  ['Discarded: too large', 'maxMsgSizeExceededDiscardedMsgCount', 'count'],
  ['Discarded: ingress off', 'disabledDiscardedMsgCount', 'count'],
];

const spent = 'Out of delivery attempts';
const deadMessages: NativeField[] = [
  ['Moved: tries', 'maxRedeliveryExceededToDmqMsgCount', 'count', spent],
  ['Moved: expired', 'maxTtlExpiredToDmqMsgCount', 'count'],
  ['Lost: tries', 'maxRedeliveryExceededToDmqFailedMsgCount', 'count', `${spent}, and the move failed`],
  ['Lost: expired', 'maxTtlExpiredToDmqFailedMsgCount', 'count', 'Expired, and the move failed'],
  ['Dropped: tries', 'maxRedeliveryExceededDiscardedMsgCount', 'count', spent],
  ['Dropped: expired', 'maxTtlExpiredDiscardedMsgCount', 'count'],
];

const configuration: NativeField[] = [
  ['Ingress on', 'ingressEnabled'],
  ['Egress on', 'egressEnabled'],
  ['Access type', 'accessType'],
  ['Durable', 'durable'],
  ['Owner', 'owner'],
  ['Permission of others', 'permission'],
  ['Largest message', 'maxMsgSize', 'bytes'],
  ['Most consumers', 'maxBindCount', 'count'],
  ['Most in flight to one', 'maxDeliveredUnackedMsgsPerFlow', 'count'],
  ['Respects TTL', 'respectTtlEnabled'],
  ['Respects priority', 'respectMsgPriorityEnabled'],
  ['Tells of discards', 'rejectMsgToSenderOnDiscardBehavior'],
  ['Partitions', 'partitionCount', 'count'],
];

/** `exists` is `null` where that could not be read. */
function deadQueueCell(name: string | null, exists: boolean | null): Cell {
  if (name === null || exists !== false) return queueLink(name);
  const hint = 'No queue has this name, so dead messages are discarded.';
  return { value: name, badges: [{ label: 'Does not exist', tone: 'warning', icon: 'warning', hint }] };
}

export function sheetOf(queue: Queue, deadQueueExists: boolean | null): Sheet {
  const { native } = queue;
  const orWord = (value: number | null, word: string, factor = 1) => (value === 0 ? word : value && value * factor);
  const settings: Fact[] = [
    ...(queue.address === null ? [] : [{ label: 'Topic', format: 'code', cell: queue.address } as const]),
    { label: 'Quota (MB)', format: 'count', cell: orWord(quotaOf(queue), 'Keeps the last message only') },
    ...nativeFacts(queue, configuration),
    { label: 'Longest stay', format: 'duration', cell: orWord(numberIn(native, 'maxTtl'), 'No limit', 1000) },
    { label: 'Delivery delay', format: 'duration', cell: orWord(numberIn(native, 'deliveryDelay'), 'None', 1000) },
  ];
  const redeliveries =
    native?.redeliveryEnabled === 'No' ? 'None' : orWord(numberIn(native, 'maxRedeliveryCount'), 'No limit');
  const failure = textIn(native, 'lastReplayFailureReason');
  const replay: Fact[] = [
    { label: 'State', cell: textIn(native, 'replayState') },
    { label: 'Last started', format: 'time', cell: timeIn(native, 'lastReplayStartTime') },
    { label: 'Last completed', format: 'time', cell: timeIn(native, 'lastReplayCompleteTime') },
    { label: 'Last failure', cell: failure === 'N/A' ? null : failure },
  ];
  return {
    stats: [
      { label: 'Messages', cell: onTab(queue, queue.messageCount, 'messages') },
      { label: 'In flight', cell: queue.deliveringCount, note: 'Of its messages, those that a consumer holds' },
      { label: 'Spool (MB)', format: 'decimal', cell: spoolCell(queue) },
      { label: 'Consumers', cell: onTab(queue, queue.consumerCount, 'consumers') },
      ...nativeFacts(queue, [
        ['In', 'rxMsgRate', 'rate'],
        ['Out', 'txMsgRate', 'rate'],
      ]),
    ],
    groups: [
      { title: 'Configuration', facts: settings },
      {
        title: 'Dead message queue',
        facts: [
          { label: 'Queue', cell: deadQueueCell(textIn(native, 'deadMsgQueue'), deadQueueExists) },
          { label: 'Redeliveries', format: 'count', cell: redeliveries },
          ...nativeFacts(queue, deadMessages),
        ],
      },
      { title: 'Since its statistics were cleared', facts: nativeFacts(queue, totals) },
      { title: 'Rates', facts: nativeFacts(queue, rates) },
      { title: 'Replay', facts: replay },
    ],
  };
}
