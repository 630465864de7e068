import * as vscode from 'vscode';
import { isLoopback } from '../../core/connection/address';
import type { EntryPlace } from '../../core/connection/fileEdits';
import type { Connection } from '../../core/connection/merge';
import type { Path } from '../../core/connection/mistakes';
import type { Entry } from '../../core/connection/schema';
import { QueuescopeError } from '../../core/errors';
import type { ConnectionRegistry } from '../../services/connections/registry';
import { type Choice, pick } from '../prompts/ask';
import { askEnvironment, askName, askOptional, askUrl } from './questions';
import { type EntryStore, PersonalStore, SharedStore } from './stores';

const namesIn = (registry: ConnectionRegistry) => registry.list().map(({ name }) => name);
const environmentsIn = (registry: ConnectionRegistry) =>
  registry.list().flatMap(({ environment }) => environment ?? []);

function storeChoices(): Choice<EntryStore>[] {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const shared = folders.map(({ uri }) => new SharedStore(uri));
  return [
    ...shared.map((store) => ({
      label: 'Share with the team',
      icon: 'organization',
      description: store.label,
      detail: 'Holds no login, so it is safe to commit.',
      value: store,
    })),
    {
      label: 'Keep it to myself',
      icon: 'account',
      description: 'User settings',
      detail: 'Shows in all of your workspaces.',
      value: new PersonalStore(),
    },
  ];
}

/** Resolves to the name of the connection, once it is saved. The login is asked for at the first dial. */
export async function runAddWizard(registry: ConnectionRegistry): Promise<string> {
  const stores = storeChoices();
  const step = (number: number) => `Add Connection (${number}/${stores.length > 1 ? 5 : 4})`;
  const managementUrl = (await askUrl(step(1), 'managementUrl', undefined, false)) ?? '';
  const url = URL.canParse(managementUrl) ? new URL(managementUrl) : undefined;
  const likelyAmqp =
    url && (url.protocol === 'https:' ? `amqps://${url.hostname}:5671` : `amqp://${url.hostname}:5672`);
  const amqpUrl = await askUrl(step(2), 'amqpUrl', likelyAmqp, true);
  const likelyName = url && (isLoopback(url) ? 'local' : url.hostname.replace(/^([a-z][^.]*)\..*/, '$1'));
  const name = await askName(step(3), likelyName ?? '', namesIn(registry));
  const environment = await askEnvironment(step(4), environmentsIn(registry));
  const store =
    stores.length > 1
      ? await pick(stores, { title: step(5), placeholder: 'Who is this connection for?' })
      : new PersonalStore();
  await store.add({ name, managementUrl, amqpUrl, environment });
  return name;
}

export interface Home {
  store: EntryStore;
  place: EntryPlace;
  entry: Entry;
}

/** Where a connection is declared. Of a shared entry and the personal one that overrides it, the user picks. */
export async function homeOf({ profile, declared }: Connection, title: string): Promise<Home> {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.fsPath === profile.folder?.path);
  const homes = [
    {
      store: folder && new SharedStore(folder.uri),
      own: declared.shared,
      label: 'The shared entry',
      icon: 'organization',
    },
    { store: new PersonalStore(), own: declared.personal, label: 'My override', icon: 'account' },
  ].flatMap(({ store, own, ...choice }) =>
    store && own
      ? [
          {
            ...choice,
            description: store.label,
            value: { store, entry: own.entry, place: { name: own.entry.name, index: own.index } },
          },
        ]
      : [],
  );
  if (homes.length > 1) return pick(homes, { title, placeholder: `"${profile.name}" is declared in two places.` });
  if (homes[0]) return homes[0].value;
  throw new QueuescopeError('unsupported', "The lab's connection comes and goes with the lab.", {
    nextStep: 'Run "Queuescope: Stop Lab" to end it.',
  });
}

interface Field {
  label: string;
  icon: string;
  key: Path;
  value: string | undefined;
  ask: (title: string) => Promise<string | boolean | undefined>;
}

function fieldsOf(entry: Entry, registry: ConnectionRegistry): Field[] {
  const { name, managementUrl, amqpUrl, user, environment, readOnly, origin, tls, nodes } = entry;
  const text = (label: string, icon: string, key: Path, value: string | undefined, prompt: string): Field => ({
    label,
    icon,
    key,
    value,
    ask: (title) => askOptional(title, prompt, value),
  });
  const otherNames = namesIn(registry).filter((other) => other !== name);
  const writes: Choice<true | undefined>[] = [
    { label: 'Read-only', icon: 'lock', value: true },
    { label: 'Allowed, as far as the environment permits', icon: 'unlock', value: undefined },
  ];
  return [
    { label: 'Name', icon: 'tag', key: ['name'], value: name, ask: (title) => askName(title, name, otherNames) },
    {
      label: 'Console address',
      icon: 'globe',
      key: ['managementUrl'],
      value: managementUrl,
      ask: (title) => askUrl(title, 'managementUrl', managementUrl, Boolean(amqpUrl ?? nodes)),
    },
    {
      label: 'AMQP address',
      icon: 'plug',
      key: ['amqpUrl'],
      value: amqpUrl,
      ask: (title) => askUrl(title, 'amqpUrl', amqpUrl, Boolean(managementUrl ?? nodes)),
    },
    text('User', 'account', ['user'], user, 'The user name. Leave it empty to be asked when signing in.'),
    {
      label: 'Environment',
      icon: 'server-environment',
      key: ['environment'],
      value: environment,
      ask: (title) => askEnvironment(title, environmentsIn(registry)),
    },
    {
      label: 'Writes',
      icon: 'lock',
      key: ['readOnly'],
      value: readOnly ? 'read-only' : 'allowed',
      ask: (title) => pick(writes, { title, placeholder: 'May this connection change anything?' }),
    },
    text(
      'CA certificate',
      'workspace-trusted',
      ['tls', 'ca'],
      tls?.ca,
      "The path of a private authority's certificate.",
    ),
    text(
      'Origin header',
      'arrow-swap',
      ['origin'],
      origin,
      "An origin that the broker allows, such as http://localhost. Leave it empty for the console's own.",
    ),
  ];
}

/** Changes one field. Resolves to whether the change bears on dialling. */
export async function runEditWizard(connection: Connection, registry: ConnectionRegistry): Promise<boolean> {
  const title = `Edit ${connection.profile.name}`;
  const { store, place, entry } = await homeOf(connection, title);
  const choices: Choice<Field | undefined>[] = [
    ...fieldsOf(entry, registry).map((field) => ({
      label: field.label,
      icon: field.icon,
      description: field.value ?? 'not set',
      value: field,
    })),
    {
      label: 'Everything else…',
      icon: 'json',
      description: `Client certificates, nodes and access rules, in ${store.label}`,
      value: undefined,
    },
  ];
  // The fields of an entry with a mistake are not all known.
  const field = connection.profile.problem
    ? undefined
    : await pick(choices, { title, placeholder: 'What do you want to change?' });
  if (!field) {
    await store.show(place);
    return false;
  }
  await store.set(place, field.key, await field.ask(`${title}: ${field.label}`));
  return !['name', 'environment', 'readOnly'].includes(String(field.key[0]));
}
