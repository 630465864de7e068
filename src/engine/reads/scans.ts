import type { Browsing, OpenedMessage } from '../../model/capabilities/browsing';
import type { Scanner, ScanRequest } from '../../model/capabilities/scanning';
import { isKind, toQueuescopeError } from '../../base/errors';
import type { MessageRow } from '../../model/message/message';
import { requireSelector } from '../../model/selector/check';
import { evaluateSelector } from '../../model/selector/evaluate';
import { inSlices } from '../../base/yielding';
import type { Queue } from '../../model/topology';
import { coverageOf, isWhole, whole, type Coverage, type Gap } from '../../model/coverage';
import type { Caller } from '../host';
import type { ReadSession } from '../connections/session';
import type { ConversionConsent } from './conversionConsent';
import { type ContentRead, type ReadAccess, browsingOf } from './readAccess';
import { openHeld } from './messageReads';
import { likelyBrokerIds, openRefTargets } from './pinning';
import { type MessagePlace, type RefTarget, requireSameBroker } from './refs';
import type { Scope } from './scope';

/** One queue on one node, as a scan finds it. */
export interface ScanTarget {
  scope: Scope;
  broker: string;
  node: string | null;
  queue: Queue;
  /** Why whole messages cannot be had from it. */
  unavailableReason: string | null;
  /** Why its rows hold only ids, times and sizes. */
  metadataOnly: string | undefined;
  listsNoContent: boolean;
  /** Says that it may have scheduled messages, where the broker has too many to count them by queue. */
  uncounted: string | null;
}

export type HeldPlace = Exclude<MessagePlace, 'waiting'>;

const pageRows = 200;
const uncounted = 'Any scheduled messages were left out, because the broker does not tell how many this queue has.';

/**
 * Read access to whole queues. These methods may browse over the messaging port, so call them only for a user's action.
 */
export class Scans {
  constructor(
    private readonly readAccess: ReadAccess,
    private readonly conversion: ConversionConsent,
  ) {}

  targets(scope: Scope, queues: readonly Queue[], caller: Caller): Promise<ScanTarget[]> {
    return this.readAccess.stats(scope, caller, (session) => {
      const browsing = browsingOf(session);
      const { identity, node } = session;
      return queues.map((queue) => ({
        scope: { connection: scope.connection, node: node ?? undefined },
        broker: identity.id,
        node,
        queue,
        unavailableReason: browsing.metadataOnly ?? browsing.wholeBodiesUnavailable(queue),
        metadataOnly:
          browsing.metadataOnly ?? ((browsing.listsNoContent && browsing.wholeBodiesUnavailable(queue)) || undefined),
        listsNoContent: browsing.listsNoContent === true,
        uncounted: queue.scheduledCount === null && browsing.scheduled ? uncounted : null,
      }));
    });
  }

  /**
   * Asks, once per connection, for consent to convert messages that a scan of these queues or `rows` would otherwise
   * leave out.
   */
  async askToConvert(targets: readonly ScanTarget[], caller: Caller, rows?: readonly MessageRow[]): Promise<void> {
    for (const target of targets) {
      if (target.unavailableReason || target.queue.waitingCount === 0) continue;
      const ask = (session: ReadSession) => this.conversion.ask(session, target.queue, caller, rows);
      if (!(await this.readAccess.stats(target.scope, caller, ask))) return;
    }
  }

  /** A scan shows what it finds as it goes, so it is allowed and recorded before it starts. */
  async admit(target: ScanTarget, read: ContentRead, caller: Caller, rows = target.queue.messageCount ?? 0) {
    await this.readAccess.content(target.scope, caller, read, () => Promise.resolve({ result: null, rows }));
  }

  /** Sends the whole waiting messages to the reader. */
  whole(target: ScanTarget, request: ScanRequest, reader: Scanner, caller: Caller): Promise<Coverage> {
    const { queue } = target;
    return this.use(target, caller, async (browsing) => {
      if (browsing.scan) return browsing.scan(queue, request, reader, caller.signal);
      for await (const part of browsing.stream(queue, request, caller.signal)) {
        if ('messages' in part) await reader.read(part.messages);
        else {
          reader.expect(part.summary.expected);
          return part.summary;
        }
      }
      return whole;
    });
  }

