/** Removes, moves and copies messages that were listed over OpenWire, at any depth. */
import type { Assessment, MessageOperation, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { overLimit, recover, settle } from '../../../base/errors';
import { done, unknown, dropped } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import { stringLiteral } from '../../../model/selector/literal';
import type { Queue } from '../../../model/topology';
import { jmsMessageId, keyText } from '../../../transport/openwire/record';
import { resultOfSend } from '../../afterWrite';
import { arrival } from '../messages/browseCursor';
import { countMatches, lookUp } from '../messages/lookup';
import { overheadBytes, type QueueMemory, readMemory } from '../messages/memory';
import type { Reader } from '../messages/messagingPorts';
import { fewEnough, QueueBrowser, stayOfRow } from '../messages/queueBrowser';
import { selectIds } from '../messages/selectors';
import { depart, held, heldNow, isPresent, type Present, survey } from './departure';
import { watchTarget } from './forwarding';
import { idCaveat, losesIds, sendRecords } from './openWireSender';
import { afterCopy, requireTarget, suitsBrokersMove, type TargetState, type Transfer } from './target';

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
  target: TargetState,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<QueueMemory | null> {
  if (!retry || copiesFirst || !suitsBrokersMove(target)) return null;
  if (rows.some(({ failureProperty }) => !failureProperty)) return null;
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
): Promise<Omit<Assessment, 'destinations'>> {
  const inFlight = queue.deliveringCount ? await heldNow(new QueueBrowser(reader, queue, signal)) : new Set();
  const holding = rows.filter((row) => inFlight.has(stayOfRow(row)));
  const skips = new Map(holding.map(({ brokerId }) => [brokerId, held.reason ?? '']));
  if (!('target' in operation)) return { notes: [], skips };
  const { name } = operation.target;
  const target = await requireTarget(reader.node, operation.target, signal);
  // Sending anew pauses the source, and a job cannot begin that halfway.
  const isSentAnew =
    Boolean(queue.consumerCount) || !(await forBrokersMove(reader, operation, target, fewEnough(rows), signal));
  const notes = [...((await losesIds(reader.node, name, signal)) ? [idCaveat(name)] : [])];
  const way = isSentAnew ? { copiesFirst: true } : { safetyCopy, stepsHaveContents: true };
  return { notes, skips, ...way };
}

export async function prepareOverOpenWire(
  reader: Reader,
  queue: Queue,
  operation: MessageOperation,
  offered: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const transfer = 'target' in operation ? operation : undefined;
  const target = transfer && (await requireTarget(reader.node, transfer.target, signal));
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

async function sendCopies({ reader, queue, signal }: QueueBrowser, messages: Present[], { target, retry }: Transfer) {
  const source = `queue://${queue.name}`;
  const records = messages.map(({ delivery: { record } }) => ({
    ...record,
    originalDestination: retry ? source : (record.originalDestination ?? source),
  }));
  const watch = await watchTarget(reader.node, queue, target, signal);
  const { outcomes, ids } = await sendRecords(reader, { type: 'Queue', name: target.name }, records, signal);
  const forwarded = (await watch(ids))?.values();
  return new Map<Present, StepResult>(
    messages.map((each, at) => {
      const result = resultOfSend(outcomes[at]);
      return [each, result === done ? (forwarded?.next().value ?? done) : result];
    }),
  );
}

async function sendAnew(browser: QueueBrowser, messages: Present[], transfer: Transfer) {
  const { kind, target } = transfer;
  const results = await sendCopies(browser, messages, transfer);
  if (kind === 'copy') return results;
  const copied = messages.filter((each) => results.get(each) === done);
  const removal = await settle(depart(browser, copied, undefined));
  for (const each of copied)
    results.set(each, afterCopy(target, removal.ok ? removal.value.get(each) : unknown(removal.error.problem)));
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
  const watch = before.added === 0 ? await watchTarget(reader.node, queue, transfer.target, signal) : undefined;
  const results = await depart(browser, messages, name);
  const moved = messages.filter((each) => results.get(each) === done);
  const forwarded = await watch?.(moved.map(idOf));
  // Where no queue at all took them, they are sent anew below.
  if (forwarded && forwarded[0]?.outcome !== 'failed')
    return new Map([...results, ...moved.map((each, at) => [each, forwarded[at]] as const)]);
  const look = await settle(missingOn(target, queue, moved));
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
  const why = look.ok ? 'a consumer may have taken it' : look.error.problem;
  for (const each of missing) results.set(each, unknown(`it left ${queue.name}, but was not seen on ${name}: ${why}`));
  return results;
}

const idOf = ({ delivery }: Present) => jmsMessageId(delivery.record);

/** The moved messages that are not among the target's new arrivals. Rejects where that cannot be known. */
async function missingOn(browser: QueueBrowser, source: Queue, moved: Present[]): Promise<Present[]> {
  const { reader, queue, signal } = browser;
  const { node } = reader;
  if (moved.length === 0) return moved;
  const since = Math.min(...moved.map(({ delivery }) => delivery.record.dispatchedAt));
  // A selector reads where a message was moved from as its JMSDestination.
  const fresh = `${arrival} >= ${since} AND JMSDestination = ${stringLiteral(`queue://${source.name}`)}`;
  const select = (some: Present[]) => `${fresh} AND ${selectIds(some.map(idOf))}`;
  if ((await countMatches(node, queue.name, select(moved), signal)) === moved.length) return [];
  // A browse names many in one pass, where management takes a pass for each.
  const mayBrowse = node.harm.reasonFor(node.identity.id, queue.name) === undefined;
  const browsed =
    mayBrowse && (await browseFor(browser, moved, select).catch(recover(null, 'unsafe', 'not-permitted')));
  if (browsed) return browsed;
  const verdicts = await lookUp(
    node,
    queue.name,
    moved.map((each) => select([each])),
    signal,
  );
  if (verdicts.includes(null)) throw overLimit((await browser.memory()).why);
  return moved.filter((_, at) => !verdicts[at]);
}

async function browseFor(browser: QueueBrowser, moved: Present[], select: (some: Present[]) => string) {
  if ((await browser.memory()).size === 0) return moved;
  await browser.requireHarmless();
  for (let missing = moved, isLoaded = false; ;) {
    const keys = new Set(
      (await browser.collect({ selector: select(missing) })).map(({ record }) => keyText(record.key)),
    );
    const rest = missing.filter(({ delivery }) => !keys.has(keyText(delivery.record.key)));
    if (rest.length === 0 || (isLoaded && rest.length === missing.length)) return rest;
    const short = isLoaded ? null : await browser.loadPast(Number.MAX_SAFE_INTEGER);
    if (short !== null) throw overLimit(short);
    [missing, isLoaded] = [rest, true];
  }
}
