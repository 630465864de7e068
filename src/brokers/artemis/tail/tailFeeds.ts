import type { AddressSettings } from '../../../model/stats';
import type { TailFeed, TailPlan } from '../../../model/capabilities/tailing';
import { stringLiteral } from '../../../model/selector/literal';
import { arrivalFilters } from '../messages/protocolSplit';

/** Which protocols the connection's ports serve. */
export type Served = Record<TailFeed['protocol'], boolean> & { whyNotAmqp?: string };

/** The queues that a tail of this name may have. */
export const feedQueues = (name: string): Record<TailFeed['protocol'], string> => ({
  amqp: name,
  core: `${name}.core`,
});

/**
 * The broker treats a tail's copy like any message: it moves one that expires to the expiry address, and dead-letters
 * one that it cannot convert. So each is read in the protocol that stored it, and what could still meet either fate
 * is never copied. A filter cannot ask how soon a message expires.
 */
export function feedsOf(
  { address, routingType, traces }: Pick<TailPlan, 'address' | 'routingType' | 'traces'>,
  served: Served,
  settings: readonly AddressSettings[],
): Pick<TailPlan, 'feeds' | 'leftOut'> {
  const expiry = settings.find(({ expiryAddress }) => expiryAddress)?.expiryAddress;
  const converts = !served.core && !settings.some(({ deadLetterAddress }) => deadLetterAddress);
  const feed = (protocol: TailFeed['protocol']): TailFeed => ({
    protocol,
    queue: feedQueues(traces.queue)[protocol],
    filter: [
      routingType === 'anycast' && `AMQAddress = ${stringLiteral(address)}`,
      !converts && `(${arrivalFilters[protocol]})`,
      expiry && 'AMQExpiration = 0',
    ]
      .filter(Boolean)
      .join(' AND '),
  });
  return {
    feeds: (['amqp', 'core'] as const).filter((protocol) => served[protocol]).map(feed),
    leftOut: [
      expiry && `Messages that have an expiry are not shown, since the tail's copies could end up on ${expiry}.`,
      !served.core &&
        !converts &&
        'Messages from Core, OpenWire, STOMP and MQTT producers are not shown. Add "brokerUrl" to the connection to see them.',
      !served.amqp &&
        (served.whyNotAmqp ??
          'Messages from AMQP producers are not shown. Add "amqpUrl" to the connection to see them.'),
    ].flatMap((sentence) => sentence || []),
  };
}
