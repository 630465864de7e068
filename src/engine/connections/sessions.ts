import type { BrokerAdapter, BrokerDriver } from '../../model/capabilities/adapter';
import type { BrowseDamageLog } from '../../model/capabilities/browsing';
import type { Login } from '../../model/connection/endpoint';
import type { Connection } from '../../model/connection/merge';
import type { ConnectionProfile } from '../../model/connection/profile';
import { Emitter, type Subscription } from '../../base/emitter';
import {
  isKind,
  notFound,
  QueuescopeError,
  rethrowAfter,
  settle,
  toQueuescopeError,
  unsupported,
} from '../../base/errors';
import { listOf } from '../../base/text';
import type { Caller, Host } from '../host';
import { connectionFilePath } from '../../model/connection/filePath';
import type { ReadSession, BrokerSession, NodeState } from './session';
import { checkConnection, type ConnectionCheck } from './connectionCheck';
import { Health, type KnownHealth } from './health';
import { ConnectionLink } from './link';
import type { OpenNode } from './nodeLink';
import type { ConnectionRegistry } from './registry';

/** All that decides where and as whom a connection dials, and whether it may. */
function dialKey({
  profile,
  entry: { environment, readOnly, access, refreshSeconds, description, ...rest },
}: Connection): string {
  return JSON.stringify([rest, profile.policy === 'disabled']);
}

function backupRefusal({ profile, nodes }: Connection, index: number): QueuescopeError {
  const subject = nodes[index]?.name ? `The node ${nodes[index].name}` : `The broker at ${profile.location}`;
  return unsupported(
    `${subject} is a backup, and serves no queues until it takes over.`,
    nodes.length > 1 ? 'Use the active node.' : 'List the primary and the backup under "nodes" in the connection.',
  );
}

/** Signing in and out, and what becomes of a connection. It has no way to an adapter. */
export type Connections = Omit<Sessions, 'use' | 'dispose' | 'health'> & { health: KnownHealth };

/** Hands out the adapter of a connection's node. Work is never run twice, whatever becomes of the node. */
export class Sessions {
  private readonly changed = new Emitter<string>();
  /** Fires with a profile's id when it has signed in or out, failed over, or leads to another broker. */
  readonly onDidChange = this.changed.event;
  private readonly moved = new Emitter<string>();
  /** Fires with a sentence for the user when a connection has moved to another node or broker. */
  readonly onDidMove = this.moved.event;
  private readonly connected = new Emitter<{ connection: string; node?: string } & Pick<ReadSession, 'adapter'>>();
  /** Fires when a node is first used after it was dialled. */
  readonly onDidConnect = this.connected.event;
  readonly health: Health = new Health(async ({ connection, node }, signal) =>
    this.use(this.registry.byId(connection), node, { signal, interactive: false }, () => Promise.resolve()),
  );
  private readonly used = new WeakSet<BrokerAdapter>();
  private readonly links = new Map<string, ConnectionLink>();
  private readonly subscription: Subscription;

  constructor(
    private readonly registry: ConnectionRegistry,
    private readonly host: Host,
    private readonly drivers: readonly BrokerDriver[],
    private readonly harmOf: (connection: string) => BrowseDamageLog,
  ) {
    this.subscription = registry.onDidChange(() => this.closeChanged());
  }

  /** Runs work on the named node, or else on the active one. */
  async use<T>(
    profile: ConnectionProfile,
    node: string | undefined,
    caller: Caller,
    work: (session: BrokerSession) => Promise<T>,
  ): Promise<T> {
    const link = this.linkTo(profile);
    const scope = { connection: profile.id, node };
    const reaching = node === undefined ? this.activeNode(link, caller) : this.namedNode(link, node, caller);
    const [index, open] = await reaching.catch(rethrowAfter((error) => this.health.failed(scope, error)));
    const name = link.connection.nodes[index]?.name ?? null;
    this.health.answered({ ...scope, node: name ?? undefined });
    if (!this.used.has(open.adapter)) {
      this.used.add(open.adapter);
      this.connected.fire({ connection: profile.id, node, adapter: open.adapter });
    }
    try {
      return await work({
        ...open,
        profile: this.registry.byId(profile.id),
        node: name,
      });
    } catch (error) {
      await link.failed(index, open, toQueuescopeError(error));
      if (link.needsLogin && isKind(error, 'login')) this.health.failed({ connection: profile.id }, error);
      else this.health.suspect(scope, error);
      throw error;
    }
  }

