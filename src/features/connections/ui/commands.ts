import * as vscode from 'vscode';
import type { Connection } from '../../../model/connection/merge';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { invalid, recover } from '../../../base/errors';
import type { ConnectionCheck } from '../../../engine/connections/connectionCheck';
import type { Engine } from '../../../engine/engine';
import type { Commands } from '../../../workbench/commands/commands';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { EditorCommandName } from '../../../workbench/commands/names';
import { confirm, inform, showError, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import type { FoundBroker } from '../../../model/connection/foundBroker';
import type { Shared } from '../../../workbench/workbench';
import { runAddWizard, type Offers } from './addWizard';
import { brokerOffer } from './brokerOffer';
import { amqpUrlOffer, brokerUrlOffer } from './urlOffers';
import { homeOf, runEditWizard } from './editWizard';

function describe({ connection, ok, nodes }: ConnectionCheck): string {
  const lines = nodes.map(({ node, management, messaging }) => {
    const prefix = node === null ? '' : `${node}: `;
    if (management.status === 'failed') return prefix + management.message;
    const offer = messaging.suggestedBrokerUrl
      ? ` The broker's connector list suggests ${messaging.suggestedBrokerUrl}.`
      : '';
    return `${prefix}Management: ${management.message} Messaging: ${messaging.message}${offer}`;
  });
  const reached = nodes.some(({ management }) => management.status === 'ok');
  return [
    ok
      ? `Connected to "${connection}".`
      : reached
        ? `"${connection}" works in part.`
        : `Cannot connect to "${connection}".`,
    ...lines,
  ].join(' ');
}

/** The commands that add, change and sign in to connections. */
export class ConnectionCommands {
  /** The brokers that Add Connection offers before it asks for an address. */
  offers: Offers = () => Promise.resolve([]);

  constructor(private readonly engine: Engine) {}

  register(commands: Commands): void {
    const on = (name: EditorCommandName, run: (profile: ConnectionProfile, call: Invocation) => Promise<unknown>) =>
      commands.add(name, async (call) => run(this.engine.registry.byId((await call.scope()).connection), call));
    commands.add('addConnection', (call) => this.add(call));
    on('editConnection', (profile, call) => this.edit(profile, call));
    on('testConnection', (profile, { quiet }) => this.test(profile, quiet));
    on('removeConnection', (profile) => this.remove(profile));
    on('signIn', (profile, call) => this.signIn(profile, call));
    on('forgetPassword', (profile, { quiet }) => this.forget(profile, quiet));
  }

  /** With `found`, it is one of the brokers that the workspace names. */
  async add(call: Invocation, found?: () => Promise<FoundBroker>): Promise<ConnectionCheck> {
    refuseQuiet(call);
    const { registry, connections } = this.engine;
    const { name, login } = await runAddWizard(registry, this.offers, await found?.());
    await this.engine.connectionFiles.load();
    const profile = registry.byName(name);
    if (login) await connections.rememberLogin(profile, login);
    const checkResult = await this.test(profile);
    await vscode.commands.executeCommand('queuescope.brokers.focus');
    return checkResult;
  }

  private async edit(profile: ConnectionProfile, call: Invocation): Promise<void> {
    refuseQuiet(call);
    const { registry } = this.engine;
    const redial = await runEditWizard(registry.connection(profile.id), registry);
    await this.engine.connectionFiles.load();
    if (redial) await this.test(profile);
  }

  private async test(profile: ConnectionProfile, quiet = false): Promise<ConnectionCheck> {
    if (quiet)
      return this.engine.connections.test(profile, { signal: new AbortController().signal, interactive: false });
    const tested = this.engine.registry.connection(profile.id);
    const checkResult = await withCancellableProgress(`Connecting to "${profile.name}"`, (signal) =>
      this.engine.connections.test(profile, { signal, interactive: true }),
    );
    this.report(tested, checkResult).catch(showError);
    return checkResult;
  }

  private async report(tested: Connection, checkResult: ConnectionCheck): Promise<void> {
    const offer =
      brokerOffer(this.engine, tested, checkResult) ??
      brokerUrlOffer(this.engine, tested, checkResult) ??
      amqpUrlOffer(this.engine, tested, checkResult);
    const { profile } = tested;
    const login = checkResult.nodes.some(({ management, messaging }) =>
      [management.kind, messaging.kind].includes('login'),
    );
    const amiss = !checkResult.ok || (!offer && checkResult.nodes.some(({ messaging }) => messaging.missing));
    const remedy = login ? 'Sign In' : amiss && profile.source !== 'lab' ? 'Edit Connection' : [];
    const pressed = await (checkResult.ok ? inform : warn)(
      describe(checkResult),
      ...[offer?.label ?? [], remedy].flat(),
    );
    if (offer && pressed === offer.label) {
      await offer.accept();
      await this.test(profile);
    } else if (pressed) {
      await vscode.commands.executeCommand(login ? 'queuescope.signIn' : 'queuescope.editConnection', {
        connectionId: profile.id,
      });
    }
  }

  private async signIn(profile: ConnectionProfile, call: Invocation): Promise<ConnectionCheck> {
    refuseQuiet(call);
    await this.engine.connections.signIn(profile);
    return this.test(profile);
  }

  private async forget(profile: ConnectionProfile, quiet = false): Promise<void> {
    await this.engine.connections.forgetPassword(profile);
    if (!quiet) void inform(`No password is saved for "${profile.name}" any more.`);
  }

  private async remove(profile: ConnectionProfile): Promise<void> {
    const { registry, connections } = this.engine;
    const { store, place } = await homeOf(registry.connection(profile.id), `Remove ${profile.name}`);
    const detail = `It is taken out of ${store.label}, and its saved password is forgotten. Nothing changes on the broker.`;
    if (!(await confirm(`Remove the connection "${profile.name}"?`, detail, 'Remove'))) return;
    // An entry whose variables are not set cannot name its secret, and must still be removable.
    await connections.forgetPassword(profile).catch(recover(undefined, 'invalid-input'));
    await store.remove(place);
    await this.engine.connectionFiles.load();
  }
}

export const sharedConnectionCommands: Shared<ConnectionCommands> = ({ engine }) => new ConnectionCommands(engine);

function refuseQuiet({ quiet }: Invocation): void {
  if (quiet) throw invalid('This command asks questions, so it cannot run with "quiet".');
}