  /** As `Browsing.withBrokerId`. */
  withBrokerId(target: ScanTarget, id: string, thorough: boolean, caller: Caller): Promise<OpenedMessage | null> {
    return this.use(
      target,
      caller,
      async (browsing) => (await browsing.withBrokerId?.(target.queue, id, thorough, caller.signal)) ?? null,
    );
  }

  /** Unmasked, for the hits that came without one. */
  brokerIds(target: ScanTarget, refTargets: readonly RefTarget[], caller: Caller): Promise<Map<RefTarget, string>> {
    return this.use(target, caller, (browsing) => likelyBrokerIds(browsing, target.queue, refTargets, caller.signal));
  }

  /** Hands over the waiting rows, page by page. */
  listed(
    target: ScanTarget,
    selector: string | undefined,
    caller: Caller,
    take: (rows: MessageRow[]) => Promise<void>,
  ): Promise<Coverage> {
    const { queue } = target;
    return this.use(target, caller, async (browsing) => {
      const seen = new Set<string>();
      const takeFresh = (rows: MessageRow[]) =>
        take(rows.filter(({ brokerId }) => !seen.has(brokerId) && seen.add(brokerId)));
      let taking = false;
      let refusal: string;
      try {
        const gaps: Gap[] = [];
        for await (const rows of browsing.rows(queue, { selector, onGap: (gap) => gaps.push(gap) }, caller.signal)) {
          taking = true;
          await takeFresh(rows);
          taking = false;
        }
        return { gaps };
      } catch (error) {
        if (taking || !isKind(error, 'limit', 'unsafe', 'unsupported')) throw error;
        refusal = toQueuescopeError(error).message;
      }
      // The broker will not give them all, and pages show as many as it does.
      const end = (queue.waitingCount ?? Infinity) + pageRows;
      for (let offset = 0, coverage: Coverage = whole; ; offset += pageRows) {
        const page = await browsing.page(queue, { selector, offset, limit: pageRows }, caller.signal);
        await takeFresh(page.rows);
        if (isWhole(coverage)) coverage = { gaps: page.gaps };
        if (!page.more || offset > end) return isWhole(coverage) ? coverageOf(refusal) : coverage;
      }
    });
  }

  /** `null` where the broker lists none. Those that the selector cannot be tested on here are `undecided`. */
  held(target: ScanTarget, place: HeldPlace, selector: string | undefined, caller: Caller) {
    return this.use(target, caller, async (browsing) => {
      const list = await browsing[place === 'scheduled' ? 'scheduled' : 'inFlight']?.(target.queue, caller.signal);
      if (!list) return null;
      const rows = list.map(({ row }) => row);
      if (selector === undefined) return { rows, undecided: 0 };
      const parsed = requireSelector(selector);
      const verdicts = await inSlices(rows, (row) => [evaluateSelector(parsed, row).matches], caller.signal);
      return { rows: rows.filter((_, at) => verdicts[at]), undecided: verdicts.filter((each) => each === null).length };
    });
  }

  /** Hands over as much of each message as can be had, and passes over those that have gone. */
  opened(
    target: ScanTarget,
    refTargets: readonly RefTarget[],
    caller: Caller,
    take: (opened: OpenedMessage) => Promise<void>,
  ): Promise<void> {
    return this.use(target, caller, async (browsing) => {
      for (const refTarget of refTargets) requireSameBroker(refTarget, target.broker);
      const waiting = refTargets.filter(({ place }) => place === 'waiting');
      for await (const opened of openRefTargets(browsing, target.queue, waiting, caller.signal)) await take(opened);
      for (const held of refTargets.filter(({ place }) => place !== 'waiting'))
        await take(await openHeld(browsing, target.queue, held, caller.signal));
    });
  }

  private use<T>(target: ScanTarget, caller: Caller, work: (browsing: Browsing) => Promise<T>): Promise<T> {
    return this.readAccess.stats(target.scope, caller, (session) => {
      requireSameBroker(target, session.identity.id);
      return work(browsingOf(session));
    });
  }
}
