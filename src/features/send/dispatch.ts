import type { MessageSender, Sending, SendOutcome, SendResult, SendTarget } from '../../model/capabilities/sending';
import { overLimit, type QueuescopeError, settle, unsafe } from '../../base/errors';
import { failed, unknown, type ItemResult, untried } from '../../model/job';
import type { OutgoingMessage } from '../../model/message/message';
import { inSlices } from '../../base/yielding';
import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { keyOfRaw, traceTo, untraceable } from '../../engine/writes/tracing';
import { Arrivals } from './arrivals';
import type { SendRoute } from '../../model/routing/sendRoutes';

/** A message that is ready to go: as bytes over the messaging port, or else as text through management. */
export interface PreparedMessage {
  route: SendRoute;
  content: Uint8Array | OutgoingMessage;
  /** Whether the broker may drop it for an id that it has seen before. */
  duplicate: boolean;
}

const routesOf = (messages: readonly PreparedMessage[]) => messages.map(({ route }) => route);

/** Each sender holds a connection of its own. */
const mostSenders = 8;

/** Sends messages in order, to any number of targets, and finds out what became of each. */
export class Dispatch {
  private readonly arrivals: Arrivals;
  /** Least recently used first. */
  private readonly senders = new Map<string, MessageSender>();

  constructor(
    private readonly sending: Sending,
    onward: readonly Queue[] | null,
  ) {
    this.arrivals = new Arrivals(sending, onward);
  }

  /** Rejects only before anything has left. `failure` says why no more should be sent. */
  async send(
    messages: readonly PreparedMessage[],
    signal: AbortSignal,
  ): Promise<{ results: ItemResult[]; failure: QueuescopeError | null }> {
    const watch = await settle(this.arrivals.expect(routesOf(messages), signal));
    if (!watch.ok) return { results: messages.map(() => notSent(watch.error.problem)), failure: watch.error };
    const outcomes: SendOutcome[] = [];
    let failure: QueuescopeError | null = null;
    for (const run of runsOf(messages)) {
      const result = await this.sendRun(run, signal);
      outcomes.push(...result.outcomes);
      failure = result.failure;
      if (failure || result.outcomes.some(({ status }) => status !== 'accepted')) break;
    }
    const accepted = messages.filter((_, index) => outcomes[index]?.status === 'accepted');
    const duplicate = accepted.some((message) => message.duplicate);
    const arrival = await watch.value(routesOf(accepted), { duplicate });
    const dropped = arrival.outcome === 'done' ? await this.dropped(accepted) : new Map<PreparedMessage, ItemResult>();
    const results = messages.map((message, index): ItemResult => {
      const outcome = outcomes[index] ?? { status: 'unsent', reason: failure?.problem ?? 'an earlier one failed' };
      if (outcome.status === 'accepted') return dropped.get(message) ?? arrival;
      return { rejected: failed, unknown, unsent: notSent }[outcome.status](outcome.reason);
    });
    const refused = outcomes.some(({ status }) => status === 'rejected');
    if (!failure && (refused || ((arrival.outcome === 'failed' || dropped.size > 0) && !duplicate))) {
      failure = unsafe('The send stopped, because the broker did not keep what it was given.');
    }
    // Where every message is accounted for, a broker that holds producers back has refused, not vanished.
    if (failure?.kind === 'timeout' && results.every(({ outcome }) => outcome !== 'unknown')) {
      failure = overLimit(failure.problem, failure.nextStep);
    }
    return { results, failure };
  }

  /** Gives a sentence for the report, on where the messages arrived. */
  async close(): Promise<string> {
    await Promise.allSettled([...this.senders.values()].map((sender) => sender.close()));
    return this.arrivals.summary();
  }

  /** Other producers move a queue's counter too, so where it can drop messages they are looked for. */
  private async dropped(messages: readonly PreparedMessage[]): Promise<Map<PreparedMessage, ItemResult>> {
    const results = new Map<PreparedMessage, ItemResult>();
    const routes = [...new Set(routesOf(messages))];
    // What a full address drops, it drops for all its queues.
    const queues = new Map(routes.flatMap(({ sure }) => sure.map((queue) => [queue.address, queue])));
    for (const queue of this.arrivals.isClustered ? [] : queues.values()) {
      const own = messages.filter(({ route, content }) => route.sure.includes(queue) && content instanceof Uint8Array);
      const raws = own.map(({ content }) => content).filter((content) => content instanceof Uint8Array);
      const look = this.sending.mayHaveDropped?.(queue, raws, AbortSignal.timeout(120_000));
      const found = await settle(look ?? Promise.resolve([]));
      const doubt = unknown(`the broker accepted it, but it was not found on ${queue.name}, which may have dropped it`);
      for (const [at, message] of own.entries())
        if (found.ok ? found.value[at] : found.error.kind !== 'not-found') results.set(message, doubt);
    }
    return results;
  }

  private async sendRun({ target, contents }: Run, signal: AbortSignal): Promise<SendResult> {
    const bytes = contents.filter((content) => content instanceof Uint8Array);
    const texts = contents.filter((content): content is OutgoingMessage => !(content instanceof Uint8Array));
    if (texts.length > 0 && this.sending.text) return this.sending.text.send(target, texts, signal);
    return (await this.sender(target)).send(bytes, signal);
  }

  private async sender(target: SendTarget): Promise<MessageSender> {
    const key = keyOf(target);
    const sender = this.senders.get(key) ?? this.sending.open(target);
    this.senders.delete(key);
    this.senders.set(key, sender);
    for (const [oldKey, old] of [...this.senders].slice(0, -mostSenders)) {
      this.senders.delete(oldKey);
      await old.close();
    }
    return sender;
  }
}

export async function traceOf(context: ActionContext, messages: readonly PreparedMessage[], signal: AbortSignal) {
  const queues = new Set([...new Set(routesOf(messages))].flatMap((route) => route.queues));
  const keysOf = ({ content }: PreparedMessage) => [
    content instanceof Uint8Array ? keyOfRaw(context, content) : untraceable,
  ];
  return traceTo(context, [...queues], await inSlices(messages, keysOf, signal), signal);
}

function notSent(reason: string): ItemResult {
  return untried(`not sent: ${reason}`);
}

function keyOf(target: SendTarget): string {
  return JSON.stringify('queue' in target ? [target.queue.name] : [target.address, target.routingType]);
}

/** Consecutive messages with one target. */
type Run = { key: string; target: SendTarget; contents: PreparedMessage['content'][] };

function runsOf(messages: readonly PreparedMessage[]): Run[] {
  const runs: Run[] = [];
  for (const { route, content } of messages) {
    const key = keyOf(route.target);
    if (runs.at(-1)?.key !== key) runs.push({ key, target: route.target, contents: [] });
    runs.at(-1)?.contents.push(content);
  }
  return runs;
}
