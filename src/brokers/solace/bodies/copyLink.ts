/** Attaches to a queue only as a browser. Whether Solace honours AMQP's copy mode is not documented, so each link is checked. */
import { isKind, rethrowAfter, unsafe } from '../../../base/errors';
import type { BrowseVerdict } from '../../../model/capabilities/browsing';
import type { Queue } from '../../../model/topology';
import type { AmqpConnection } from '../../../transport/amqp/connection';
import { HeldReceiver } from '../../../transport/amqp/heldReceiver';
import { lookFor } from '../../afterWrite';
import { flagIn, textIn, type Native } from '../../native';
import { isPartitioned, pathOf, scratchProblem } from '../endpoints';
import type { Vpn } from '../vpn';
import { addressOf } from './clientPort';

/** What is known of one AMQP port, across restarts. */
export interface Verdict {
  get(): BrowseVerdict | undefined;
  set(verdict: BrowseVerdict): void;
}

export const faults = {
  refuses: 'This broker refuses to browse over AMQP.',
  consumes: 'Over AMQP this broker would consume messages instead of browsing them.',
};

/** Why no link may be attached to this queue, as a sentence, or `null`. */
export function whyNoBrowse(queue: Queue, verdict: BrowseVerdict | undefined): string | null {
  const { name, consumerCount, maxConsumers } = queue;
  const reasons: (string | false)[] = [
    queue.scope !== undefined && 'A topic endpoint cannot be browsed.',
    scratchProblem(queue) ?? false,
    queue.temporary && `${name} is temporary, and only the client that made it may bind to it.`,
    isPartitioned(queue) && `${name} is partitioned, and a bind could make the broker share its partitions out anew.`,
    verdict !== undefined && verdict !== 'browses' && faults[verdict],
    queue.paused === true && `${name} is paused, so it gives a browser nothing.`,
    (consumerCount ?? 0) + 1 >= (maxConsumers ?? Infinity) && `A browser would take the last bind that ${name} allows.`,
    queue.native?.accessType !== 'non-exclusive' &&
      verdict !== 'browses' &&
      `${name} is exclusive, so it is browsed only once Prove Browsing has shown that this cannot displace its consumer.`,
    flagIn(queue.native, 'redeliveryEnabled') === false &&
      verdict !== 'browses' &&
      `${name} never redelivers, so it is browsed only once Prove Browsing has shown that this takes no message.`,
  ];
  return reasons.find((reason) => reason !== false) ?? null;
}

/**
 * Gives a link that has had no credit, once its attach has echoed `copy` and SEMP shows it as a browser. A bind can
 * create a queue, so `queue` must just have been read. `hadConsumers` says whether any flow before it was not a browser.
 */
export async function attachBrowser(
  { vpn, verdict }: { vpn: Vpn; verdict: Verdict },
  connection: AmqpConnection,
  queue: Queue,
  signal: AbortSignal,
): Promise<{ link: HeldReceiver; hadConsumers: boolean }> {
  const flows = () => vpn.semp.all(pathOf(vpn, queue, 'txFlows'), signal);
  const before = await flows();
  const hadConsumers = before.some((flow) => flow.activityState !== 'active-browser');
  const earlier = new Set(before.map((flow) => textIn(flow, 'flowId')));
  const link = await HeldReceiver.open(connection, addressOf(queue.name), 'copy', signal);
  const check = async () => {
    const state = link.promisesCopies
      ? await lookFor(async () => stateOf(await flows(), earlier, connection))
      : 'consumer';
    if (state === 'browser') return { link, hadConsumers };
    if (state === 'consumer') verdict.set('consumes');
    throw unsafe(
      {
        consumer: faults.consumes,
        mixed: `A consumer bound to ${queue.name} just as it was to be browsed, and SEMP does not show which flow is which.`,
        unseen: `SEMP does not show that a link to ${queue.name} would only browse.`,
      }[state ?? 'unseen'],
    );
  };
  return check().catch(rethrowAfter(() => link.close()));
}

/** Ours is the flow with our name, or else one of those that are new. `undefined` where none of them is active yet. */
function stateOf(flows: Native[], earlier: ReadonlySet<string | null>, { clientId }: AmqpConnection) {
  const fresh = flows.filter((flow) => !earlier.has(textIn(flow, 'flowId')));
  const named = fresh.filter((flow) => textIn(flow, 'clientName')?.includes(clientId));
  const states = new Set((named.length > 0 ? named : fresh).map((flow) => textIn(flow, 'activityState')));
  if (states.size > 1) return 'mixed';
  return states.has('active-browser') ? 'browser' : states.has('active-consumer') ? 'consumer' : undefined;
}

/** Whether the broker turned the link down for what it is, rather than for who asked or when. */
export const isRefusalOfMode = (error: unknown): boolean => isKind(error, 'broker', 'invalid-input');
