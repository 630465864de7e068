import { type Endpoint, type Login, managementLogin } from '../../model/connection/endpoint';
import type { Connection } from '../../model/connection/merge';
import { type QueuescopeError, cancelled, isKind, toQueuescopeError } from '../../base/errors';
import type { Caller } from '../host';
import { requireConsent } from './consent';
import type { Host } from '../host';
import { type Asking, Logins } from './logins';
import { type Dial, NodeLink, type OpenNode, until } from './nodeLink';
import { targetOf } from './target';

/** How long a single broker's identity is cached. No broker restarts faster. */
const identityAgeMs = 3000;

export interface LinkEvents {
  /** Called when a login becomes needed or unneeded, or the user gives one. */
  loginChanged(): void;
  replaced(location: string): void;
}

interface Signed {
  nodes: NodeLink[];
}

/** One connection's login, and the links to its nodes that use it. */
export class ConnectionLink {
  /** The node that was last found active. */
  active: number | undefined;
  /** Whether a node has accepted the present login. */
  proven = false;
  needsLogin = false;
  private signed: Signed | undefined;
  private asking: Promise<Signed> | undefined;
  /** The login error that every further attempt gets, without dialling, until the user gives another login. */
  private refusal: { error: QueuescopeError; user: string | undefined } | undefined;
  /** Counts the logins saved by `remember`, so that a look into the secret store can tell that it is out of date. */
  private remembered = 0;
  private closed = false;

  constructor(
    readonly connection: Connection,
    private readonly host: Host,
    private readonly dial: Dial,
    private readonly events: LinkEvents,
  ) {}

  async open(index: number, caller: Caller): Promise<OpenNode> {
    const signed = await until(this.credentials(caller.interactive), caller.signal);
    const node = signed.nodes[index];
    if (!node || signed !== this.signed) throw this.refusal?.error ?? cancelled();
    // Among several nodes, roles change with no failure to show for it.
    const opening = node.open(signed.nodes.length > 1 ? 0 : identityAgeMs).catch(async (error: unknown) => {
      if (isKind(error, 'login')) await this.refuse(signed, node.endpoint, toQueuescopeError(error));
      throw error;
    });
    try {
      const opened = await until(opening, caller.signal);
      this.proven = true;
      return opened;
    } catch (error) {
      if (caller.interactive && this.refusal && this.canAskAgain && isKind(error, 'login'))
        return this.open(index, caller);
      throw error;
    }
  }

  /** Takes note of an error from work on a node. */
  async failed(index: number, { endpoint }: OpenNode, error: QueuescopeError): Promise<void> {
    const { signed } = this;
    const node = signed?.nodes[index];
    if (!signed || node?.endpoint !== endpoint) return;
    if (error.kind !== 'login') node.doubt();
    else if (error.cause === managementLogin || !endpoint.managementUrl) await this.refuse(signed, endpoint, error);
    else await this.logins().dropRefused('messaging', endpoint);
  }

  doubt(): void {
    for (const node of this.signed?.nodes ?? []) node.doubt();
  }

  async signIn(): Promise<void> {
    await this.ask('all');
  }

  async remember(login: Login): Promise<void> {
    await this.logins().remember(login);
    this.remembered++;
    this.refusal = undefined;
    this.disconnect();
    this.setNeedsLogin(false, true);
  }

  async forget(): Promise<void> {
    await this.logins().forget();
    this.disconnect();
    this.events.loginChanged();
  }

  /** The next use dials afresh. A refused login stays refused. */
  disconnect(): void {
    for (const node of this.signed?.nodes ?? []) node.close();
    this.signed = undefined;
    this.proven = false;
  }

  close(): void {
    this.closed = true;
    this.disconnect();
  }

  /** A password that the entry gives would only be sent again. */
  private get canAskAgain(): boolean {
    return this.connection.entry.password === undefined;
  }

  private async credentials(interactive: boolean): Promise<Signed> {
    if (interactive && this.asking) return this.asking;
    const { refusal } = this;
    if (refusal && !(interactive && this.canAskAgain)) throw refusal.error;
    if (refusal) {
      // Whoever gives up after a wrong password is still told why nothing was read.
      return this.ask('all').catch((error: unknown) => {
        throw refusal.user !== undefined && isKind(error, 'cancelled') ? refusal.error : error;
      });
    }
    return this.signed ?? (interactive ? this.ask('missing') : this.resolve('none'));
  }

  private ask(asking: Asking): Promise<Signed> {
    return (this.asking ??= this.resolve(asking).finally(() => (this.asking = undefined)));
  }

  private async resolve(asking: Asking): Promise<Signed> {
    const { connection, host, remembered } = this;
    const target = targetOf(connection, host.variables);
    const logins = await requireConsent(connection, target, host, asking !== 'none')
      .then(() => new Logins(target, host).resolve(asking, this.refusal?.user))
      .catch((error: unknown) => {
        if (!this.signed && isKind(error, 'login', 'cancelled')) this.setNeedsLogin(true);
        throw error;
      });
    if (this.closed) throw cancelled();
    if (asking !== 'all' && remembered !== this.remembered) return this.resolve(asking);
    if (asking === 'all') this.disconnect();
    else if (this.refusal) throw this.refusal.error;
    else if (this.signed) return this.signed;

    const { origin, vpn, auth, wildcards, managementAddress } = connection.entry;
    const common = {
      kind: connection.profile.kind,
      origin,
      vpn,
      auth,
      wildcards,
      managementAddress,
      configFile: target.configFile,
      ...logins,
      ...host.network(),
    };
    const nodes = target.nodes.map(
      ({ managementUrl, amqpUrl, brokerUrl, location, broker = connection.entry.broker }) => {
        const endpoint = { ...common, managementUrl, amqpUrl, brokerUrl, broker };
        return new NodeLink(endpoint, this.dial, () => this.events.replaced(location));
      },
    );
    const signed = (this.signed = { nodes });
    this.refusal = undefined;
    this.setNeedsLogin(false, asking === 'all');
    return signed;
  }

  private async refuse(signed: Signed, endpoint: Endpoint, error: QueuescopeError): Promise<void> {
    if (signed !== this.signed) return;
    this.refusal = { error, user: endpoint.login?.user };
    this.disconnect();
    this.setNeedsLogin(true);
    await this.logins().dropRefused(error.cause === managementLogin ? 'management' : 'messaging', endpoint);
  }

  private setNeedsLogin(needed: boolean, announce = false): void {
    const changed = needed !== this.needsLogin;
    this.needsLogin = needed;
    if (changed || announce) this.events.loginChanged();
  }

  private logins(): Logins {
    return new Logins(targetOf(this.connection, this.host.variables), this.host);
  }
}
