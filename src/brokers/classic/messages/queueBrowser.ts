/** The only way to an OpenWire browse, where a careless one creates a queue, keeps an idle one alive or fills the broker. */
import { overLimit, unsafe } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { stringLiteral } from '../../../model/selector/literal';
import type { Queue } from '../../../model/topology';
import { browseOpenWire, type Delivery, type BrowseOptions } from '../../../transport/openwire/browser';
import { hasExpired, keyText } from '../../../transport/openwire/record';
import { leading } from '../../../transport/sendPacing';
import { exec } from '../management';
import { arrival } from './browseCursor';
import { type Purpose, type QueueMemory, readMemory, tooFull } from './memory';
import type { Reader } from './messagingPorts';

/** While pages are loaded, the memory is read again after this many at most. */
const roundsPerLook = 10;
/** A step of a write loads two pages as it browses, and one as it removes. */
const callsPerStep = 3;

const marksRedelivered =
  'its policy entry has persistJMSRedelivered, with which a browser marks every message that it reads as redelivered';

/** A selector that matches these rows, and as few other messages as possible. */
export function selectRows(rows: readonly MessageRow[]): string {
  const locators = rows.flatMap(({ locator }) => locator ?? []);
  const times = locators.map(({ arrivedAt }) => arrivedAt);
  const ids = [...new Set(locators.map(({ id }) => stringLiteral(id)))];
  return `${arrival} BETWEEN ${Math.min(...times)} AND ${Math.max(...times)} AND JMSMessageID IN (${ids.join(',')})`;
}

/** The leading rows that one selector can name, and whose messages can be held at once. */
export function fewEnough(rows: readonly MessageRow[]): MessageRow[] {
  const named = leading(
    rows,
    0,
    { count: 1000, bytes: 60_000 },
    (row) => Buffer.byteLength(stringLiteral(row.locator?.id ?? '')) + 1,
  );
  return leading(named, 0, { count: Infinity, bytes: 32 * 1024 * 1024 }, ({ size }) => size ?? 0);
}

/** A message that has left and come back has the same key, but is not the one that was listed. */
export const stayOf = ({ record }: Delivery): string => `${keyText(record.key)} ${record.arrivedAt}`;
export const stayOfRow = ({ brokerId, locator }: MessageRow): string => `${brokerId} ${locator?.arrivedAt}`;

/** Browses of one queue, for the length of one request. */
export class QueueBrowser {
  constructor(
    readonly reader: Reader,
    readonly queue: Queue,
    readonly signal: AbortSignal,
    readonly purpose: Purpose = 'read',
  ) {}

  /** Call it before a browse, and browse only a queue that holds a message, since that one is not idle. */
  memory(): Promise<QueueMemory> {
    return readMemory(this.reader.node, this.queue.name, this.signal, this.purpose);
  }

  /** The part of the head that an earlier read cached, if it is still valid. */
  async kept(): Promise<Delivery[]> {
    const { headCache } = this.reader.node;
    const { name } = this.queue;
    return headCache.isOf(name) ? headCache.get(name, (await this.memory()).headStamp).deliveries : [];
  }

  async *browse(reading: Pick<BrowseOptions, 'selector' | 'limit'>): AsyncGenerator<Delivery[], void> {
    const { openWire } = this.reader.ports;
    const connection = await openWire.take(this.signal);
    try {
      yield* browseOpenWire(connection, { destination: `queue://${this.queue.name}`, ...reading }, this.signal);
    } finally {
      openWire.giveBack(connection);
    }
  }

  async collect(reading: Pick<BrowseOptions, 'selector' | 'limit'>): Promise<Delivery[]> {
    const all: Delivery[][] = [];
    for await (const batch of this.browse(reading)) all.push(batch);
    return all.flat();
  }