  async nodes(profile: ConnectionProfile, caller: Caller, { afresh = false } = {}): Promise<NodeState[]> {
    const link = this.linkTo(profile);
    if (afresh) link.doubt();
    const states: Promise<NodeState>[] = [];
    let asker = caller;
    for (const [index, { name, location }] of link.connection.nodes.entries()) {
      const state = settle(link.open(index, asker)).then((outcome): NodeState =>
        outcome.ok
          ? { name, location, identity: outcome.value.identity, error: null }
          : { name, location, identity: null, error: outcome.error },
      );
      states.push(state);
      // One node at a time until the login is known to be right, so that a wrong one is sent once.
      if (!link.proven && isKind((await state).error, 'login', 'cancelled')) asker = { ...caller, interactive: false };
    }
    return this.reported(profile.id, await Promise.all(states));
  }

  needsLogin(profile: ConnectionProfile): boolean {
    return this.links.get(profile.id)?.needsLogin ?? false;
  }

  /** Asks for whatever the entry does not give, and lifts a refusal. It does not dial. */
  async signIn(profile: ConnectionProfile): Promise<void> {
    await this.linkTo(profile).signIn();
  }

  /** Saves a login as if the user had typed it. It does not dial. */
  async rememberLogin(profile: ConnectionProfile, login: Login): Promise<void> {
    await this.linkOf(this.registry.connection(profile.id)).remember(login);
  }

  /** Saves the login anew after `edit` has changed the addresses to which it is bound. */
  async keepingLogin(profile: ConnectionProfile, edit: () => Promise<void>): Promise<void> {
    const caller = { signal: new AbortController().signal, interactive: false };
    const login = await settle(this.use(profile, undefined, caller, ({ endpoint }) => Promise.resolve(endpoint.login)));
    await edit();
    if (login.ok && login.value && this.registry.connection(profile.id).entry.password === undefined) {
      await this.rememberLogin(profile, login.value);
    }
  }

  async test(profile: ConnectionProfile, caller: Caller): Promise<ConnectionCheck> {
    const states = await this.nodes(profile, caller, { afresh: true });
    return checkConnection(profile.name, states, (node, work) => this.use(profile, node, caller, work), caller.signal);
  }

  async forgetPassword(profile: ConnectionProfile): Promise<void> {
    await this.linkOf(this.registry.connection(profile.id)).forget();
  }

  /** For a change in the proxy or the time-out. */
  reconnect(): void {
    for (const link of this.links.values()) link.disconnect();
  }

  dispose(): void {
    this.subscription.dispose();
    this.health.dispose();
    for (const link of this.links.values()) link.close();
    this.links.clear();
  }

  private reported(connection: string, states: NodeState[]): NodeState[] {
    const active = states.filter(({ identity }) => identity?.role === 'active');
    for (const { name, error } of states) {
      if (error && name !== null) this.health.failed({ connection, node: name }, error);
      if (error && active.length === 0) this.health.failed({ connection }, error);
    }
    for (const { name } of active) this.health.answered({ connection, node: name ?? undefined });
    return states;
  }

