/** Removes, moves and copies messages that were listed over OpenWire, at any depth. */
import type { Assessment, MessageOperation, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { settle } from '../../../base/errors';
import { done, failed, unknown } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import { stringLiteral } from '../../../model/selector/literal';
import { groupsOf } from '../../../base/yielding';
import type { Queue } from '../../../model/topology';
import { jmsMessageId, keyText } from '../../../transport/openwire/record';
import { resultOfSend } from '../../afterWrite';
import { flagIn, type Native, numberIn } from '../../native';
import { requireDestination } from '../destination';
import { arrival } from '../messages/frontier';
import { pageMessages } from '../messages/memory';
import type { Reader } from '../messages/messagingPorts';
import { QueueBrowser, stayOfRow } from '../messages/queueBrowser';
import { depart, held, heldNow, isPresent, type Present, survey } from './departure';
import { idCaveat, losesIds, sendRecords } from './openWireOutlet';
import { requireTarget, type Transfer } from './target';

const counted = ['EnqueueCount', 'DequeueCount', 'ConsumerCount'];

/**
 * The broker's own move overwrites a message's origin, resumes a paused target, and has the target drop a message whose
 * key it remembers. A queue forgets the key of what it dead-letters, so that move serves for a retry.
 * Everything else is sent anew, and removed only once the broker has committed the copy.
 */
function goesByBroker({ retry }: Transfer, target: Native, { failureProperty }: MessageRow): boolean {
  return retry === true && failureProperty !== undefined && !flagIn(target, 'Paused');
}

export async function assessOverOpenWire(
  reader: Reader,
  queue: Queue,
  operation: MessageOperation,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<Assessment> {
  const inFlight = queue.deliveringCount ? await heldNow(new QueueBrowser(reader, queue, signal)) : new Set();
  const holding = rows.filter((row) => inFlight.has(stayOfRow(row)));
  const skips = new Map(holding.map(({ brokerId }) => [brokerId, held.reason ?? '']));
  if (!('target' in operation)) return { notes: [], destinations: [], skips };
  const { name } = operation.target;
  const target = await requireTarget(reader.node, queue, operation, signal, { byBroker: false });
  const isSentAnew = rows.some((row) => !goesByBroker(operation, target, row));
  const notes = [
    ...(flagIn(target, 'Paused') ? [`${name} is paused, so the messages will wait there.`] : []),
    ...(isSentAnew && (await losesIds(reader.node, name, signal)) ? [idCaveat(name)] : []),
  ];
  const mayDrop = numberIn(target, 'DequeueCount') !== 0 || numberIn(target, 'QueueSize') !== 0;
  const safetyCopy =
    'A queue drops a message that it has been given a copy of since it failed. So they are first put in a safety copy.';
  const isAtRisk = mayDrop && rows.some((row) => goesByBroker(operation, target, row));
  return {
    notes,
    destinations: [operation.target],
    skips,
    copiesFirst: isSentAnew,
    ...(isAtRisk && { safetyCopy, stepsHaveContents: true }),
  };
}

export async function prepareOverOpenWire(
  reader: Reader,
  queue: Queue,
  operation: MessageOperation,
  offered: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const transfer = 'target' in operation ? operation : undefined;
  const target = transfer && (await requireTarget(reader.node, queue, transfer, signal, { byBroker: false }));
  const wayOf = (row?: MessageRow) => Boolean(transfer && target && row && goesByBroker(transfer, target, row));
  const byBroker = wayOf(offered[0]);
  const other = offered.findIndex((row) => !row.locator || wayOf(row) !== byBroker);
  const rows = other < 0 ? offered : offered.slice(0, other);
  const verdicts = await survey(new QueueBrowser(reader, queue, signal, 'write'), rows, operation.kind !== 'copy');
  const present = verdicts.filter(isPresent);
  return {
    count: verdicts.length,
    ...(byBroker && { contents: new Map(present.map(({ row, delivery }) => [row.brokerId, delivery.raw])) }),
    async send(signal) {
      const browser = new QueueBrowser(reader, queue, signal, 'write');
      const results = await (!transfer
        ? depart(browser, present, undefined)
        : byBroker
          ? moveByBroker(browser, present, transfer.target)
          : sendAnew(browser, present, transfer));
      return verdicts.map((each) =>
        isPresent(each) ? (results.get(each) ?? unknown('the broker gave no answer')) : each,
      );
    },
  };
}

async function sendAnew(browser: QueueBrowser, messages: Present[], { kind, target, retry }: Transfer) {
  const { reader, queue, signal } = browser;
  const source = `queue://${queue.name}`;
  const records = messages.map(({ delivery: { record } }) => ({
    ...record,
    originalDestination: retry ? source : (record.originalDestination ?? source),
  }));
  const { outcomes } = await sendRecords(reader, { type: 'Queue', name: target.name }, records, signal);
  const results = new Map<Present, StepResult>(messages.map((each, at) => [each, resultOfSend(outcomes[at])]));
  if (kind === 'copy') return results;
  const copied = messages.filter((each) => results.get(each) === done);
  const removal = await settle(depart(browser, copied, undefined));
  for (const each of copied) {
    const result = removal.ok ? removal.value.get(each) : unknown(removal.error.problem);
    const both = `${target.name} got its copy, but the original`;
    if (result?.outcome === 'unknown')
      results.set(each, unknown(`${both} may not have been removed: ${result.reason}`));
    else if (result !== done) results.set(each, failed(`${both} was not removed: ${result?.reason}`));
  }
  return results;
}

/** Where the target's counter has not grown by exactly as many, as when others send too, the messages are looked for there. */
async function moveByBroker(browser: QueueBrowser, messages: Present[], target: Queue) {
  const { reader, queue, signal } = browser;
  const { name } = target;
  const counters = async () => {
    const state = await requireDestination(reader.node.management, 'Queue', name, signal, counted);
    const [added = 0, taken = 0, consumers = 0] = counted.map((key) => numberIn(state, key) ?? 0);
    return { added, taken, consumers };
  };
  const before = await counters();
  const results = await depart(browser, messages, name);
  const moved = messages.filter((each) => results.get(each) === done);
  const judge = async (): Promise<(message: Present) => StepResult> => {
    const after = await counters();
    const gain = after.added - before.added;
    const isUnread = after.taken === before.taken && after.consumers === 0;
    // With both producers and consumers at work, nothing can show a drop. The safety copy is for that.
    if (gain === moved.length || (gain > moved.length && !isUnread)) return () => done;
    const dropped = `it left ${queue.name}, but ${name} did not take it: it has seen that id before, or only forwards to other destinations`;
    if (gain === 0) return () => failed(dropped);
    const there = await arrivedOn(new QueueBrowser(reader, target, signal, 'write'), moved);
    const isSure = there !== null && isUnread && (await counters()).taken === before.taken;
    const absent = isSure
      ? failed(dropped)
      : gain > moved.length
        ? done
        : unknown(`it left ${queue.name}, but ${name} did not grow by as many`);
    return ({ delivery }) => (there?.has(keyText(delivery.record.key)) ? done : absent);
  };
  const verdict = await settle(judge());
  const doubt = unknown(`the broker took the request, but ${name} could not be read`);
  for (const each of moved) results.set(each, verdict.ok ? verdict.value(each) : doubt);
  return results;
}

/** The keys of those that have just come to this queue, or `null` where memory bars the way to its tail. */
async function arrivedOn(browser: QueueBrowser, moved: readonly Present[]): Promise<Set<string> | null> {
  if ((await browser.memory()).size === 0) return new Set();
  if ((await browser.loadPast(Number.MAX_SAFE_INTEGER)) !== null) return null;
  const since = Math.min(...moved.map(({ delivery }) => delivery.record.dispatchedAt));
  const keys = new Set<string>();
  for (const some of groupsOf(moved, pageMessages)) {
    const ids = some.map(({ delivery }) => stringLiteral(jmsMessageId(delivery.record)));
    const selector = `${arrival} >= ${since} AND JMSMessageID IN (${ids.join(',')})`;
    for (const { record } of await browser.collect({ selector })) keys.add(keyText(record.key));
  }
  return keys;
}
