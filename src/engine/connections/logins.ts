import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import * as z from 'zod';
import { hostAndPort, proxyPrefix } from '../../model/connection/address';
import type { Login, TlsFiles } from '../../model/connection/endpoint';
import { messagingKeys, urlKeys } from '../../model/connection/urls';
import { QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import type { Host } from '../host';
import { type DialTarget, urlsOf } from './target';

export interface Credentials {
  login?: Login;
  amqpLogin?: Login;
  passphrase?: string;
}

/** Which missing secrets may be asked for. `all` asks again for saved logins, and for a user where none is named. */
export type Asking = 'none' | 'missing' | 'all';

export type LoginKind = 'management' | 'messaging' | 'passphrase';

const savedSchema = z.object({ version: z.literal(1), user: z.string(), password: z.string() });

/** Other faults of these files are left to the transport, which explains them. */
async function passphraseFails({ key, cert, pfx }: TlsFiles, passphrase: string): Promise<boolean> {
  const path = pfx ?? key ?? cert;
  try {
    if (path) createSecureContext({ [pfx ? 'pfx' : 'key']: await readFile(path), passphrase });
    return false;
  } catch (error) {
    return /mac verify|bad decrypt|interrupted or cancelled|bad password/i.test(String(error));
  }
}

/** The secrets of one target: from its entry, else from the secret store, else from the user. */
export class Logins {
  constructor(
    private readonly target: DialTarget,
    private readonly host: Host,
  ) {}

  /** With no user named or saved there is no login, and the broker is tried without one. */
  async resolve(asking: Asking): Promise<Credentials> {
    const { user, password, amqpUser, amqpPassword } = this.target;
    const passphrase = await this.passphrase(asking);
    const login = await this.login('management', user, password, asking);
    const separate = (amqpUser ?? amqpPassword) !== undefined && urlsOf(this.target, ...messagingKeys).length > 0;
    if (!separate) return { login, amqpLogin: login, passphrase };
    return {
      login,
      passphrase,
      amqpLogin: await this.login('messaging', amqpUser ?? login?.user, amqpPassword, asking),
    };
  }

  remember(login: Login): Promise<void> {
    return this.save('management', login);
  }

  async forget(...slots: LoginKind[]): Promise<void> {
    for (const slot of slots) await this.host.secrets.delete(this.keyOf(slot));
  }

  private async login(
    slot: LoginKind,
    user: string | undefined,
    password: string | undefined,
    asking: Asking,
  ): Promise<Login | undefined> {
    if (user !== undefined && password !== undefined) return { user, password };
    const saved = await this.saved(slot);
    if (asking !== 'all') {
      if (saved) return { user: saved.user, password: password ?? saved.password };
      if (user === undefined && password === undefined) return undefined;
    }
    this.requireAsking(asking, user === undefined ? 'a user name' : `the password of "${user}"`);

    const title = `Sign in to ${this.target.name}`;
    const at = `at ${listOf([...new Set(this.urls(slot).map(hostAndPort))], Infinity)}`;
    const name = user ?? (await this.host.prompts.ask({ title, prompt: `User name ${at}`, value: saved?.user })).trim();
    const typed =
      password ?? (await this.host.prompts.ask({ title, prompt: `Password of "${name}" ${at}`, password: true }));
    await this.save(slot, { user: name, password: password === undefined ? typed : '' });
    return { user: name, password: typed };
  }

  private async passphrase(asking: Asking): Promise<string | undefined> {
    const { tls, name } = this.target;
    if (tls.passphrase !== undefined || !(await passphraseFails(tls, ''))) return tls.passphrase;
    let passphrase = (await this.saved('passphrase'))?.password;
    if (passphrase !== undefined && !(await passphraseFails(tls, passphrase))) return passphrase;

    const file = tls.pfx ?? tls.key ?? tls.cert;
    this.requireAsking(asking, `the passphrase of ${file}`);
    passphrase = await this.host.prompts.ask({
      title: `Sign in to ${name}`,
      prompt: `Passphrase of ${file}`,
      password: true,
    });
    if (await passphraseFails(tls, passphrase)) {
      throw new QueuescopeError('login', `That passphrase does not open ${file}.`, 'Use Sign In to try again.');
    }
    await this.save('passphrase', { user: '', password: passphrase });
    return passphrase;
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
    const who = { management: user, messaging: amqpUser ?? user, passphrase: undefined }[slot];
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
