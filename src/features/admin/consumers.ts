import * as z from 'zod';
import { notFound } from '../../base/errors';
import { listOf, plural } from '../../base/text';
import type { Consumer, Queue } from '../../model/topology';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import { needsOn, type ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange } from './declaration';
import { soon } from '../../engine/writes/lookups';

function whose({ clientId, user, remoteAddress }: Pick<Consumer, 'clientId' | 'user' | 'remoteAddress'>): string {
  const parts = [clientId && `client ${clientId}`, user && `user ${user}`, remoteAddress && `from ${remoteAddress}`];
  return parts.filter(Boolean).join(', ');
}

async function returning({ reads, signal }: ActionContext, consumers: Consumer[]): Promise<string> {
  const counts = consumers.filter(({ browser }) => !browser).map(({ inFlight }) => inFlight);
  const count = counts.includes(null) ? null : counts.reduce<number>((sum, each) => sum + (each ?? 0), 0);
  const addresses = [...new Set(consumers.flatMap(({ address }) => address ?? []))];
  const [settings] = (addresses.length === 1 && (await reads.monitoring.settings?.(addresses, signal))) || [];
  const attempts = settings?.maxDeliveryAttempts;
  const limit = attempts && attempts > 0 ? ` of ${plural(attempts, 'attempt')}` : '';
  const end = settings?.deadLetterAddress ? `goes to ${settings.deadLetterAddress}` : 'is discarded';
  const fate = settings ? `, past which a message ${end}` : '';
  const what = count === null ? 'The messages in flight' : `${plural(count, 'message')} in flight`;
  // Whether they return depends on the client's protocol, and on how it was closed.
  return `${what} will return for redelivery. That can count against the delivery limit${limit}${fate}.`;
}

export const closeConsumer = defineChange({
  name: 'closeConsumer',
  title: 'Close Consumer',
  description: 'Closes a consumer.',
  icon: 'debug-disconnect',
  order: 520,
  group: '9_remove@7',
  destructive: true,
  on: ['consumer'],
  words: { label: 'Close', verb: 'close', done: 'closed' },
  reason: 'always',
  storable: { anywhere: ['consumer'] },
  arguments: {
    queue: queueArgument,
    consumer: z.union([nameArgument, z.int()]).transform(String).describe("The consumer's id, from `listConsumers`."),
  },
  about: ({ queue, consumer }) => ({ queue, subject: consumer && `consumer ${consumer}` }),
  uses: (administration) => administration.closeConsumer?.bind(administration),
  async form({ reads, signal }, { queue, consumer }) {
    if (consumer !== undefined) return [];
    const all = await reads.inventory.consumers(queue, signal);
    const descriptions = Object.fromEntries(all.map((each) => [each.id, whose(each)]));
    const choices = all.map(({ id }) => id);
    return [{ key: 'consumer', label: 'Consumer', kind: 'choice', choices, descriptions, required: true }];
  },
  async plan(context, { queue, consumer: id }, close) {
    const find = async (signal: AbortSignal) =>
      (await context.reads.inventory.consumers(queue, signal)).find((each) => each.id === id);
    const gone = () =>
      notFound(`The queue ${queue} has no consumer ${id}.`, 'It may have left. List the consumers again.');
    const state = await context.reads.inventory.queue(queue, context.signal);
    const consumer = await find(context.signal);
    if (!consumer) throw gone();
    const last = !consumer.browser && state.consumerCount === 1;
    const purges = state.purgeOnNoConsumers && (last || state.consumerCount === 0);
    const discards = purges || (last && state.temporary);
    return {
      title: `Close consumer ${id} of ${queue}`,
      button: 'Close Consumer',
      notes: sentences(
        whose(consumer) && `It belongs to ${whose(consumer)}.`,
        await returning(context, [consumer]),
        discards &&
          `It is the last consumer of a queue that ${purges ? 'then purges itself' : 'is temporary'}: ${plural(state.messageCount ?? 0, 'message')} ${purges ? 'will' : 'may'} be discarded, with no undo.`,
        'The client may attach again: this frees its messages, and does not stop it.',
        context.writes.administration?.closingCaveat?.(consumer),
      ),
      needs: discards ? [{ on: queue, flag: 'delete', purpose: 'Closing the last consumer of this queue' }] : [],
      label: `consumer ${id}`,
      // Ids start again after a restart.
      async check(signal) {
        if ((await find(signal))?.session !== consumer.session) throw gone();
      },
      write: (signal) => close(consumer, signal),
      verify: (signal) => soon(async () => ((await find(signal)) ? 'the broker still lists the consumer' : null)),
    };
  },
});

export const closeConnection = defineChange({
  name: 'closeConnection',
  title: 'Close Client Connection…',
  description: "Closes a client's connection.",
  label: 'Close Connection',
  icon: 'debug-disconnect',
  order: 530,
  destructive: true,
  on: ['client'],
  words: { label: 'Close', verb: 'close', done: 'closed' },
  reason: 'always',
  storable: { anywhere: ['client'] },
  arguments: { client: nameArgument.describe("The id of the client's connection.") },
  about: ({ client }) => ({ queue: null, subject: client }),
  uses: ({ connections }) => connections,
  async plan(context, { client: id }, connections) {
    const { reads, signal } = context;
    const connection = await connections.find(id, signal);
    if (!connection) {
      throw notFound(
        `The broker has no client connection ${id}.`,
        'If an orphaned consumer names it, close the consumer instead.',
      );
    }
    const consumers = (await reads.inventory.consumers(undefined, signal)).filter((each) => each.connection === id);
    const names = [...new Set(consumers.map(({ queue }) => queue))];
    const isEmptied = ({ name, purgeOnNoConsumers, temporary, consumerCount }: Queue) =>
      temporary ||
      (purgeOnNoConsumers && (consumerCount ?? 0) <= consumers.filter(({ queue }) => queue === name).length);
    const used = (await reads.inventory.queues(signal)).filter(({ name }) => names.includes(name));
    const emptied = used.filter(isEmptied).map(({ name }) => name);
    const purpose = 'Closing a connection';
    return {
      title: `Close the client connection ${id}`,
      button: 'Close Connection',
      notes: sentences(
        whose(connection) && `It belongs to ${whose(connection)}.`,
        `Its sessions and producers close, and its open transactions roll back.`,
        consumers.length > 0 &&
          `It has ${plural(consumers.length, 'consumer')}, on ${listOf(names)}. ${await returning(context, consumers)}`,
        emptied.length > 0 && `${listOf(emptied)} will lose every message once its consumer has gone, with no undo.`,
        'The client may connect again.',
      ),
      needs: [...needsOn(names, 'manage', purpose), ...needsOn(emptied, 'delete', purpose)],
      label: `the connection ${id}`,
      write: (signal) => connections.close(id, signal),
      verify: (signal) =>
        soon(async () => {
          if (await connections.find(id, signal)) return 'the broker still lists the connection';
          // The broker drops the connection first, and gives back what its consumers held a moment later.
          const left = consumers.length > 0 ? await reads.inventory.consumers(undefined, signal) : [];
          return left.some((each) => each.connection === id) ? 'the broker still lists its consumers' : null;
        }),
    };
  },
});
