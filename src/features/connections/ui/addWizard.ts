import { relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { contains } from '../../../base/paths';
import { isLoopback } from '../../../model/connection/address';
import { brokerKinds, type BrokerKind, type Login } from '../../../model/connection/endpoint';
import { defaultKind, kindFacts, messagingKinds } from '../../../model/connection/kinds';
import { soundsLikeProduction } from '../../../model/connection/lensChoice';
import type { ConnectionEntry } from '../../../model/connection/schema';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import { type Choice, pick } from '../../../workbench/prompts/ask';
import type { FoundBroker } from '../../../model/connection/foundBroker';
import { askEnvironment, askName, askOptional, askUrl, environmentsIn, kindChoice, namesIn } from './questions';
import { type EntryStore, PersonalStore, SharedStore } from './stores';

/** The brokers that the workspace names, as rows to pick from. */
export type Offers = () => Promise<Choice<FoundBroker>[]>;

type Home = { store: EntryStore; folder?: vscode.Uri };

async function askHome(title: string, near?: string): Promise<Home> {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const own = folders.filter(({ uri }) => near && contains(uri.fsPath, vscode.Uri.file(near).fsPath));
  const shared = (own.length > 0 ? own : folders).map(({ uri }): Choice<Home> => {
    const store = new SharedStore(uri);
    const detail = 'Holds no password, so it is safe to commit.';
    return {
      label: 'Share with the team',
      icon: 'organization',
      description: store.label,
      detail,
      value: { store, folder: uri },
    };
  });
  const personal: Choice<Home> = {
    label: 'Keep it to myself',
    icon: 'account',
    description: 'User settings',
    detail: 'Shows in all of your workspaces.',
    value: { store: new PersonalStore() },
  };
  if (shared.length === 0) return personal.value;
  return pick([...shared, personal], { title, placeholder: 'Who is this connection for?' });
}

const unlessDefault = (kind: BrokerKind) => (kind === defaultKind ? undefined : kind);
const parsed = (address: string | undefined) => (address && URL.canParse(address) ? new URL(address) : undefined);

async function askEntry(kind: BrokerKind, registry: ConnectionRegistry): Promise<ConnectionEntry> {
  const { messaging, vpnPrompt, title: product } = kindFacts[kind];
  const title = `Add Connection: ${product}`;
  const managementUrl = await askUrl(title, kind, 'managementUrl', undefined, messaging?.enough ?? false);
  const web = parsed(managementUrl);
  // A broker that is always reached through its console names its own port once it is connected.
  const likelyPort =
    web && messaging?.enough ? `${web.protocol === 'https:' ? 'ssl' : 'tcp'}://${web.hostname}:61616` : undefined;
  const brokerUrl = messaging && (await askUrl(title, kind, 'brokerUrl', likelyPort, true));
  const amqpUrl = messaging && (await askUrl(title, kind, 'amqpUrl', undefined, Boolean(managementUrl ?? brokerUrl)));
  const vpn = vpnPrompt && (await askOptional(title, vpnPrompt, undefined));
  const url = web ?? parsed(brokerUrl ?? amqpUrl);
  const likelyName = url && (isLoopback(url) ? 'local' : url.hostname.replace(/^([a-z][^.]*)\..*/, '$1'));
  const name = await askName(title, likelyName ?? '', namesIn(registry));
  const likely = soundsLikeProduction(`${name} ${url?.hostname}`) ? 'production' : undefined;
  const environment = await askEnvironment(title, environmentsIn(registry), likely);
  return { name, kind: unlessDefault(kind), managementUrl, brokerUrl, amqpUrl, vpn, environment };
}

/** Asks only what the files leave open. A guess at the environment decides what may be written, so it is confirmed. */
async function entryFor(found: FoundBroker, title: string, registry: ConnectionRegistry): Promise<ConnectionEntry> {
  const kind =
    found.kind ?? (await pick(messagingKinds.map(kindChoice), { title, placeholder: 'Which broker is this?' }));
  const facts = kindFacts[kind];
  const { brokerUrl, amqpUrl, user } = found;
  const managementUrl =
    found.managementUrl ??
    ((brokerUrl ?? amqpUrl) && facts.messaging?.enough
      ? undefined
      : await askUrl(title, kind, 'managementUrl', facts.managementUrl(found.host), false));
  const taken = namesIn(registry);
  const name = taken.includes(found.name) ? await askName(title, found.name, taken) : found.name;
  const environment =
    found.local && found.environment === 'development'
      ? found.environment
      : await askEnvironment(title, environmentsIn(registry), found.environment);
  return { name, kind: unlessDefault(kind), managementUrl, brokerUrl, amqpUrl, user, environment };
}

/** Saves a connection. `login` is one that the workspace gives, for the secret store. Nothing is dialled. */
export async function runAddWizard(
  registry: ConnectionRegistry,
  offers: Offers,
  chosen?: FoundBroker,
): Promise<{ name: string; login?: Login }> {
  const choices = async (): Promise<Choice<FoundBroker | BrokerKind>[]> => [
    ...(await offers()),
    ...brokerKinds.map(kindChoice),
  ];
  const start =
    chosen ??
    (await pick(choices(), { title: 'Add Connection', placeholder: 'Which broker do you want to connect to?' }));
  if (typeof start === 'string') {
    const entry = await askEntry(start, registry);
    await (await askHome(`Add Connection: ${entry.name}`)).store.add(entry);
    return { name: entry.name };
  }

  const title = `Add Connection: ${start.name}`;
  const entry = await entryFor(start, title, registry);
  const { store, folder } = await askHome(title, start.origins[0]?.file);
  const { configFile, user, password } = start;
  // The path of a URI has its drive letter in either case.
  const file = configFile && vscode.Uri.file(configFile).fsPath;
  const path = file && folder ? relative(folder.fsPath, file).replaceAll(sep, '/') : file;
  await store.add({ ...entry, configFile: path });
  return { name: entry.name, login: user && password ? { user, password } : undefined };
}
