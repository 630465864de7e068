import { isKind, type QueuescopeError } from '../../base/errors';
import type { Destination } from '../../model/capabilities/forecasting';
import type { Inventory } from '../../model/capabilities/inventory';
import type { Caller } from '../host';
import type { Scope } from '../reads/scope';
import type { BrokerSession } from './session';
import type { ConnectionRegistry } from './registry';
import type { Sessions } from './sessions';

/** An error of kind `not-found` that says what became of a destination, or `undefined` where nothing is known. */
export type MissingExplainer = (scope: Scope, missing: Destination) => QueuescopeError | undefined;

/** Sessions as a command sees them. Only read access and the write pipeline hold this. */
export class ScopedSessions {
  explainMissing: MissingExplainer = () => undefined;

  constructor(
    private readonly registry: ConnectionRegistry,
    readonly sessions: Sessions,
  ) {}

  /** A queue that is named with no scope is looked for in the command's, and one that is missing is explained. */
  async use<T>(scope: Scope, caller: Caller, work: (session: BrokerSession) => Promise<T>): Promise<T> {
    return this.sessions.use(this.registry.byId(scope.connection), scope.node, caller, (session) => {
      const { adapter } = session;
      const whole = adapter.reads.inventory;
      const at = { connection: scope.connection, node: session.node ?? undefined };
      const inventory = overriding<Inventory>(whole, {
        queue: (name, signal, where = scope.queueScope) =>
          whole.queue(name, signal, where).catch((error: unknown) => {
            throw (isKind(error, 'not-found') && this.explainMissing(at, { kind: 'queue', name })) || error;
          }),
        consumers: (name, signal, where = scope.queueScope) => whole.consumers(name, signal, where),
      });
      return work({ ...session, adapter: overriding(adapter, { reads: { ...adapter.reads, inventory } }) });
    });
  }
}

/** A spread would lose the methods of a class. */
function overriding<T extends object>(base: T, changes: Partial<T>): T {
  return Object.assign(Object.create(base) as T, changes);
}
