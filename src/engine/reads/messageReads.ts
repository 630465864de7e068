import type {
  BrowsePage,
  BrowseRequest,
  Browsing,
  Count,
  Grouping,
  OpenedMessage,
} from '../../model/capabilities/browsing';
import { notFound, unsupported } from '../../base/errors';
import { createMasker } from '../../model/masking/masker';
import { touchesMasked } from '../../model/masking/selectorMask';
import { maskingFor } from '../../model/message/businessKeys';
import type { Body, MessageRow } from '../../model/message/message';
import type { RawSection } from '../../model/message/rawMetadata';
import { parsePath } from '../../model/path/jsonPath';
import { readsContent, requireSelector } from '../../model/selector/check';
import { groupsOf, inSlices } from '../../base/yielding';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Queue } from '../../model/topology';
import type { Caller } from '../host';
import type { ReadSession } from '../connections/session';
import type { SchemaCatalogue } from '../schemas/catalogue';
import type { ConversionConsent } from './conversionConsent';
import { listMembers } from './members';
import { once } from './once';
import { offered, type ContentRead, type ReadAccess, type Need, browsingOf } from './readAccess';
import { type PathValue, pathValues } from './pathValues';
import { isUnpinned, openRefTargets } from './pinning';
import { homeOf, requireSameBroker, type MessagePlace, type RefTarget, type Refs } from './refs';
import { scopeKey, type Scope } from './scope';
import { Redactor, type Shown, type ShownMessage, type ShownRow } from './shown';

export interface ShownPage extends BrowsePage {
  queue: Queue;
  rows: ShownRow[];
  /** Why whole bodies cannot be had from this queue. */
  wholeBodiesUnavailable: string | null;
}

/** A broker groups by origin or by a property. A JSON path is followed here, into every body. */
export type MessageGrouping = Grouping | { by: 'path'; name: string };

export type PathCounter = (
  scope: Scope,
  read: ContentRead,
  request: { path: string; selector?: string },
  caller: Caller,
) => Promise<Count>;

interface Reading {
  session: ReadSession;
  browsing: Browsing;
  queue: Queue;
  signal: AbortSignal;
}

const listing: Need = ['browse', 'Listing messages'];
const opening: Need = ['payload', 'Opening a message'];

/** Every read of messages, as panels, tabs and commands get it: allowed, masked and recorded. */
export class MessageReads {
  /** Selectors that we made for origin groups. They name properties, but give away no content. */
  private readonly originSelectors = new Set<string>();

  /** Set by the feature that has the scan thread. */
  countByPath: PathCounter = () => Promise.reject(unsupported('Messages cannot be counted by a JSON path here.'));

  constructor(
    private readonly readAccess: ReadAccess,
    private readonly refs: Refs,
    private readonly conversion: ConversionConsent,
    private readonly schemas: SchemaCatalogue,
  ) {}

  async browse(scope: Scope, name: string, request: BrowseRequest, caller: Caller): Promise<ShownPage> {
    const selector = unlessBlank(request.selector);
    const read = { action: 'browse', queue: name, needs: [listing, ...this.needsOf(selector, scope)] };
    const listed = await this.read(scope, { ...read, inputs: [selector, request.offset] }, caller, async (reading) => {
      const { browsing, queue } = reading;
      const page = await browsing.page(queue, { ...request, selector }, caller.signal);
      const items = page.rows.map((row) => ({ row }));
      const rows = (await this.show(reading, 'waiting', items)).map(({ row }) => row);
      const wholeBodiesUnavailable = browsing.wholeBodiesUnavailable(queue);
      return { result: { ...page, rows, queue, wholeBodiesUnavailable }, rows: rows.length };
    });
    // A command may have read more rows than its page holds.
    return listed.rows.length > request.limit
      ? { ...listed, rows: listed.rows.slice(0, request.limit), more: true }
      : listed;
  }

  /** Those messages of a failure that still wait. It may read them again, so call it only for a user's action. */
  async ofFailure(
    given: Scope,
    name: string,
    id: string,
    { offset, limit }: Omit<BrowseRequest, 'selector'>,
    caller: Caller,
  ) {
    const failure = this.refs.resolveFailure(id, given.connection, name);
    const read = { action: 'browse', queue: name, needs: [listing], inputs: [id, offset, limit] };
    return this.read(homeOf(failure, given), read, caller, async (reading) => {
      const { rows: found, gaps } = await listMembers(
        reading.session,
        reading.queue,
        failure,
        offset + limit + 1,
        caller.signal,
      );
      const items = found.slice(offset, offset + limit).map((row) => ({ row }));
      const rows = (await this.show(reading, 'waiting', items)).map(({ row }) => row);
      const more = found.length > offset + limit;
      return { result: { rows, more, gaps, total: more || gaps.length > 0 ? null : found.length }, rows: rows.length };
    });
  }

