import type { ConnectionProfile } from '../../model/connection/profile';
import { notFound, type QueuescopeError, unwrap } from '../../base/errors';
import { queueId } from '../../model/queueScope';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { queueMarks } from '../../model/view/marks';
import type { Snapshot } from '../../engine/reads/snapshots';
import { pick, type Choice } from '../prompts/ask';
import { setting } from '../settings';

export function noConnection(): QueuescopeError {
  return notFound('There is no connection yet.', 'Run "Queuescope: Add Connection".');
}

function firstOf<T>(items: readonly T[], isFirst: (item: T) => boolean): T[] {
  return [...items.filter(isFirst), ...items.filter((item) => !isFirst(item))];
}

/** With one connection there is nothing to ask. `usual` is the id of the one to offer first. */
export async function pickConnection(all: ConnectionProfile[], usual?: string, title?: string) {
  const [only, second] = all;
  if (!only) throw noConnection();
  if (!second) return only;
  const choices = firstOf(all, ({ id }) => id === usual).map((profile) => ({
    label: profile.name,
    icon: profile.production ? 'shield' : 'server',
    description: [profile.environment, profile.location, profile.folder?.name].filter(Boolean).join(' · '),
    value: profile,
  }));
  return pick(choices, { title, placeholder: 'Which connection?' });
}

export function describeQueue(queue: Queue): string {
  const depth = queue.messageCount === null ? [] : [plural(queue.messageCount, queue.unit ?? 'message')];
  const address = queue.address === null || queue.address === queue.name ? [] : [`on ${queue.address}`];
  const scope = queue.scope === undefined ? [] : [`in ${queue.scope}`];
  return [...depth, ...address, ...scope, ...queueMarks(queue).map(({ label }) => label.toLowerCase())].join(' · ');
}

export function queueChoice<T>(queue: Queue, value: T): Choice<T> {
  return { label: queue.name, icon: 'inbox', description: describeQueue(queue), value };
}

export function listed<T extends { name: string; internal: boolean }>(items: readonly T[]): T[] {
  const all = setting('showInternal');
  return items.filter(({ internal }) => all || !internal).sort((a, b) => compareNames(a.name, b.name));
}

let collator: Intl.Collator | undefined;

/** "queue2" comes before "queue10". */
export function compareNames(a: string, b: string): number {
  return (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
}

async function pickName(choices: Promise<Choice<string>[]>, what: string, placeholder: string, usual?: string) {
  const ordered = choices.then((all) => {
    if (all.length === 0) throw notFound(`This broker has no ${what}.`);
    return firstOf(all, ({ value }) => value === usual);
  });
  return pick(ordered, { placeholder });
}

/** Resolves to a `queueId`. */
export function pickQueue(snapshot: Promise<Snapshot>, placeholder: string, usual?: string): Promise<string> {
  const choices = snapshot.then(({ queues }) => listed(queues).map((queue) => queueChoice(queue, queueId(queue))));
  return pickName(choices, 'queues', placeholder, usual);
}

export function pickAddress(snapshot: Promise<Snapshot>, placeholder: string, usual?: string): Promise<string> {
  const choices = snapshot.then(({ addresses }) =>
    listed(unwrap(addresses)).map(({ name, routingTypes }) => ({
      label: name,
      icon: 'mention',
      description: routingTypes.join(', '),
      value: name,
    })),
  );
  return pickName(choices, 'addresses', placeholder, usual);
}
