import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { cancelled } from '../../../base/errors';
import type { OutgoingMessage } from '../../../model/message/message';
import { splitAddress } from '../../../model/routing/bindings';
import { listOf, plural } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { MessageInput } from '../files/entries';
import { workspaceOf } from '../input';
import { checkMessages } from '../files/messageInput';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import { type QueueOrAddress, targetChoices } from '../../../workbench/commands/queueOrAddress';

export type NamedInput = Exclude<MessageInput, { message: unknown }>;
type ToOrigin = { toOrigin: true };

/** A list opens with no rows for this long, since the second click of a double click could land on one. */
const doubleClickMs = 500;
let isAsking = false;

/** Asks the questions of one send. A second click or key press meanwhile starts no other, and leads back to them. */
export async function askOnce<T>(questions: () => Promise<T>): Promise<T> {
  if (isAsking) {
    void vscode.commands.executeCommand('workbench.action.focusQuickOpen');
    throw cancelled();
  }
  isAsking = true;
  try {
    return await questions();
  } finally {
    isAsking = false;
  }
}

/** Shows where a file would go, above all else that it could go to, and puts the answer into the arguments. */
export async function askDestination(call: Invocation, engine: Engine, input: NamedInput, repeat = 1): Promise<void> {
  const scope = await call.scope();
  const closed = new AbortController();
  const origins = new Set<string | null>();
  const inspect = ({ origin }: OutgoingMessage) => void origins.add(origin?.queue ?? null);
  const choices = Promise.all([
    checkMessages(input, { ...workspaceOf(engine), inspect }, closed.signal),
    engine.reads.snapshots.read(scope, call.caller, 5000),
    sleep(doubleClickMs),
  ]).then(([{ addresses, count }, snapshot]) => [
    ...givenChoice(call),
    ...originChoice([...origins], count * repeat),
    ...fileChoice([...addresses.keys()], count * repeat),
    ...targetChoices(snapshot),
  ]);
  const target = await pick<QueueOrAddress | ToOrigin | null>(choices, {
    title: await sendTitle(call, engine, input),
    placeholder: 'Where to? Enter sends it to the highlighted one.',
  }).finally(() => closed.abort());
  Object.assign(call.args, { queue: undefined, address: undefined, toOrigin: undefined }, target);
}

export async function sendTitle(call: Invocation, { registry }: Engine, input: NamedInput): Promise<string> {
  const what = 'file' in input ? path.basename(input.file) : input.name;
  return `Send ${what} to ${registry.byId((await call.scope()).connection).name}`;
}

function givenChoice(call: Invocation): Choice<QueueOrAddress>[] {
  const [queue, address] = [call.text('queue'), call.text('address')];
  if (queue !== undefined) return [{ label: queue, icon: 'send', description: 'this queue', value: { queue } }];
  if (address === undefined) return [];
  return [{ label: address, icon: 'send', description: 'this address', value: { address } }];
}

/** Only where every message says where it failed. */
function originChoice(origins: (string | null)[], count: number): Choice<ToOrigin>[] {
  const queues = origins.filter((queue) => queue !== null);
  if (queues.length < origins.length) return [];
  const label = count === 1 ? 'Where it failed' : 'Where each failed';
  const description = `${listOf(queues, 5)} · ${plural(count, 'message')}`;
  return [{ label, icon: 'debug-restart', description, value: { toOrigin: true } }];
}

/** What `askDestination` has put into the arguments. */
export function destinationIn(call: Invocation) {
  const toOrigin = call.args.toOrigin === true || undefined;
  return { queue: call.text('queue'), address: call.text('address'), toOrigin };
}

/** `null` leaves each message its own address. A single one is passed on, so that a change to the file cannot move it. */
function fileChoice(addresses: (string | null)[], count: number): Choice<QueueOrAddress | null>[] {
  const named = addresses.filter((address) => address !== null);
  const [address, other] = named;
  if (address === undefined || named.length < addresses.length) return [];
  const description = `as the file says · ${plural(count, 'message')}`;
  const names = named.map((each) => splitAddress(each).queue ?? each);
  return [{ label: listOf(names, 5), icon: 'send', description, value: other === undefined ? { address } : null }];
}
