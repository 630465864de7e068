import * as z from 'zod';
import { recover, tryTo, unexpectedReply } from '../../../base/errors';
import type { Queue } from '../../../model/topology';
import { parseJson } from '../../../transport/json';
import { type Argument, broker, queueResource } from '../management';
import type { ArtemisNode } from '../node';
import { underManagementLock } from './managementLock';

const stateSchema = z.object({
  MessageCount: z.number(),
  DeliveringCount: z.number(),
  ScheduledCount: z.number(),
  MessagesAdded: z.number(),
  MessagesKilled: z.number(),
  ConsumerCount: z.number(),
  PersistentSize: z.number(),
  PurgeOnNoConsumers: z.boolean(),
  Temporary: z.boolean(),
  LastValue: z.boolean(),
});

export type QueueState = z.infer<typeof stateSchema> & { waiting: number };

const settingsSchema = z.object({ managementMessageAttributeSizeLimit: z.number().default(256) });

/** The error names no value, since replies hold message content. */
export function readReply<T>(schema: z.ZodType<T>, reply: unknown, what: string): T {
  const result = schema.safeParse(reply);
  if (result.success) return result.data;
  throw unexpectedReply(`The broker's ${what} has a shape that Queuescope does not know.`);
}

/** For the operations that return JSON inside a string. */
export function readJsonReply<T>(schema: z.ZodType<T>, reply: unknown, what: string): T {
  const parsed = tryTo(() => parseJson(String(reply)));
  return readReply(schema, parsed, what);
}

/** The management calls on one queue, for the length of one request. */
export class QueueControl {
  private limit: Promise<number> | undefined;

  constructor(
    readonly node: ArtemisNode,
    readonly queue: Queue,
    readonly signal: AbortSignal,
  ) {}

  call(signature: string, ...args: Argument[]): Promise<unknown> {
    const { management } = this.node;
    return underManagementLock(management, this.signal, () =>
      management.call(queueResource(this.queue), signature, args, this.signal),
    );
  }

  async state(): Promise<QueueState> {
    const names = Object.keys(stateSchema.shape);
    const reply = await this.node.management.read(queueResource(this.queue), names, this.signal);
    const state = readReply(stateSchema, reply, 'state of a queue');
    // A last-value queue leaves what is in flight out of its count.
    const elsewhere = state.ScheduledCount + (state.LastValue ? 0 : state.DeliveringCount);
    return { ...state, waiting: Math.max(0, state.MessageCount - elsewhere) };
  }

  /** The length at which a listing cuts bytes, without a mark. 0 where it cannot be read, so that none counts as whole. */
  valueLimit(): Promise<number> {
    const address = this.queue.address ?? this.queue.name;
    return (this.limit ??= this.node.management
      .call(broker, 'getAddressSettingsAsJSON(java.lang.String)', [address], this.signal)
      .then((reply) => readJsonReply(settingsSchema, reply, 'address settings').managementMessageAttributeSizeLimit)
      .then((limit) => Math.min(limit < 0 ? Infinity : limit, this.node.management.mostBytes ?? Infinity))
      .catch(recover(0, 'not-permitted')));
  }

  get harm(): string | undefined {
    return this.node.harm.reasonFor(this.node.identity.id, this.queue.name);
  }

  recordHarm(reason: string): void {
    if (this.harm === undefined) this.node.harm.record(this.node.identity.id, this.queue.name, reason);
  }
}
