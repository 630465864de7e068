import * as z from 'zod';
import type { MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import { rethrowAfter } from '../../base/errors';
import { afterRename, type Rename } from '../connections/renames';
import type { ReadSession } from '../connections/session';
import type { Caller, Host } from '../host';
import { type StateStore, storedState } from '../../base/storedState';

const consentSchema = z.object({ connection: z.string(), broker: z.string() });
const stored = storedState('conversionConsent', z.object({ given: z.array(consentSchema) }));
const [convert, leaveOut] = ['Read Them', 'Leave Them Out'];

/**
 * Asks before messages are read that the broker must convert, which can destroy one. A yes is remembered permanently
 * for that connection and broker, and a no until the window closes.
 */
export class ConversionConsent {
  /** By connection and broker, so that reads which start together share one question. */
  private readonly asked = new Map<string, Promise<void>>();

  constructor(
    private readonly state: StateStore,
    private readonly confirm: Host['confirm'],
  ) {}

  isGiven(connection: string, broker: string): boolean {
    return this.given().some((each) => each.connection === connection && each.broker === broker);
  }

  /** Resolves to whether there may still be something to ask, of another queue. A quiet command asks nothing. */
  async ask(session: ReadSession, queue: Queue, caller: Caller, rows?: readonly MessageRow[]): Promise<boolean> {
    const { profile, identity, adapter } = session;
    const asking = `${profile.id} ${identity.id}`;
    if (!caller.interactive) return false;
    if (!this.isGiven(profile.id, identity.id) && !this.asked.has(asking)) {
      // An error here also fails the read that follows, which reports it.
      const needed = await adapter.reads.browsing?.needsConversion?.(queue, caller.signal, rows).catch(() => null);
      if (!needed) return needed === false;
      if (!this.asked.has(asking)) this.asked.set(asking, this.put(session, queue));
    }
    await this.asked.get(asking)?.catch(rethrowAfter(() => this.asked.delete(asking)));
    return this.isGiven(profile.id, identity.id);
  }

  followRename(rename: Rename): void {
    void stored.write(this.state, { given: afterRename(this.given(), rename) });
  }

  private async put({ profile, identity }: ReadSession, queue: Queue): Promise<void> {
    const answer = await this.confirm({
      message: `Have the broker convert JMS messages to AMQP, to read them on "${profile.name}"?`,
      detail: [
        `${queue.name} holds messages that are stored as Core, and this connection's port serves AMQP alone. Converting changes no healthy message. But the broker dead-letters a malformed one, and deletes it where there is no dead-letter queue.`,
        'To read them exactly and with no risk, add "brokerUrl" to the connection, with a port that serves Core.',
        `${convert} is remembered for this connection.`,
      ].join('\n\n'),
      buttons: [convert, leaveOut],
    });
    if (answer !== convert) return;
    const given = [...this.given(), { connection: profile.id, broker: identity.id }];
    await stored.write(this.state, { given });
  }

  private given() {
    return stored.read(this.state)?.given ?? [];
  }
}