  /**
   * Management does not show whether a browser would mark messages. So one message is read first, and looked at again.
   * Rejects with `unsafe`, and records it, where that one was marked.
   */
  async requireHarmless(): Promise<void> {
    const { node } = this.reader;
    const { name } = this.queue;
    if (node.harmless.has(name)) return;
    // A consumer may just have given the first back, so it then takes a second.
    for (let tries = this.queue.consumerCount ? 2 : 1; tries > 0; tries--) {
      const wasMarked = await this.marksOne();
      if (wasMarked === false) node.harmless.add(name);
      if (!wasMarked) return;
    }
    node.harm.record(node.identity.id, name, marksRedelivered);
    throw unsafe(`Whole messages are not read from ${name}: ${marksRedelivered}.`);
  }

  /** `null` where every message is marked already. */
  private async marksOne(): Promise<boolean | null> {
    const { management } = this.reader.node;
    const [first] = await this.collect({ selector: 'JMSRedelivered = FALSE', limit: 1 });
    if (!first) return null;
    const look = exec(management.destination('Queue', this.queue.name), 'getMessage(S)', keyText(first.record.key));
    const [answer] = await management.bulk([{ ...look, path: 'JMSRedelivered' }], this.signal);
    return first.record.redeliveries > 0 || (answer?.ok === true && answer.value === true);
  }

  /**
   * A browser ends at the first page that brings no match, so one with a selector sees only what is loaded.
   * This loads pages until a message that arrived after `time` is among them, as far as memory allows.
   * Resolves to `null` where it got there or to the end, and otherwise to why not.
   */
  async loadPast(time: number): Promise<string | null> {
    for (let before = Infinity, blind = 0; ;) {
      const memory = await this.memory();
      const unpaged = memory.unpaged ?? memory.size - blind;
      if (unpaged <= 0) return null;
      if (unpaged >= before) return memory.isFull ? memory.why : null;
      before = unpaged;
      const { pageSize } = memory;
      const wanted = Math.min(roundsPerLook, Math.ceil(unpaged / pageSize));
      const rounds = memory.fits ? wanted : Math.min(wanted, Math.floor(memory.room / pageSize));
      for (let round = 0; round < Math.max(1, rounds); round++, blind += pageSize) {
        if ((await this.collect({ selector: `${arrival} > ${time}`, limit: 1 })).length > 0) return null;
      }
      if (rounds === 0) return memory.why;
    }
  }

  /** The messages that one browse with these rows' selector shows, which may include other messages. */
  async around(rows: readonly MessageRow[]): Promise<Delivery[]> {
    const memory = await this.memory();
    if (memory.size === 0) return [];
    if (this.purpose === 'write' && memory.calls < callsPerStep) throw tooFull(this.queue.name);
    if (this.purpose === 'read' && !memory.mayLook)
      throw overLimit(`${this.queue.name} is not read further. ${memory.why}`);
    return (await this.collect({ selector: selectRows(rows) })).filter(({ record }) => !hasExpired(record));
  }

  /**
   * As `around`, but empty only where the rows have certainly gone, and otherwise with at least one of them.
   * It rejects where memory keeps that from being known.
   */
  async someOf(rows: readonly MessageRow[]): Promise<Delivery[]> {
    const stays = new Set(rows.map(stayOfRow));
    const hasOne = (all: Delivery[]) => all.some((delivery) => stays.has(stayOf(delivery)));
    let seen = await this.around(rows);
    if (hasOne(seen)) return seen;
    const short = await this.loadPast(Math.max(...rows.map(({ locator }) => locator?.arrivedAt ?? 0)));
    seen = await this.around(rows);
    if (hasOne(seen)) return seen;
    // Others with the same ids may have filled the browse.
    if (seen.length > 0 && rows.length > 1) {
      const half = Math.ceil(rows.length / 2);
      const first = await this.someOf(rows.slice(0, half));
      return first.length > 0 ? first : this.someOf(rows.slice(half));
    }
    if (short === null) return [];
    throw overLimit(`The messages are out of reach on ${this.queue.name}. ${short}`);
  }
}
