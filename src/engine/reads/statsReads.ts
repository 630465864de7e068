import type { Survey } from '../../model/capabilities/inventory';
import type { QueueListing } from '../../model/capabilities/monitoring';
import type { Queue } from '../../model/topology';
import type { ReadSession } from '../connections/session';
import type { Caller } from '../host';
import { once } from './once';
import { offered, type ReadAccess } from './readAccess';
import { scopeKey, type Scope } from './scope';
import { ShownFilters } from './shownFilters';

/** What this kind of broker has, so that screens leave out the rest. */
export type Offer = ReturnType<typeof offerOf>;

function offerOf({ adapter, identity, node }: ReadSession) {
  const { inventory, monitoring, browsing } = adapter.reads;
  const queueListings: Omit<QueueListing, 'read'>[] = monitoring.queueListings ?? [];
  return {
    identity,
    /** The node that answered. */
    node,
    has: {
      addresses: !!inventory.addresses,
      diverts: !!inventory.diverts,
      producers: !!monitoring.producers,
      settings: !!monitoring.settings,
      history: !!monitoring.history,
      cluster: !!monitoring.cluster,
      browsing: !!browsing,
      scheduled: !!browsing?.scheduled,
      inFlight: !!browsing?.inFlight,
      groups: !!browsing?.groups,
      /** Whether the consumers of all queues are cheap enough to poll. */
      consumerList: !inventory.consumersAreCostly,
    },
    listings: monitoring.listings.map(({ id, title, empty }) => ({ id, title, empty })),
    queueListings,
    layout: monitoring.layout,
    /** Set where messages are listed without content, and no selector applies: a sentence that says so. */
    metadataOnly: browsing?.metadataOnly,
    /** Whether rows have no content, although whole messages may be had. */
    listsNoContent: browsing?.listsNoContent === true,
    /** Set where a message's route cannot be predicted: a sentence that says why. */
    routingUnknown: inventory.routingUnknown,
  };
}

/** Every read that holds no message content. Each asks the broker afresh, and masks the filters in its answer. */
export class StatsReads {
  constructor(private readonly readAccess: ReadAccess) {}

  nodes(scope: Scope, caller: Caller) {
    return this.readAccess.nodes(scope, caller);
  }

  offer(scope: Scope, caller: Caller): Promise<Offer> {
    return this.readAccess.stats(scope, caller, offerOf);
  }

  queues(scope: Scope, caller: Caller) {
    return this.readAccess.stats(scope, caller, async ({ adapter, profile }) =>
      (await adapter.reads.inventory.queues(caller.signal)).map(new ShownFilters(profile).queue),
    );
  }

  /** Every queue that could be read, and what could not. */
  survey(scope: Scope, caller: Caller): Promise<Survey> {
    return this.once(['survey'], scope, caller, async ({ adapter, profile }) => {
      const { inventory } = adapter.reads;
      const survey: Survey = (await inventory.survey?.(caller.signal)) ?? {
        queues: await inventory.queues(caller.signal),
        gaps: [],
        places: [],
      };
      const shown = new ShownFilters(profile);
      return { ...survey, queues: survey.queues.map(shown.queue), consumers: survey.consumers?.map(shown.consumer) };
    });
  }

  queue(scope: Scope, name: string, caller: Caller) {
    return this.once(['queue', name, scope.queueScope], scope, caller, async ({ adapter, profile }) =>
      new ShownFilters(profile).queue(await adapter.reads.inventory.queue(name, caller.signal)),
    );
  }

  consumers(scope: Scope, queue: string | undefined, caller: Caller) {
    const inputs = queue === undefined ? [] : [queue, scope.queueScope];
    return this.once(['consumers', ...inputs], scope, caller, async ({ adapter, profile }) =>
      (await adapter.reads.inventory.consumers(queue, caller.signal)).map(new ShownFilters(profile).consumer),
    );
  }

  addresses(scope: Scope, caller: Caller) {
    return this.once(['addresses'], scope, caller, (session) =>
      offered(session.adapter.reads.inventory.addresses?.(caller.signal), session, 'addresses'),
    );
  }

  diverts(scope: Scope, caller: Caller) {
    return this.once(['diverts'], scope, caller, async (session) => {
      const diverts = await offered(session.adapter.reads.inventory.diverts?.(caller.signal), session, 'diverts');
      return diverts.map(new ShownFilters(session.profile).divert);
    });
  }

  overview(scope: Scope, caller: Caller) {
    return this.once(['overview'], scope, caller, ({ adapter }) => adapter.reads.monitoring.overview(caller.signal));
  }

  queueDetails(scope: Scope, queues: readonly Queue[], caller: Caller) {
    return this.readAccess.stats(scope, caller, ({ adapter }) =>
      adapter.reads.monitoring.queueDetails(queues, caller.signal),
    );
  }

  producers(scope: Scope, caller: Caller) {
    return this.readAccess.stats(scope, caller, (session) =>
      offered(session.adapter.reads.monitoring.producers?.(caller.signal), session, 'list of producers'),
    );
  }

  /** `null` asks for the broker-wide defaults. */
  settings(scope: Scope, addresses: readonly (string | null)[], caller: Caller) {
    return this.once(['settings', addresses], scope, caller, (session) =>
      offered(session.adapter.reads.monitoring.settings?.(addresses, caller.signal), session, 'address settings'),
    );
  }

  history(scope: Scope, queue: Queue, caller: Caller) {
    return this.readAccess.stats(scope, caller, (session) =>
      offered(session.adapter.reads.monitoring.history?.(queue, caller.signal), session, 'message counters'),
    );
  }

  cluster(scope: Scope, caller: Caller) {
    return this.once(['cluster'], scope, caller, (session) =>
      offered(session.adapter.reads.monitoring.cluster?.(caller.signal), session, 'cluster view'),
    );
  }

  sheet(scope: Scope, queue: Queue, caller: Caller) {
    return this.readAccess.stats(scope, caller, async (session) => {
      const sheet = session.adapter.reads.monitoring.sheet?.(queue, caller.signal);
      return new ShownFilters(session.profile).sheet(await offered(sheet, session, 'details of a queue'), queue.name);
    });
  }

  queueListing(scope: Scope, id: string, queue: Queue, caller: Caller) {
    return this.readAccess.stats(scope, caller, async (session) => {
      const listing = session.adapter.reads.monitoring.queueListings?.find((candidate) => candidate.id === id);
      const grid = await offered(listing, session, `list of ${id}`).read(queue, caller.signal);
      return new ShownFilters(session.profile).grid(grid, queue.name);
    });
  }

  listing(scope: Scope, id: string, caller: Caller) {
    return this.readAccess.stats(scope, caller, async (session) => {
      const listing = session.adapter.reads.monitoring.listings.find((candidate) => candidate.id === id);
      const grid = await offered(listing, session, `list of ${id}`).read(caller.signal);
      return new ShownFilters(session.profile).grid(grid, null);
    });
  }

  private once<T>(
    [name, ...inputs]: Parameters<typeof once>[1],
    scope: Scope,
    caller: Caller,
    work: (session: ReadSession) => Promise<T>,
  ): Promise<T> {
    return once(caller, [name, scopeKey(scope), ...inputs], () => this.readAccess.stats(scope, caller, work));
  }
}
