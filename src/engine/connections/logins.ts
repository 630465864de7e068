import { createHash } from 'node:crypto';
import * as z from 'zod';
import { hostAndPort, proxyPrefix } from '../../model/connection/address';
import type { Endpoint, Login } from '../../model/connection/endpoint';
import { messagingKeys, urlKeys } from '../../model/connection/urls';
import { QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import { type PassphraseKey, passphraseKeys, type TlsFiles } from '../../base/tlsFiles';
import type { Host } from '../host';
import { withPassphrases } from './passphrases';
import { type DialTarget, urlsOf } from './target';

export interface Credentials {
  login?: Login;
  amqpLogin?: Login;
  /** With its passphrases. */
  tls: TlsFiles;
}

/** Which missing secrets may be asked for. `all` asks again for saved logins, and for a user where none is named. */
export type Asking = 'none' | 'missing' | 'all';

type LoginKind = 'management' | 'messaging' | PassphraseKey;

const savedSchema = z.object({ version: z.literal(1), user: z.string(), password: z.string() });

/** The secrets of one target: from its entry, else from the secret store, else from the user. */
export class Logins {
  constructor(
    private readonly target: DialTarget,
    private readonly host: Host,
  ) {}

  /**
   * With no user named or saved there is no login, and the broker is tried without one. `refused` is the user of the
   * last login, where that failed.
   */
  async resolve(asking: Asking, refused?: string): Promise<Credentials> {
    const { user, password, amqpUser, amqpPassword } = this.target;
    const tls = await this.tls(asking);
    const login = await this.login('management', user, password, asking, refused);
    if (!this.hasMessagingLogin) return { login, amqpLogin: login, tls };
    return {
      login,
      tls,
      amqpLogin: await this.login('messaging', amqpUser ?? login?.user, amqpPassword, asking),
    };
  }

  remember(login: Login): Promise<void> {
    return this.save('management', login);
  }

  async forget(): Promise<void> {
    for (const slot of ['management', 'messaging', ...passphraseKeys] as const)
      await this.host.secrets.delete(this.keyOf(slot));
  }

  /**
   * Drops the saved login that a side has refused, so that no new window tries it again. One that another window has
   * saved since stays, and so does the console's where a messaging port does not know it.
   */
  async dropRefused(side: 'management' | 'messaging', { login, amqpLogin, managementUrl }: Endpoint): Promise<void> {
    const isOwn = side === 'messaging' && this.hasMessagingLogin;
    if (side === 'messaging' && !isOwn && managementUrl) return;
    const slot = isOwn ? 'messaging' : 'management';
    const [refused, written] = isOwn ? [amqpLogin, this.target.amqpPassword] : [login, this.target.password];
    const saved = await this.saved(slot);
    if (saved && saved.user === refused?.user && (written ?? saved.password) === refused.password)
      await this.host.secrets.delete(this.keyOf(slot));
  }

  private get hasMessagingLogin(): boolean {
    const { target } = this;
    return (target.amqpUser ?? target.amqpPassword) !== undefined && urlsOf(target, ...messagingKeys).length > 0;
  }

  private async login(
    slot: LoginKind,
    user: string | undefined,
    password: string | undefined,
    asking: Asking,
    refused?: string,
  ): Promise<Login | undefined> {
    if (user !== undefined && password !== undefined) return { user, password };
    const saved = await this.saved(slot);
    if (asking !== 'all') {
      if (saved) return { user: saved.user, password: password ?? saved.password };
      if (user === undefined && password === undefined) return undefined;
    }
    this.requireAsking(asking, user === undefined ? 'a user name' : `the password of "${user}"`);

    const title = `Sign in to ${this.target.name}${refused === undefined ? '' : ': the last login was refused'}`;
    const at = `at ${listOf([...new Set(this.urls(slot).map(hostAndPort))], Infinity)}`;
    const name =
      user ?? (await this.host.prompts.ask({ title, prompt: `User name ${at}`, value: refused ?? saved?.user })).trim();
    const typed =
      password ?? (await this.host.prompts.ask({ title, prompt: `Password of "${name}" ${at}`, password: true }));
    await this.save(slot, { user: name, password: password === undefined ? typed : '' });
    return { user: name, password: typed };
  }

  private tls(asking: Asking): Promise<TlsFiles> {
    return withPassphrases(this.target.tls, {
      saved: async (key) => (await this.saved(key))?.password,
      save: (key, password) => this.save(key, { user: '', password }),
      ask: (what) => {
        this.requireAsking(asking, `the passphrase of ${what}`);
        const title = `Sign in to ${this.target.name}`;
        return this.host.prompts.ask({ title, prompt: `Passphrase of ${what}`, password: true });
      },
    });
  }

  private requireAsking(asking: Asking, what: string): void {
    if (asking !== 'none') return;
    throw new QueuescopeError('login', `"${this.target.name}" needs ${what}.`, 'Use Sign In.');
  }

  /** Every URL to which this login's password is sent. */
  private urls(slot: LoginKind): URL[] {
    const { target } = this;
    if (slot !== 'management') return slot === 'messaging' ? urlsOf(target, ...messagingKeys) : [];
    const separate = (target.amqpUser ?? target.amqpPassword) !== undefined;
    return separate ? urlsOf(target, 'managementUrl') : urlsOf(target, ...urlKeys);
  }

  /** Any change to where a password goes, as whom, or under which certificates gives another key, so it is asked for again. */
  private keyOf(slot: LoginKind): string {
    const { user, amqpUser, tls } = this.target;
    const places = this.urls(slot).map((url) => [url.protocol, hostAndPort(url), ...proxyPrefix(url)].join('/'));
    const who = slot === 'management' ? user : slot === 'messaging' ? (amqpUser ?? user) : undefined;
    const binding = [slot, places.sort(), who, tls.ca, tls.cert, tls.key, tls.pfx];
    return `login.${createHash('sha256').update(JSON.stringify(binding)).digest('hex')}`;
  }

  private async saved(slot: LoginKind): Promise<Login | undefined> {
    const text = await this.host.secrets.get(this.keyOf(slot));
    return text === undefined ? undefined : savedSchema.safeParse(JSON.parse(text)).data;
  }

  private async save(slot: LoginKind, login: Login): Promise<void> {
    await this.host.secrets.store(this.keyOf(slot), JSON.stringify({ version: 1, ...login }));
  }
}
