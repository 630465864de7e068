import { isKind, notFound, settle, toQueuescopeError, unsafe, unwrap } from '../../base/errors';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Job, JobTarget } from '../../model/job';
import type { ScopedSessions } from '../connections/scopedSessions';
import { homeOf } from '../reads/refs';
import type { Scope } from '../reads/scope';
import type { Caller } from '../host';
import type { ActionContext } from './action';
import { writeSettings } from './settings';
import type { JobConnections } from './jobConnections';
import type { KnownBrokers } from './knownBrokers';
import { onTarget } from './otherConnection';

type JobPlace = Pick<Job, 'connectionId' | 'node' | 'scope' | 'broker' | 'destination'>;
type Work<T> = (context: ActionContext) => T | Promise<T>;

/** The one way to an adapter's write interface, and to its messages unmasked. */
export class BrokerAccess {
  constructor(
    private readonly sessions: ScopedSessions,
    private readonly known: KnownBrokers,
    private readonly connections: JobConnections,
    private readonly parts: () => Pick<ActionContext, 'engine' | 'refs' | 'copies' | 'contents' | 'store' | 'recovery'>,
  ) {}

  /** A search covers every node, so a write on what it found goes to the node where it was found, as does one on a failure. */
  homeOf(scope: Scope, queue: string | null, args: object): Scope {
    const { ref, refs, failure } = args as { ref?: unknown; refs?: unknown; failure?: unknown };
    const group = typeof failure === 'string' ? this.parts().refs.peekFailure(failure) : undefined;
    if (group?.connection === scope.connection) return { ...scope, ...homeOf(group, scope) };
    const first: unknown = Array.isArray(refs) ? refs[0] : ref;
    if (queue === null || typeof first !== 'string') return scope;
    return { ...scope, ...homeOf(this.parts().refs.resolve(first, scope.connection, queue), scope) };
  }

  /** With `afresh`, the broker is asked who it is rather than taken for the one that last answered. */
  async use<T>(scope: Scope, caller: Caller, { afresh }: { afresh: boolean }, work: Work<T>): Promise<T> {
    let isStale = false;
    const attempt = () =>
      this.sessions.use(scope, caller, async (found) => {
        this.known.saw(found);
        const { adapter } = found;
        const answer = afresh ? await settle(adapter.identify(caller.signal)) : undefined;
        isStale = answer?.ok === false && isKind(answer.error, 'refused', 'unreachable');
        const session = answer ? { ...found, identity: unwrap(answer) } : found;
        const parts = this.parts();
        return work({
          ...parts,
          session,
          scope: scope.queueScope,
          reads: adapter.reads,
          writes: adapter.writes ?? {},
          settings: writeSettings(parts.engine.host),
          signal: caller.signal,
          reach: (target) => this.reach(target, caller),
          selectorNeeds: (selector) => parts.engine.reads.messages.needsOf(selector, scope),
        });
      });
    // A session can outlive its node. Nothing has been done yet, and the second try finds the one that is active now.
    return attempt().catch((error: unknown) => (isStale ? attempt() : Promise.reject(toQueuescopeError(error))));
  }

  /**
   * `use` for work that talks to another connection too. Its errors are kept from this one's session, which would take a
   * refused login for its own, and drop the saved password.
   */
  async useWithOther<T>(scope: Scope, caller: Caller, work: Work<T>): Promise<T> {
    return unwrap(await this.use(scope, caller, { afresh: true }, (context) => settle((async () => work(context))())));
  }

  /** The connection that a write's messages go to. */
  target(profile: ConnectionProfile, caller: Caller): Promise<ActionContext> {
    return onTarget(
      profile,
      this.use({ connection: profile.id }, caller, { afresh: true }, (context) => context),
    );
  }

  async reach(target: JobTarget, caller: Caller): Promise<ActionContext> {
    const connectionId = await this.connections.find(target);
    if (connectionId === undefined) {
      const problem = `The target connection "${target.connection}" has been removed or renamed, and no other is seen to lead to its broker.`;
      throw notFound(problem, 'Add it again.');
    }
    const node = connectionId === target.connectionId ? target.node : null;
    const context = this.useFor({ connectionId, node, broker: target.broker }, caller, (found) => found);
    return onTarget({ name: target.connection }, context);
  }

  /** A failover keeps the broker's identity, so the job follows the active node unless that is another broker. */
  async useFor<T>(job: JobPlace, caller: Caller, work: Work<T>): Promise<T> {
    const scope: Scope = { connection: job.connectionId, queueScope: job.scope };
    const isItsBroker = ({ session }: ActionContext) => session.identity.id === job.broker;
    if (job.node !== null && !(await this.use(scope, caller, { afresh: false }, isItsBroker))) scope.node = job.node;
    const onItsBroker: Work<T> = (context) => {
      requireBroker(job.broker, context.session.identity);
      return work(context);
    };
    return job.destination
      ? this.useWithOther(scope, caller, onItsBroker)
      : this.use(scope, caller, { afresh: true }, onItsBroker);
  }
}

/** On another broker the same names and ids mean other queues and messages. */
export function requireBroker(expected: string, now: { id: string; role: string }): void {
  if (now.id === expected && now.role === 'active') return;
  const change = now.id === expected ? 'The broker has become a backup' : 'The connection now leads to another broker';
  throw unsafe(`${change} since this was previewed.`, 'Check where it leads, and start again.');
}
