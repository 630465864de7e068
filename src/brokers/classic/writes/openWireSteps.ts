/** Removes, moves and copies messages that were listed over OpenWire, at any depth. */
import type { Assessment, MessageOperation, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { isKind, overLimit, settle } from '../../../base/errors';
import { done, failed, unknown, dropped } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import { stringLiteral } from '../../../model/selector/literal';
import type { Queue } from '../../../model/topology';
import { jmsMessageId, keyText, type OpenWireRecord } from '../../../transport/openwire/record';
import { resultOfSend } from '../../afterWrite';
import { flagIn, type Native, numberIn } from '../../native';
import { ClassicInventory } from '../inventory';
import { arrival } from '../messages/browseCursor';
import { overheadBytes, type QueueMemory, readMemory } from '../messages/memory';
import type { Reader } from '../messages/messagingPorts';
import { fewEnough, QueueBrowser, stayOfRow } from '../messages/queueBrowser';
import { depart, held, heldNow, isPresent, type Present, survey } from './departure';
import { watchTarget } from './forwarding';
import { idCaveat, losesIds, sendRecords } from './openWireSender';
import { requireTarget, type Transfer } from './target';

/** Each look at the target has the broker test all that it holds. */
const mostSearched = 20_000;

const safetyCopy =
  'A queue drops a message that it has had a copy of since it failed. So each is put in a safety copy, looked for there, and sent anew if it was dropped.';

/**
 * The broker's own move overwrites a message's origin and resumes a paused target, so it serves only for a retry.
 * The target drops a message whose key it remembers. It forgets the key of what it dead-letters, but learns it again from
 * the broker's own copy, and nothing on the message or the queue shows that. So the move is used only where the messages
 * can be looked for afterwards. Otherwise they are sent anew, and removed once the broker has committed the copies.
 *
 * Gives the target's memory before the move, or `null` for sending anew.
 */
async function forBrokersMove(
  { node }: Reader,
  { retry, copiesFirst, target: { name } }: Transfer,
  target: Native,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<QueueMemory | null> {
  if (!retry || copiesFirst || flagIn(target, 'Paused') || numberIn(target, 'ConsumerCount') !== 0) return null;
  if (rows.some(({ failureProperty }) => !failureProperty) || node.harm.reasonFor(node.identity.id, name)) return null;
  // If more messages share an id than one browse returns, some would stay hidden.
  if (new Set(rows.map(({ locator }) => locator?.id)).size < rows.length) return null;
  const memory = await readMemory(node, name, signal);
  const bytes = rows.reduce((sum, { size }) => sum + (size ?? 0) + 2 * overheadBytes, 0);
  return memory.size <= mostSearched && bytes <= memory.spareBytes ? memory : null;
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
  // Sending anew pauses the source, and a job cannot begin that halfway.
  const isSentAnew =
    Boolean(queue.consumerCount) || !(await forBrokersMove(reader, operation, target, fewEnough(rows), signal));
  const notes = [
    ...(flagIn(target, 'Paused') ? [`${name} is paused, so the messages will wait there.`] : []),
    ...((await losesIds(reader.node, name, signal)) ? [idCaveat(name)] : []),
  ];
  const way = isSentAnew ? { copiesFirst: true } : { safetyCopy, stepsHaveContents: true };
  return { notes, destinations: [operation.target], skips, ...way };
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
  const other = offered.findIndex(({ locator }) => !locator);
  const rows = other < 0 ? offered : offered.slice(0, other);
  const verdicts = await survey(new QueueBrowser(reader, queue, signal, 'write'), rows, operation.kind !== 'copy');
  const present = verdicts.filter(isPresent);
  const leaving = present.map(({ row }) => row);
  const before = transfer && target && (await forBrokersMove(reader, transfer, target, leaving, signal));
  if (transfer?.kind === 'move' && !before) transfer.copiesFirst = true;
  return {
    count: verdicts.length,
    ...(before && { contents: new Map(present.map(({ row, delivery }) => [row.brokerId, delivery.raw])) }),
    async send(signal) {
      const browser = new QueueBrowser(reader, queue, signal, 'write');
      const results = await (!transfer
        ? depart(browser, present, undefined)
        : before
          ? moveByBroker(browser, present, transfer, before)
          : sendAnew(browser, present, transfer));
      return verdicts.map((each) =>
        isPresent(each) ? (results.get(each) ?? unknown('the broker gave no answer')) : each,
      );
    },
  };
}

async function sendCopies(
  { reader, queue, signal }: QueueBrowser,
  messages: Present[],
  { kind, target, retry }: Transfer,
) {
  const source = `queue://${queue.name}`;
  const records = messages.map(({ delivery: { record } }) => ({
    ...record,
    originalDestination: retry ? source : (record.originalDestination ?? source),
  }));
  const holdsAll = (name: string) =>
    new ClassicInventory(reader.node)
      .queue(name, signal)
      .then((taker) => missingOn(new QueueBrowser(reader, taker, signal, 'write'), messages, jmsMessageId))
      .then(
        (missing) => missing.length === 0,
        () => false,
      );
  const watch = await watchTarget(reader.node, target, signal, kind === 'move' ? holdsAll : undefined);
  const { outcomes } = await sendRecords(reader, { type: 'Queue', name: target.name }, records, signal);
  const results = messages.map((_, at) => resultOfSend(outcomes[at]));
  const arrival = (await watch(results.filter((result) => result === done).length)) ?? done;
  return new Map<Present, StepResult>(
    messages.map((each, at) => [each, results[at] === done ? arrival : (results[at] ?? arrival)]),
  );
}

async function sendAnew(browser: QueueBrowser, messages: Present[], transfer: Transfer) {
  const { kind, target } = transfer;
  const results = await sendCopies(browser, messages, transfer);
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

/**
 * A message is done once it has been seen on the target, since another producer's message could hide its loss in any
 * counter.
 */
async function moveByBroker(browser: QueueBrowser, messages: Present[], transfer: Transfer, before: QueueMemory) {
  const { reader, queue, signal } = browser;
  const { name } = transfer.target;
  const target = new QueueBrowser(reader, transfer.target, signal, 'write');
  const watch = before.added === 0 ? await watchTarget(reader.node, transfer.target, signal) : undefined;
  const results = await depart(browser, messages, name);
  const moved = messages.filter((each) => results.get(each) === done);
  const forwarded = await watch?.(moved.length);
  // Where no queue at all took them, they are sent anew below.
  if (forwarded && forwarded.outcome !== 'failed')
    return new Map([...results, ...moved.map((each) => [each, forwarded] as const)]);
  const look = await settle(missingOn(target, moved));
  const missing = look.ok ? look.value : moved;
  if (missing.length === 0) return results;
  const after = await settle(target.memory());
  const isUnread = after.ok && after.value.departed === before.departed;
  if (look.ok && isUnread) {
    const lost = `it left ${queue.name}, but ${name} dropped it, and it could not be sent anew`;
    for (const [each, sent] of await sendCopies(browser, missing, transfer))
      results.set(each, sent === done || sent.outcome === 'unknown' ? sent : dropped(`${lost}: ${sent.reason}`));
    return results;
  }
  // Only a queue that may not be browsed is judged by its counter, and only for the step that finds this out.
  const isBarred = !look.ok && isKind(look.error, 'unsafe', 'not-permitted');
  if (isBarred && after.ok && after.value.added - before.added === moved.length) return results;
  const why = look.ok ? 'a consumer may have taken it' : look.error.problem;
  for (const each of missing) results.set(each, unknown(`it left ${queue.name}, but was not seen on ${name}: ${why}`));
  return results;
}

/**
 * The moved messages that are not among the target's new arrivals. Rejects if the broker has too little memory to
 * browse to its tail.
 */
async function missingOn(
  browser: QueueBrowser,
  moved: Present[],
  keyOf = (record: OpenWireRecord) => keyText(record.key),
): Promise<Present[]> {
  if (moved.length === 0 || (await browser.memory()).size === 0) return moved;
  await browser.requireHarmless();
  const since = Math.min(...moved.map(({ delivery }) => delivery.record.dispatchedAt));
  for (let missing = moved, isLoaded = false; ;) {
    const ids = missing.map(({ delivery }) => stringLiteral(jmsMessageId(delivery.record)));
    const seen = await browser.collect({ selector: `${arrival} >= ${since} AND JMSMessageID IN (${ids.join(',')})` });
    const keys = new Set(seen.map(({ record }) => keyOf(record)));
    const rest = missing.filter(({ delivery }) => !keys.has(keyOf(delivery.record)));
    if (rest.length === 0 || (isLoaded && rest.length === missing.length)) return rest;
    const short = isLoaded ? null : await browser.loadPast(Number.MAX_SAFE_INTEGER);
    if (short !== null) throw overLimit(short);
    [missing, isLoaded] = [rest, true];
  }
}
