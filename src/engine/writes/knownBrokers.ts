import * as z from 'zod';
import type { Rename } from '../connections/renames';
import type { ReadSession } from '../connections/session';
import { type StateStore, storedState } from '../../base/storedState';

const stored = storedState('knownBrokers', z.object({ brokers: z.record(z.string(), z.string()) }));

/** Remembers which broker each connection led to, since a forwarded port can come to lead to another. */
export class KnownBrokers {
  constructor(private readonly state: StateStore) {}

  /**
   * Records only the first broker seen, so a change is warned of until a write has been confirmed with that warning.
   */
  saw(session: ReadSession): void {
    if (this.all()[keyOf(session)] === undefined) this.accept(session);
  }

  accept(session: ReadSession): void {
    const brokers = this.all();
    if (brokers[keyOf(session)] === session.identity.id) return;
    void stored.write(this.state, { brokers: { ...brokers, [keyOf(session)]: session.identity.id } });
  }

  warning(session: ReadSession, which = 'this connection'): string | null {
    const before = this.all()[keyOf(session)];
    const { id, name } = session.identity;
    if (before === undefined || before === id) return null;
    return `Warning: ${which} leads to another broker than it last did. It is now ${name === null ? id : `${name} (${id})`}, and was ${before}.`;
  }

  followRename({ from, to }: Rename): void {
    const own = JSON.stringify([from]).slice(0, -1);
    const moved = Object.entries(this.all())
      .filter(([key]) => key.startsWith(own))
      .map(([key, broker]) => [JSON.stringify([to]).slice(0, -1) + key.slice(own.length), broker] as const);
    void stored.write(this.state, { brokers: { ...this.all(), ...Object.fromEntries(moved) } });
  }

  private all(): Record<string, string> {
    return stored.read(this.state)?.brokers ?? {};
  }
}

function keyOf({ profile, node }: ReadSession): string {
  return JSON.stringify([profile.id, node]);
}
