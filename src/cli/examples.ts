/** What `--help` shows of each command in use. */
import * as z from 'zod';
import type { Command } from '../engine/commands/command';
import { commandLine } from '../engine/commands/commandLine';
import type { Arguments } from './flags';

const [queue, job, ref] = ['orders', '20260301-140509-5f3a9c1e', '1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed'];

/** For a command that needs more than its required flags, or has a use worth showing. */
const written: Record<string, Arguments[]> = {
  browse: [{ queue, selector: "tenant = 'acme'", limit: 10 }],
  count: [{ queue: 'DLQ', groupBy: 'origin' }],
  triage: [{ queue: 'DLQ' }],
  diagnose: [{ queue }],
  search: [
    { queues: [queue, 'DLQ'], term: 'A-1042' },
    { queues: ['orders.*'], mode: 'jsonPath', term: '$.total>100', json: true },
  ],
  follow: [{ term: 'A-1042' }, { queue: 'DLQ', ref }],
  export: [{ queue: 'DLQ', file: '-' }],
  retry: [
    { queue: 'DLQ', all: true, dryRun: true },
    { queue: 'DLQ', all: true, limit: 100, reason: 'Fixed in 2.4.1', yes: true, atMost: 100 },
    { queue: 'camel.dead', all: true, inSteps: true, originProperty: 'CamelFailureEndpoint' },
  ],
  move: [
    { queue, selector: "tenant = 'acme'", target: 'orders.held', reason: 'Held for review' },
    { queue, all: true, targetConnection: 'new-broker', target: queue, reason: 'Migration' },
  ],
  send: [
    { file: 'order.message.json', yes: true },
    { queue, file: '-', as: 'lines', yes: true },
  ],
  editAndResend: [{ queue, ref, file: 'fixed.message.json' }],
  startTail: [{ queue }],
  watch: [{ queue, condition: 'depth', threshold: 1000 }],
  wait: [
    { queue, correlationId: 'A-1042', timeout: 10 },
    { queue: 'DLQ', condition: 'depth', threshold: 1 },
  ],
};

const samples: Arguments = {
  ...{ queue, job, ref, watch: ref, address: queue, target: 'orders.held', forwardingAddress: 'audit' },
  ...{ file: 'orders.messages.jsonl', message: { address: queue }, settings: { maxConsumers: 2 }, idleSeconds: 3600 },
  ...{ routingTypes: ['anycast'], effect: 'copies', destinations: [{ name: queue, kind: 'queue' }] },
};

export function examplesOf({ name, arguments: shape, local }: Pick<Command, 'name' | 'arguments' | 'local'>): string[] {
  const required = Object.entries(shape).filter(([, schema]) => !z.safeParse(schema, undefined).success);
  const plainest = {
    ...Object.fromEntries(required.map(([key]) => [key, samples[key] ?? key.toUpperCase()])),
    ...('all' in shape && { selector: "tenant = 'acme'" }),
  };
  const connection = local ? undefined : 'dev';
  const shell = process.platform === 'win32' ? 'powershell' : 'posix';
  return (written[name] ?? [plainest]).map((args) => commandLine(name, { connection, ...args }, shell));
}
