import * as vscode from 'vscode';
import type { EntryPlace } from '../../../model/connection/fileEdits';
import { kindFacts } from '../../../model/connection/kinds';
import type { Connection } from '../../../model/connection/merge';
import type { KeyPath } from '../../../model/connection/mistakes';
import type { ConnectionProfile } from '../../../model/connection/profile';
import type { ConnectionEntry } from '../../../model/connection/schema';
import { tidyUrl } from '../../../model/connection/urls';
import { unsupported } from '../../../base/errors';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import { type Choice, pick } from '../../../workbench/prompts/ask';
import { askCertificateFile, certificateFiles } from './certificateQuestion';
import { askEnvironment, askName, askOptional, askUrl, environmentsIn, namesIn } from './questions';
import { type EntryStore, PersonalStore, SharedStore } from './stores';

export interface Home {
  store: EntryStore;
  place: EntryPlace;
  entry: ConnectionEntry;
}

function homesOf({ profile, declared }: Connection): Choice<Home>[] {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.fsPath === profile.folder?.path);
  return [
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
}

/** Where a connection is declared. Of a shared entry and the personal one that overrides it, the user picks. */
export async function homeOf(connection: Connection, title: string): Promise<Home> {
  const homes = homesOf(connection);
  if (homes.length > 1)
    return pick(homes, { title, placeholder: `"${connection.profile.name}" is declared in two places.` });
  if (homes[0]) return homes[0].value;
  throw unsupported("The lab's connection comes and goes with the lab.", 'Run "Queuescope: Stop Lab" to end it.');
}

interface Field {
  label: string;
  icon: string;
  key: KeyPath;
  value: string | undefined;
  ask: (title: string) => Promise<string | boolean | undefined>;
}

function fieldsOf(entry: ConnectionEntry, { kind, folder }: ConnectionProfile, registry: ConnectionRegistry): Field[] {
  const { name, managementUrl, brokerUrl, amqpUrl, user, environment, readOnly, origin, tls, nodes, vpn } = entry;
  const { messaging, clientPort, vpnPrompt } = kindFacts[kind];
  const text = (label: string, icon: string, key: KeyPath, value: string | undefined, prompt: string): Field => ({
    label,
    icon,
    key,
    value,
    ask: (title) => askOptional(title, prompt, value),
  });
  const file = (key: keyof typeof certificateFiles, icon: string): Field => ({
    label: certificateFiles[key].label,
    icon,
    key: ['tls', key],
    value: tls?.[key],
    ask: (title) => askCertificateFile(title, key, tls?.[key], folder?.path),
  });
  const otherNames = namesIn(registry).filter((other) => other !== name);
  const writes: Choice<true | undefined>[] = [
    { label: 'Read-only', icon: 'lock', value: true },
    { label: 'Allowed, as far as the environment permits', icon: 'unlock', value: undefined },
  ];
  const fields: (Field | false)[] = [
    { label: 'Name', icon: 'tag', key: ['name'], value: name, ask: (title) => askName(title, name, otherNames) },
    {
      label: 'Console address',
      icon: 'globe',
      key: ['managementUrl'],
      value: managementUrl,
      ask: (title) =>
        askUrl(
          title,
          kind,
          'managementUrl',
          managementUrl,
          Boolean(nodes ?? (messaging?.enough && (brokerUrl ?? amqpUrl))),
        ),
    },
    messaging !== undefined && {
      label: `JMS address (${messaging.protocol})`,
      icon: 'plug',
      key: ['brokerUrl'],
      value: brokerUrl && tidyUrl('brokerUrl', brokerUrl),
      ask: (title) => askUrl(title, kind, 'brokerUrl', brokerUrl, Boolean(managementUrl ?? nodes ?? amqpUrl)),
    },
    (messaging ?? clientPort) !== undefined && {
      label: 'AMQP address',
      icon: 'plug',
      key: ['amqpUrl'],
      value: amqpUrl,
      ask: (title) => askUrl(title, kind, 'amqpUrl', amqpUrl, Boolean(managementUrl ?? nodes ?? brokerUrl)),
    },
    clientPort !== undefined && text('Client username', 'account', ['amqpUser'], entry.amqpUser, clientPort.userPrompt),
    entry.broker !== undefined &&
      text(
        'Broker name',
        'server',
        ['broker'],
        entry.broker,
        'Leave it empty to choose from those that the agent serves.',
      ),
    vpnPrompt !== undefined && text('Message VPN', 'layers', ['vpn'], vpn, vpnPrompt),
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
    file('ca', 'workspace-trusted'),
    !tls?.cert && file('pfx', 'key'),
    text(
      'Origin header',
      'arrow-swap',
      ['origin'],
      origin,
      "An origin that the broker allows, such as http://localhost. Leave it empty for the console's own.",
    ),
  ];
  return fields.filter((field) => field !== false);
}

/** Changes one field. Resolves to whether the change bears on dialling. */
export async function runEditWizard(connection: Connection, registry: ConnectionRegistry): Promise<boolean> {
  const title = `Edit ${connection.profile.name}`;
  const { store, place, entry } = await homeOf(connection, title);
  const choices: Choice<Field | undefined>[] = [
    ...fieldsOf(entry, connection.profile, registry).map((field) => ({
      label: field.label,
      icon: field.icon,
      description: field.value ?? 'not set',
      value: field,
    })),
    {
      label: 'Everything else…',
      icon: 'json',
      description: `PEM client certificates, nodes and access rules, in ${store.label}`,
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
  const answer = await field.ask(`${title}: ${field.label}`);
  // The name ties an override to its shared entry, so both are renamed.
  const homes = field.key[0] === 'name' ? homesOf(connection).map(({ value }) => value) : [{ store, place }];
  for (const home of homes) await home.store.set(home.place, field.key, answer);
  return !['name', 'environment', 'readOnly'].includes(String(field.key[0]));
}
