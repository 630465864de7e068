import { accessRefusal } from '../../model/connection/access';
import type { AccessFlag, ConnectionProfile } from '../../model/connection/profile';
import { toQueuescopeError, unsupported } from '../../base/errors';
import type { AuditEvent } from '../audit/entry';
import type { AuditTrail } from '../audit/trail';
import type { ConnectionRegistry } from '../connections/registry';
import type { MissingExplainer, ScopedSessions } from '../connections/scopedSessions';
import type { Caller, Log } from '../host';
import type { ReadSession, NodeState } from '../connections/session';
import type { Scope } from './scope';

/** A flag that a read needs, and the start of the sentence that refuses it. */
export type Need = [flag: AccessFlag, purpose: string];

export interface ContentRead {
  /** The command's name, for the audit trail. */
  action: string;
  queue: string;
  needs: Need[];
}

/** The one way to a broker's read interface: policy, then fetch and mask, then audit. */
export class ReadAccess {
  constructor(
    private readonly registry: ConnectionRegistry,
    private readonly scoped: ScopedSessions,
    private readonly audit: AuditTrail,
    private readonly log: Log,
  ) {}

  /** The connection as it is configured now. */
  profile(scope: Scope): ConnectionProfile {
    return this.registry.byId(scope.connection);
  }

  /** Says why a destination is missing, where more is known than that. */
  get explainMissing(): MissingExplainer {
    return this.scoped.explainMissing;
  }

  set explainMissing(explain: MissingExplainer) {
    this.scoped.explainMissing = explain;
  }

  async nodes(scope: Scope, caller: Caller): Promise<NodeState[]> {
    return this.scoped.sessions.nodes(this.profile(scope), caller);
  }

  /** For what holds no message content. Sessions refuse a disabled connection. */
  async stats<T>(scope: Scope, caller: Caller, work: (session: ReadSession) => T | Promise<T>): Promise<T> {
    return this.scoped.use(scope, caller, async (session) => work(session));
  }

  /** Records a refusal, and rejects with it, where the access rules lack a flag. */
  async admit(scope: Scope, { action, queue, needs }: ContentRead): Promise<void> {
    const profile = this.profile(scope);
    for (const [flag, purpose] of needs) {
      const refusal = accessRefusal(profile, queue, flag, purpose);
      if (!refusal) continue;
      await this.record(profile, { action, queue, outcome: 'refused', detail: refusal.problem });
      throw refusal;
    }
  }

  /** For messages. `work` returns what is already masked, and how many messages that covers. */
  async content<T>(
    scope: Scope,
    caller: Caller,
    read: ContentRead,
    work: (session: ReadSession) => Promise<{ result: T; rows: number }>,
  ): Promise<T> {
    await this.admit(scope, read);
    return this.stats(scope, caller, async (session) => {
      const { result, rows } = await work(session);
      await this.record(session.profile, {
        action: read.action,
        queue: read.queue,
        broker: session.identity.id,
        node: session.node ?? undefined,
        outcome: 'read',
        counts: { rows },
      });
      return result;
    });
  }

  /**
   * In an open environment a read goes ahead even if the audit trail fails. Anywhere else nothing is shown unrecorded.
   */
  private async record(profile: ConnectionProfile, event: AuditEvent): Promise<void> {
    try {
      await this.audit.append(profile, event);
    } catch (error) {
      if (profile.policy !== 'open') throw error;
      this.log.warn(toQueuescopeError(error).message);
    }
  }
}

/** Returns a capability, or refuses because this kind of broker lacks it. `what` is a plural: "diverts". */
export function offered<T>(capability: T | undefined, session: ReadSession, what: string): T {
  if (capability === undefined) throw unsupported(`${session.identity.product} has no ${what}.`);
  return capability;
}

export const browsingOf = (session: ReadSession) =>
  offered(session.adapter.reads.browsing, session, 'way to list messages');
