/** Sends to one queue and no other. Where no send can do that, the broker copies the messages over from a scratch queue. */
import { randomUUID } from 'node:crypto';
import type { Outlet, SendOutcome, SendResult } from '../../../../model/capabilities/sending';
import { QueuescopeError, settle } from '../../../../base/errors';
import type { Message } from '../../../../model/message/message';
import type { QueueKey } from '../../../../model/topology';
import { wireFormOf } from '../../../../transport/wireForm';
import { outletByWay } from '../../../outletByWay';
import { decodeHead } from '../../messages/delivered';
import { since, type ArtemisNode } from '../../node';
import { callById, signatures } from '../messages/byId';
import { createScratch, listScratch, removeScratch, scratchQueue } from '../scratchQueue';
import type { ArtemisTarget } from './linkTarget';

/** The broker's copy leaves a message's origin alone. Before there was one, a move had to serve, which overwrites it. */
export const detourKeepsOrigin = (node: ArtemisNode): boolean => since(node, 39);

/** `route` gives the address to send a message to, or `null` for the detour. */
export function queueOutlet(
  node: ArtemisNode,
  queue: QueueKey,
  route: (message: Message, overCore: boolean) => string | null,
  open: (target: ArtemisTarget) => Outlet,
): Outlet {
  const detour: Outlet = {
    send: (messages, signal) => sendByDetour(node, queue, messages, open, signal),
    close: () => Promise.resolve(),
  };
  return outletByWay(
    (raw) => route(decodeHead(raw), wireFormOf(raw) === 'core'),
    (via) => Promise.resolve(via === null ? detour : open({ queue, via })),
  );
}

async function sendByDetour(
  node: ArtemisNode,
  queue: QueueKey,
  messages: readonly Uint8Array[],
  open: (target: ArtemisTarget) => Outlet,
  cancel: AbortSignal,
): Promise<SendResult> {
  const scratch = scratchQueue(`queuescope.restore.${randomUUID()}`, queue.routingType);
  const signal = AbortSignal.timeout(10 * node.endpoint.timeoutMs);
  const all = (outcome: SendOutcome, failure: QueuescopeError | null) => ({
    outcomes: messages.map(() => outcome),
    failure,
  });
  const stage = async () => {
    await createScratch(node, scratch, false, signal);
    const outlet = open({ queue: scratch });
    const { failure } = await outlet.send(messages, cancel).finally(() => outlet.close());
    const rows = await listScratch(node, scratch, signal);
    if (rows.length === messages.length) return rows;
    throw failure ?? new QueuescopeError('unsafe', 'The scratch queue on the way did not keep them all.');
  };
  try {
    const staged = await settle(stage());
    if (!staged.ok) return all({ status: 'unsent', reason: staged.error.problem }, staged.error);
    const call = detourKeepsOrigin(node)
      ? { signature: signatures.copy, args: [queue.name] }
      : { signature: signatures.move, args: [queue.name, false] };
    const results = await settle(callById(node, scratch, { ...call, rows: staged.value }, signal));
    if (!results.ok) return all({ status: 'unknown', reason: results.error.problem }, results.error);
    if (results.value.every(({ outcome }) => outcome === 'done')) return all({ status: 'accepted' }, null);
    // The scratch queue sorts by priority, so a result that differs from the others cannot be tied to its message.
    const refused = results.value.every(({ outcome }) => outcome === 'failed');
    const reason = (refused && results.value[0]?.reason) || 'the broker passed on only some from the scratch queue';
    return all({ status: refused ? 'rejected' : 'unknown', reason }, null);
  } finally {
    await settle(removeScratch(node, scratch, signal));
  }
}
