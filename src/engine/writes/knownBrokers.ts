import * as z from 'zod';
import type { StateStore } from '../host';
import type { ReadSession } from '../connections/session';

const key = 'knownBrokers';
const storedSchema = z.object({ version: z.literal(1), brokers: z.record(z.string(), z.string()) });

/** Remembers which broker each connection led to, since a forwarded port can come to lead to another. */
export class KnownBrokers {
  constructor(private readonly state: StateStore) {}

  /** Only the first sight counts: a change stands until a write has been confirmed with its warning. */
  saw(session: ReadSession): void {
    if (this.all()[keyOf(session)] === undefined) this.accept(session);
  }

  accept(session: ReadSession): void {
    const brokers = this.all();
    if (brokers[keyOf(session)] === session.identity.id) return;
    void this.state.update(key, { version: 1, brokers: { ...brokers, [keyOf(session)]: session.identity.id } });
  }

  warning(session: ReadSession): string | null {
    const before = this.all()[keyOf(session)];
    const { id, name } = session.identity;
    if (before === undefined || before === id) return null;
    return `Warning: this connection leads to another broker than it last did. It is now ${name === null ? id : `${name} (${id})`}, and was ${before}.`;
  }

  private all(): Record<string, string> {
    return storedSchema.safeParse(this.state.get(key)).data?.brokers ?? {};
  }
}

function keyOf({ profile, node }: ReadSession): string {
  return JSON.stringify([profile.id, node]);
}
