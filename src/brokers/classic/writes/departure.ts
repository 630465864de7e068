/** Takes chosen messages off a queue through management, many to a call, and tells what became of each. */
import * as z from 'zod';
import type { StepResult } from '../../../model/capabilities/messageWrites';
import { done, skipped, unknown } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import type { Delivery } from '../../../transport/openwire/browser';
import { jmsMessageId } from '../../../transport/openwire/record';
import { exec, valueOf } from '../management';
import { rowOf } from '../messages/delivered';
import { heldCount, Holders } from '../messages/inFlight';
import { fewEnough, type QueueBrowser, selectRows, stayOf, stayOfRow } from '../messages/queueBrowser';
import { Walk } from '../messages/walk';
import { groupBy } from '../../../base/groupBy';

export const gone = skipped('it is no longer waiting: it was consumed, moved or expired');
export const held = skipped('a consumer may hold it, and would process it all the same');
const twin = skipped(
  'another message on the queue has the same id and time, and the broker could take that one instead',
);

/** A message that is on the queue and can be taken. */
export interface Present {
  row: MessageRow;
  delivery: Delivery;
  /** Whether it needs a call of its own, since one that is to stay has its id. */
  isApart: boolean;
}

export const isPresent = (verdict: Present | StepResult): verdict is Present => 'row' in verdict;

const mostLooks = 4;

/**
 * The `stayOf` keys of the messages that consumers hold now. For each that they acknowledge during a look, a waiting one
 * would be taken for held, so the look is then made again.
 */
export async function heldNow(browser: QueueBrowser): Promise<Set<string>> {
  const { reader, queue, signal } = browser;
  for (let looks = 1; ; looks++) {
    const holders = await Holders.of(reader.node, { ...queue, consumerCount: null }, signal);
    const [stays, count] = [new Set<string>(), holders.left];
    for await (const batch of count > 0 ? new Walk(browser).batches() : []) {
      for (const delivery of batch) if (holders.holds(rowOf(delivery))) stays.add(stayOf(delivery));
      if (holders.left === 0) break;
    }
    if (count === 0 || looks === mostLooks || (await heldCount(reader.node, queue.name, signal)) >= count) return stays;
  }
}

/** For as many of the leading rows as one browse can show, each one's message or why it must be left alone. */
export async function survey(browser: QueueBrowser, offered: readonly MessageRow[], takes: boolean) {
  let rows = fewEnough(offered);
  let seen = await browser.someOf(rows);
  for (;;) {
    const stays = new Set(seen.map(stayOf));
    const missing = rows.filter((row) => !stays.has(stayOfRow(row)));
    // A cap on browsers may have kept some back, which are then for a later step.
    if (seen.length === 0 || missing.length === 0) break;
    const isTail = missing[0] === rows.at(-missing.length);
    const later = new Set(isTail ? missing.map(stayOfRow) : (await browser.someOf(missing)).map(stayOf));
    const cut = rows.findIndex((row) => !stays.has(stayOfRow(row)) && later.has(stayOfRow(row)));
    if (cut < 0) break;
    rows = rows.slice(0, Math.max(1, cut));
    if (cut === 0) seen = await browser.someOf(rows);
  }
  const inFlight = seen.length > 0 ? await heldNow(browser) : new Set<string>();
  const chosen = new Set(rows.map(stayOfRow).filter((stay) => !inFlight.has(stay)));
  const byStay = new Map(seen.map((delivery) => [stayOf(delivery), delivery]));
  const byId = groupBy(seen, ({ record }) => jmsMessageId(record));
  return rows.map((row): Present | StepResult => {
    const delivery = byStay.get(stayOfRow(row));
    if (!delivery) return gone;
    if (inFlight.has(stayOfRow(row))) return held;
    const namesakes = byId.get(jmsMessageId(delivery.record)) ?? [];
    const isChosen = (each: Delivery) => chosen.has(stayOf(each));
    if (namesakes.length === 1 || namesakes.every(isChosen)) return { row, delivery, isApart: false };
    // The broker takes the first that matches. That is this one only if all before it are chosen too, and have gone.
    const alike = namesakes.filter(({ record }) => record.arrivedAt === delivery.record.arrivedAt);
    return takes && !alike.slice(0, alike.indexOf(delivery)).every(isChosen) ? twin : { row, delivery, isApart: true };
  });
}

/** Removes them, or with `target` moves them. The broker gives only a count, so a short one takes another look. */
export async function depart(
  browser: QueueBrowser,
  messages: readonly Present[],
  target: string | undefined,
): Promise<Map<Present, StepResult>> {
  const { reader, queue, signal } = browser;
  const { management } = reader.node;
  const mbean = management.destination('Queue', queue.name);
  const calls = runsOf(messages);
  const requests = calls.map((some) => {
    const selector = selectRows(some.map(({ row }) => row));
    return target === undefined
      ? exec(mbean, 'removeMatchingMessages(S,int)', selector, some.length)
      : exec(mbean, 'moveMatchingMessagesTo(S,S,int)', selector, target, some.length);
  });
  const answers = requests.length > 0 ? await management.bulk(requests, signal) : [];
  const results = new Map<Present, StepResult>();
  for (const [at, some] of calls.entries()) {
    const count = valueOf(answers[at], z.number(), 'count');
    const stayed = count === some.length ? new Set<string>() : await stillThere(browser, some);
    const left = some.length - stayed.size;
    const doubt = unknown('it left the queue, but a consumer took some of these at the same moment');
    const departed = count === 0 ? skipped('it left the queue just before its turn') : count === left ? done : doubt;
    for (const each of some)
      results.set(each, stayed.has(stayOfRow(each.row)) ? skipped('the broker did not reach it') : departed);
  }
  return results;
}

/** In order, since a move keeps it. */
function runsOf(messages: readonly Present[]): Present[][] {
  const runs: Present[][] = [];
  for (const message of messages) {
    const last = runs.at(-1);
    if (last && !message.isApart && !last[0]?.isApart) last.push(message);
    else runs.push([message]);
  }
  return runs;
}

async function stillThere(browser: QueueBrowser, messages: readonly Present[]): Promise<Set<string>> {
  const there = new Set<string>();
  for (let rows = messages.map(({ row }) => row); rows.length > 0;) {
    const seen = new Set((await browser.someOf(rows)).map(stayOf));
    if (seen.size === 0) break;
    for (const row of rows) if (seen.has(stayOfRow(row))) there.add(stayOfRow(row));
    rows = rows.filter((row) => !there.has(stayOfRow(row)));
  }
  return there;
}
