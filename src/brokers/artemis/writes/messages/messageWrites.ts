import * as z from 'zod';
import type { Inventory } from '../../../../model/capabilities/inventory';
import type { MessageWriteKind, MessageWrites } from '../../../../model/capabilities/messageWrites';
import { settle, unexpectedReply } from '../../../../base/errors';
import { plural } from '../../../../base/text';
import type { Queue } from '../../../../model/topology';
import { Fields } from '../../fields';
import { broker, queueResource } from '../../management';
import { scheduledFilter } from '../../messages/idSelectors';
import { QueueControl, readReply } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { roleProblem } from '../role';
import { deliverMatching, destroyQueue } from '../scratchQueue';
import { forCopy } from '../sending/outgoing';
import type { ArtemisSending } from '../sending/sending';
import { signatures } from './byId';
import { KeepingMove } from './keepingMove';
import { ArtemisRestoring } from './restoring';
import { ArtemisSingleMessages } from './singleMessages';
import { ScheduledTaking } from './takingScheduled';
import { has, releaseWith, whyLacking } from '../../versions';
import { readList } from '../../pagedList';

const kinds: MessageWriteKind[] = [
  ...(Object.keys(signatures) as (keyof typeof signatures)[]),
  'delete-queue',
  'restore',
];

export function artemisMessageWrites(node: ArtemisNode, inventory: Inventory, sending: ArtemisSending): MessageWrites {
  const { management } = node;
  const keeping = new KeepingMove(node, sending);
  const single = new ArtemisSingleMessages(node, inventory, keeping);
  const restoring = new ArtemisRestoring(node, sending);
  const taking = new ScheduledTaking(node, sending.ports);
  return {
    kinds,
    slim: (row) => single.slim(row),
    stillWaiting: (...args) => single.stillWaiting(...args),
    assess: (...args) => single.assess(...args),
    moveLoss: (...args) => keeping.loss(...args),
    prepare: (...args) => single.prepare(...args),
    recreateQueue: (...args) => restoring.recreateQueue(...args),
    whyNoRestore: (...args) => restoring.whyNoRestore(...args),
    restoreCaveats: (...args) => restoring.restoreCaveats(...args),
    assessRestore: (queue, count, signal) => restoring.assessRestore(queue, count, signal),
    prepareRestore: (...args) => restoring.prepareRestore(...args),
    forCopy,
    whyNoScheduled: (...args) => taking.unavailableReason(...args),
    prepareTaking: (...args) => taking.prepare(...args),
    aside: taking,
    caveats,

    async unavailableReason(kind, queue, signal) {
      if (kind === 'deliver-now' && !has(node, 'deliverNow')) return whyLacking(node, 'deliverNow');
      if (kind === 'copy' && !has(node, 'copyById')) {
        const noPort = sending.exactUnavailable();
        return noPort && `Before ${releaseWith('copyById')}, a copy is sent over a messaging port. ${noPort}`;
      }
      if (kind === 'restore') return sending.exactUnavailable();
      if (kind === 'delete-queue') {
        const refusal = await roleProblem(management, broker, destroyQueue, signal);
        if (refusal || !queue?.consumerCount) return refusal;
        return `${queue.name} has ${plural(queue.consumerCount, 'consumer')}. Stop or close them before you delete it.`;
      }
      if (!queue) return null;
      const refusal = (signature: string) => roleProblem(management, queueResource(queue), signature, signal);
      return kind === 'retry' && (await refusal(signatures.move)) === null ? null : refusal(signatures[kind]);
    },

    purge: async (queue, signal) =>
      readReply(z.number(), await new QueueControl(node, queue, signal).call(signatures.purge), 'count'),

    async deleteQueue(queue, signal) {
      await management.call(broker, destroyQueue, [queue.name, false, false], signal);
      const after = await settle(readList(management, 'Queues', { field: 'name', value: queue.name }, signal));
      if (after.ok && after.value.length === 0) return;
      const state = after.ok ? 'exists again, as happens when a client creates it' : 'could not be read afterwards';
      throw unexpectedReply(`The broker took the request, but ${queue.name} ${state}.`);
    },

    async deadLetterQueues(queues, signal) {
      const all = await management.readAll('queue', ['DeadLetterAddress'], signal);
      const addresses = new Set(all.map(({ attributes }) => new Fields(attributes).text('DeadLetterAddress')));
      return queues.filter(({ address }) => address !== null && addresses.has(address));
    },

    async deliverMatching(queue, selector, signal) {
      const control = new QueueControl(node, queue, signal);
      await control.call(deliverMatching, await scheduledFilter(control, selector));
    },
  };
}

function caveats(kind: MessageWriteKind, { name }: Queue): string[] {
  if (kind === 'deliver-now') return ['Each goes to the head of the queue, so they may not keep their order.'];
  if (kind !== 'dead-letter' && kind !== 'expire') return [];
  return [
    `As for any message that fails there, their expiry ends and ${name} becomes their origin: Retry then leads here.`,
  ];
}