  private async namedNode(link: ConnectionLink, name: string, caller: Caller): Promise<[number, OpenNode]> {
    const { nodes, profile } = link.connection;
    const index = nodes.findIndex((node) => node.name === name);
    if (index < 0) {
      throw notFound(
        `"${profile.name}" has no node named "${name}".`,
        profile.nodes.length > 0
          ? `Its nodes are ${listOf(profile.nodes)}.`
          : 'It is a single broker: leave the node out.',
      );
    }
    const open = await link.open(index, caller);
    if (open.identity.role === 'backup') throw backupRefusal(link.connection, index);
    return [index, open];
  }

  private async activeNode(link: ConnectionLink, caller: Caller): Promise<[number, OpenNode]> {
    const { nodes, profile } = link.connection;
    const failures: QueuescopeError[] = [];
    for (const index of new Set([link.active ?? 0, ...nodes.keys()])) {
      const outcome = await settle(link.open(index, caller));
      if (outcome.ok && outcome.value.identity.role === 'active') {
        const before = link.active;
        link.active = index;
        if (before !== undefined && before !== index) {
          this.announce(
            profile,
            `"${profile.name}" failed over from ${nodes[before]?.name} to ${nodes[index]?.name}, which is now active.`,
          );
        }
        return [index, outcome.value];
      }
      const failure = outcome.ok ? backupRefusal(link.connection, index) : outcome.error;
      if (nodes.length === 1 || isKind(failure, 'login', 'cancelled', 'invalid-input')) throw failure;
      failures.push(failure);
    }
    const cause = failures.find(({ kind }) => kind !== 'unsupported');
    const problem = [`No node of "${profile.name}" is active.`, ...failures.map((failure) => failure.problem)].join(
      ' ',
    );
    throw new QueuescopeError(cause?.kind ?? 'unreachable', problem, {
      nextStep: cause?.nextStep ?? 'Start the primary.',
      cause,
    });
  }

  /** Goes by the connection as it is declared now, since the caller's profile may be older. */
  private linkTo({ id }: ConnectionProfile): ConnectionLink {
    const connection = this.registry.connection(id);
    const { name, policy, problem, source } = connection.profile;
    if (problem) {
      throw new QueuescopeError('policy', `"${name}" is disabled by a mistake in its settings. ${problem}`, {
        nextStep: `Correct it in ${source === 'shared' ? `${connectionFilePath} or ` : ''}your user settings.`,
        suggests: source === 'shared' ? 'checkConnectionFile' : undefined,
      });
    }
    if (policy === 'disabled')
      throw new QueuescopeError('policy', `"${name}" is disabled by its environment's policy.`);
    this.driverFor(connection.profile);
    return this.linkOf(connection);
  }

  private driverFor({ kind }: ConnectionProfile): BrokerDriver {
    const driver = this.drivers.find((each) => each.kind === kind);
    if (driver) return driver;
    throw unsupported(
      `The broker kind "${kind}" is not supported by this version of Queuescope.`,
      `It connects to ${listOf(this.drivers.map(({ label }) => label))}.`,
    );
  }

  private linkOf(connection: Connection): ConnectionLink {
    const { profile } = connection;
    const link =
      this.links.get(profile.id) ??
      new ConnectionLink(
        connection,
        this.host,
        (endpoint, signal) => this.driverFor(profile).connect(endpoint, this.harmOf(profile.id), signal),
        {
          loginChanged: () => this.changed.fire(profile.id),
          replaced: (location) =>
            this.announce(profile, `"${profile.name}" now leads to another broker than before, at ${location}.`),
        },
      );
    this.links.set(profile.id, link);
    return link;
  }

  private announce(profile: ConnectionProfile, sentence: string): void {
    this.host.log.info(sentence);
    this.moved.fire(sentence);
    this.changed.fire(profile.id);
  }

  private closeChanged(): void {
    for (const [id, link] of this.links) {
      const now = this.registry.find(id);
      if (now && dialKey(now) === dialKey(link.connection)) continue;
      link.close();
      this.links.delete(id);
      this.health.forget(id);
    }
  }
}
