import type { Inventory } from '../../model/capabilities/inventory';
import { isKind, type QueuescopeError } from '../../base/errors';
import type { BrokerSession } from '../connections/sessions';

/** An error of kind `not-found` that says what became of a queue, or `undefined` where nothing is known. */
export type MissingExplainer = (session: BrokerSession, queue: string) => QueuescopeError | undefined;

/** The session, with that error in place of a bare "does not exist". */
export function explainingMissing(session: BrokerSession, explain: MissingExplainer): BrokerSession {
  const { adapter } = session;
  const whole = adapter.reads.inventory;
  const queue: Inventory['queue'] = (name, signal, scope) =>
    whole.queue(name, signal, scope).catch((error: unknown) => {
      throw (isKind(error, 'not-found') && explain(session, name)) || error;
    });
  const inventory = Object.assign(Object.create(whole) as Inventory, { queue });
  const reads = { ...adapter.reads, inventory };
  return { ...session, adapter: Object.assign(Object.create(adapter) as typeof adapter, { reads }) };
}