  /** What the listing said of a message, with no request. */
  async row(scope: Scope, queue: string, ref: string): Promise<{ row: ShownRow; place: MessagePlace }> {
    await this.readAccess.admit(scope, { action: 'browse', queue, needs: [listing] });
    const { row, place } = this.refs.resolve(ref, scope.connection, queue);
    const redactor = await this.redactor(this.readAccess.profile(scope), queue, [row.preview?.body]);
    return { row: redactor.row(row, ref), place };
  }

  /** It may browse over the messaging port, so call it only for a user's action. */
  open(scope: Scope, name: string, ref: string, caller: Caller): Promise<ShownMessage> {
    return this.opening(scope, name, [ref], caller, async ({ session }, opened) =>
      (await this.redactor(session.profile, name, [opened.message.body])).message(opened, ref),
    );
  }

  /** It opens the message, as `open` does. No command gives it, so no tool can. */
  rawMetadata(scope: Scope, name: string, ref: string, caller: Caller): Promise<Shown<RawSection[]>> {
    return this.opening(scope, name, [ref, 'raw'], caller, async ({ session, browsing, queue }, opened, place) => {
      const sections = await browsing.rawMetadata(queue, opened, place, caller.signal);
      return (await this.redactor(session.profile, name, [opened.message.body])).rawMetadata(sections);
    });
  }

  /** For each waiting message, what its body holds at each path. It may open them, so never call it from a poll. */
  async valuesAt(scope: Scope, name: string, refs: string[], given: string[], caller: Caller): Promise<PathValue[][]> {
    const paths = given.map(parsePath);
    const needs: Need[] = [listing, ['payload', 'Showing a field of the body']];
    const read = { action: 'openMessage', queue: name, needs, inputs: [refs, given] };
    return this.read(scope, read, caller, async ({ session: { profile, identity }, ...reading }) => {
      const refTargets = refs.map((ref) => this.refs.resolve(ref, scope.connection, name));
      for (const refTarget of refTargets) requireSameBroker(refTarget, identity.id);
      const reader = await this.schemas.reader(profile, name);
      const source = { ...reading, reader, masker: createMasker(maskingFor(profile, name), reader) };
      const rows = refTargets.map(({ row }) => row);
      return { result: await pathValues(source, rows, paths), rows: rows.length };
    });
  }

  /** Grouping by a path reads every body, so ask for it only on a user's action. */
  async count(scope: Scope, name: string, request: { selector?: string; grouping?: MessageGrouping }, caller: Caller) {
    const { grouping } = request;
    const selector = unlessBlank(request.selector);
    const needs: Need[] = [listing, ...this.needsOf(selector, scope)];
    if (grouping?.by === 'property') needs.push(['content', 'Grouping by a property']);
    const read = { action: 'count', queue: name, needs };
    if (grouping?.by === 'path') {
      parsePath(grouping.name);
      needs.push(['payload', 'Grouping by a field of the body']);
      return once(caller, ['count', scopeKey(scope), scope.queueScope, name, selector, grouping], () =>
        this.countByPath(scope, read, { path: grouping.name, selector }, caller),
      );
    }
    return this.read(scope, { ...read, inputs: [selector, grouping] }, caller, async ({ browsing, queue }) => {
      const count = await browsing.count(queue, { grouping, selector }, caller.signal);
      if (grouping?.by === 'origin') {
        for (const group of count.groups) if (group.selector) this.originSelectors.add(group.selector);
      }
      return { result: count, rows: count.count };
    });
  }

  /** How many waiting messages a selector of the broker's own matches, such as a consumer's. It reads no content. */
  async matching(scope: Scope, queue: Queue, selector: string, caller: Caller): Promise<Count> {
    return this.readAccess.stats(scope, caller, (session) => {
      const browsing = offered(session.adapter.reads.browsing, session, 'browsing');
      return browsing.count(queue, { storedFilter: selector }, caller.signal);
    });
  }

  /** A selector for the dead letters that failed in one queue. Like an origin group's, it needs no `content`. */
  async failedIn(scope: Scope, queue: string, caller: Caller, isAddress = false): Promise<string | undefined> {
    const selector = await this.readAccess.stats(scope, caller, ({ adapter }) =>
      adapter.reads.monitoring.failedIn?.(queue, isAddress),
    );
    if (selector !== undefined) this.originSelectors.add(selector);
    return selector;
  }

  async scheduled(scope: Scope, name: string, caller: Caller): Promise<{ row: ShownRow; due: number | null }[]> {
    return this.read(scope, { action: 'listScheduled', queue: name, needs: [listing] }, caller, async (reading) => {
      const { browsing, session, queue } = reading;
      const list = await offered(browsing.scheduled?.(queue, caller.signal), session, 'scheduled messages');
      return { result: await this.show(reading, 'scheduled', list), rows: list.length };
    });
  }

  async inFlight(scope: Scope, name: string, caller: Caller) {
    return this.read(scope, { action: 'listInFlight', queue: name, needs: [listing] }, caller, async (reading) => {
      const { browsing, session, queue } = reading;
      const list = await offered(browsing.inFlight?.(queue, caller.signal), session, 'list of messages in flight');
      return { result: await this.show(reading, 'in-flight', list), rows: list.length };
    });
  }

