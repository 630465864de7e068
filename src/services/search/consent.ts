import type { ConnectionProfile } from '../../core/connection/profile';
import { cancelled } from '../../core/errors';
import { listOf, plural } from '../../core/text';
import type { ServiceHost } from '../foundation';
import type { Caller } from '../host';
import type { Scans, Target } from '../reads/scans';

const mostNamed = 30;
const leaveOut = 'Leave Those Out';

/** Asks before a scan of queues where it could destroy a message. A yes holds for a queue until the window closes. */
export class ScanConsent {
  private readonly agreed = new Set<string>();

  constructor(
    private readonly scans: Scans,
    private readonly confirm: ServiceHost['confirm'],
  ) {}

  /** Resolves to the targets that the user chose to leave out, and rejects with `cancelled` at a no. */
  async ask(
    verb: 'Search' | 'Export',
    profile: ConnectionProfile,
    targets: readonly Target[],
    caller: Caller,
  ): Promise<Target[]> {
    if (profile.policy === 'open') return [];
    const keyOf = ({ broker, queue }: Target) => JSON.stringify([profile.id, broker, queue.scope, queue.name]);
    const risky = await this.scans.unprotected(
      targets.filter((target) => !this.agreed.has(keyOf(target))),
      caller,
    );
    const names = [...new Set(risky.map(({ queue }) => queue.name))];
    if (names.length === 0) return [];
    const place = profile.environment === null ? profile.name : `${profile.name} (${profile.environment})`;
    const which = names.length === 1 ? `${listOf(names)}, which has` : `${plural(names.length, 'queue')} that have`;
    const answer = await this.confirm({
      message: `${verb} ${which} no dead-letter queue, on ${place}?`,
      detail: [
        ...(names.length > 1 ? [`${listOf(names, mostNamed)}.`] : []),
        'Reading changes no healthy message. But when the broker meets a malformed one while it is read, it dead-letters that message, and with no dead-letter queue it deletes it.',
      ].join('\n\n'),
      buttons: risky.length < targets.length ? [verb, leaveOut] : [verb],
    });
    if (answer === undefined) throw cancelled();
    if (answer === leaveOut) return risky;
    for (const target of risky) this.agreed.add(keyOf(target));
    return [];
  }
}
