import * as vscode from 'vscode';
import { z } from 'zod';
import type { ConnectionProfile } from '../../core/connection/profile';
import { QueuescopeError, isKind } from '../../core/errors';
import type { Checkup } from '../../services/connections/checkup';
import type { Connections } from '../../services/connections/compose';
import { pick } from '../prompts/ask';
import { confirm, inform, showError, warn } from '../prompts/notify';
import { withCancellableProgress } from '../prompts/progress';
import type { ConnectionLoader } from './loader';
import { homeOf, runAddWizard, runEditWizard } from './wizard';

const argumentSchema = z.object({ connection: z.string(), connectionId: z.string(), quiet: z.boolean() }).partial();
type Argument = z.infer<typeof argumentSchema>;

function describe({ connection, ok, nodes }: Checkup): string {
  const lines = nodes.map(({ node, management, messaging }) => {
    const prefix = node === null ? '' : `${node}: `;
    if (management.status === 'failed') return prefix + management.message;
    return `${prefix}Management: ${management.message} AMQP: ${messaging.message}`;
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
  constructor(
    private readonly connections: Connections,
    private readonly loader: ConnectionLoader,
  ) {}

  register(): vscode.Disposable {
    const on =
      <T>(verb: string, run: (profile: ConnectionProfile, argument: Argument) => Promise<T>) =>
      async (argument: Argument) =>
        run(await this.choose(verb, argument), argument);
    const commands: Record<string, (argument: Argument) => Promise<unknown>> = {
      addConnection: (argument) => this.add(argument),
      editConnection: on('edit', (profile, argument) => this.edit(profile, argument)),
      testConnection: on('test', (profile, { quiet }) => this.test(profile, quiet)),
      removeConnection: on('remove', (profile) => this.remove(profile)),
      signIn: on('sign in to', (profile, argument) => this.signIn(profile, argument)),
      forgetPassword: on('forget the password of', (profile, { quiet }) => this.forget(profile, quiet)),
    };
    return vscode.Disposable.from(
      ...Object.entries(commands).map(([name, run]) =>
        vscode.commands.registerCommand(`queuescope.${name}`, (given: unknown) => runCommand(given, run)),
      ),
    );
  }

  private async choose(verb: string, { connection, connectionId, quiet }: Argument): Promise<ConnectionProfile> {
    const { registry } = this.connections;
    if (connectionId !== undefined) return registry.byId(connectionId);
    if (connection !== undefined) return registry.byName(connection);
    if (quiet) throw new QueuescopeError('invalid-input', 'The argument "connection" is missing.');
    const all = registry.list();
    if (all.length === 0)
      throw new QueuescopeError('not-found', 'There is no connection yet.', {
        nextStep: 'Run "Queuescope: Add Connection".',
      });
    const choices = all.map((profile) => ({
      label: profile.name,
      icon: 'server',
      description: [profile.location, profile.environment, profile.folder?.name ?? profile.source]
        .filter(Boolean)
        .join(' · '),
      value: profile,
    }));
    return pick(choices, { placeholder: `Which connection do you want to ${verb}?` });
  }

  private async add(argument: Argument): Promise<Checkup> {
    refuseQuiet(argument);
    const name = await runAddWizard(this.connections.registry);
    await this.loader.load();
    return this.test(this.connections.registry.byName(name));
  }

  private async edit(profile: ConnectionProfile, argument: Argument): Promise<void> {
    refuseQuiet(argument);
    const { registry } = this.connections;
    const redial = await runEditWizard(registry.connection(profile.id), registry);
    await this.loader.load();
    if (redial) await this.test(profile);
  }

  private async test(profile: ConnectionProfile, quiet = false): Promise<Checkup> {
    if (quiet) return this.connections.test(profile, { signal: new AbortController().signal, interactive: false });
    const checkup = await withCancellableProgress(`Connecting to "${profile.name}"`, (signal) =>
      this.connections.test(profile, { signal, interactive: true }),
    );
    void this.report(profile, checkup);
    return checkup;
  }

  private async report(profile: ConnectionProfile, checkup: Checkup): Promise<void> {
    if (checkup.ok) return void inform(describe(checkup));
    const login = checkup.nodes.some(({ management, messaging }) =>
      [management.kind, messaging.kind].includes('login'),
    );
    const buttons = login ? ['Sign In'] : profile.source === 'lab' ? [] : ['Edit Connection'];
    if (await warn(describe(checkup), ...buttons)) {
      await vscode.commands.executeCommand(login ? 'queuescope.signIn' : 'queuescope.editConnection', {
        connectionId: profile.id,
      });
    }
  }

  private async signIn(profile: ConnectionProfile, argument: Argument): Promise<Checkup> {
    refuseQuiet(argument);
    await this.connections.sessions.signIn(profile);
    return this.test(profile);
  }

  private async forget(profile: ConnectionProfile, quiet = false): Promise<void> {
    await this.connections.sessions.forgetPassword(profile);
    if (!quiet) void inform(`No password is saved for "${profile.name}" any more.`);
  }

  private async remove(profile: ConnectionProfile): Promise<void> {
    const { registry, sessions } = this.connections;
    const { store, place } = await homeOf(registry.connection(profile.id), `Remove ${profile.name}`);
    const detail = `It is taken out of ${store.label}, and its saved password is forgotten. Nothing changes on the broker.`;
    if (!(await confirm(`Remove the connection "${profile.name}"?`, detail, 'Remove'))) return;
    // An entry whose variables are not set cannot name its secret, and must still be removable.
    await sessions.forgetPassword(profile).catch((error: unknown) => {
      if (!isKind(error, 'invalid-input')) throw error;
    });
    await store.remove(place);
    await this.loader.load();
  }
}

function refuseQuiet({ quiet }: Argument): void {
  if (quiet) throw new QueuescopeError('invalid-input', 'This command asks questions, so it cannot run with "quiet".');
}

async function runCommand(given: unknown, run: (argument: Argument) => Promise<unknown>): Promise<unknown> {
  const argument = argumentSchema.safeParse(given ?? {}).data;
  try {
    if (!argument)
      throw new QueuescopeError('invalid-input', 'This command takes an object such as {"connection": "orders"}.');
    return await run(argument);
  } catch (error) {
    if (z.object({ quiet: z.literal(true) }).safeParse(given).success) throw error;
    void showError(error);
    return undefined;
  }
}