  async groups(scope: Scope, name: string, caller: Caller) {
    const read: ContentRead = { action: 'listGroups', queue: name, needs: [['content', 'Listing group ids']] };
    return this.read(scope, read, caller, async ({ browsing, session, queue }) => {
      const groups = await offered(browsing.groups?.(queue, caller.signal), session, 'message groups');
      return { result: groups, rows: groups.length };
    });
  }

  /** Without `content`, a selector on a property would let its value be guessed from what matches. */
  needsOf(selector: string | undefined, scope?: Scope): Need[] {
    if (selector === undefined || this.originSelectors.has(selector)) return [];
    const parsed = requireSelector(selector);
    if (readsContent(parsed)) return [['content', 'Selecting by a property']];
    const masked = touchesMasked(parsed, scope ? this.readAccess.profile(scope).masking : []);
    return masked ? [['content', 'Selecting by a masked value']] : [];
  }

  private async opening<T>(
    scope: Scope,
    name: string,
    inputs: [ref: string, ...more: string[]],
    caller: Caller,
    show: (reading: Reading, opened: OpenedMessage, place: MessagePlace) => Promise<T>,
  ): Promise<T> {
    const read = { action: 'openMessage', queue: name, needs: [listing, opening] };
    await this.readAccess.admit(scope, read);
    const refTarget = this.refs.resolve(inputs[0], scope.connection, name);
    return this.read(homeOf(refTarget, scope), { ...read, inputs }, caller, async (reading) => {
      const { session, browsing, queue } = reading;
      requireSameBroker(refTarget, session.identity.id);
      const { row, place } = refTarget;
      if (place === 'waiting') await this.conversion.ask(session, queue, caller, [row]);
      const opened = isUnpinned(refTarget)
        ? await openHit(browsing, queue, refTarget, caller.signal)
        : place === 'waiting'
          ? await browsing.open(queue, row, caller.signal)
          : await openHeld(browsing, queue, refTarget, caller.signal);
      return { result: await show(reading, opened, place), rows: 1 };
    });
  }

  /** `inputs` are what the answer depends on, beside the queue. */
  private read<T>(
    scope: Scope,
    { inputs = [], ...read }: ContentRead & { inputs?: unknown[] },
    caller: Caller,
    work: (reading: Reading) => Promise<{ result: T; rows: number }>,
  ): Promise<T> {
    return once(caller, [read.action, scopeKey(scope), scope.queueScope, read.queue, ...inputs], () =>
      this.readAccess.content(scope, caller, read, async (session) => {
        const browsing = browsingOf(session);
        const queue = await session.adapter.reads.inventory.queue(read.queue, caller.signal);
        return work({ session, browsing, queue, signal: caller.signal });
      }),
    );
  }

  private async redactor(profile: ConnectionProfile, queue: string, bodies: (Body | undefined)[]): Promise<Redactor> {
    return new Redactor(profile, queue, await this.schemas.reader(profile, queue, bodies));
  }

  private async show<T extends { row: MessageRow }>(
    { session, queue, signal }: Reading,
    place: MessagePlace,
    items: readonly T[],
  ): Promise<(Omit<T, 'row'> & { row: ShownRow })[]> {
    const { profile, identity, node } = session;
    const redactor = await this.redactor(
      profile,
      queue.name,
      items.map(({ row }) => row.preview?.body),
    );
    const home = { connection: profile.id, broker: identity.id, node, queue: queue.name, scope: queue.scope, place };
    const showSome = (some: T[]) => {
      const refTargets = some.map(({ row }) => ({ row, ...home }));
      const refs = this.refs.issueAll(refTargets, { together: items.length });
      return some.map((item, index) => ({ ...item, row: redactor.row(item.row, refs[index] ?? '') }));
    };
    return inSlices(groupsOf(items, 100), showSome, signal);
  }
}

function unlessBlank(selector: string | undefined): string | undefined {
  return selector?.trim() ? selector : undefined;
}

async function openHit(browsing: Browsing, queue: Queue, hit: RefTarget, signal: AbortSignal): Promise<OpenedMessage> {
  for await (const opened of openRefTargets(browsing, queue, [hit], signal)) return opened;
  throw notFound(
    `That message is no longer waiting on ${queue.name}.`,
    'It was consumed, moved or expired, or a consumer holds it. Search again.',
  );
}

/** As much of a scheduled or in-flight message as the broker shows. */
export async function openHeld(
  browsing: Browsing,
  queue: Queue,
  { row, place }: Pick<RefTarget, 'row' | 'place'>,
  signal: AbortSignal,
): Promise<OpenedMessage> {
  const whole = place === 'scheduled' && (await browsing.openScheduled?.(queue, row, signal));
  if (whole) return whole;
  const { protocol, origin, ...envelope } = row;
  const state = place === 'scheduled' ? 'scheduled' : 'in flight';
  return {
    row,
    message: { ...envelope, contentEncoding: null, deliveryCount: null, body: { kind: 'none' }, incomplete: 'cut' },
    raw: null,
    join: 'listing',
    notice: `The broker does not show the body of a message while it is ${state}.`,
  };
}
