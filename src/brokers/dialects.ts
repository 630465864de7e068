import type { Dialect } from '../core/capabilities/scanning';
import type { BrokerKind } from '../core/connection/endpoint';
import { decodeMessage } from '../transport/amqp/codec';
import { decodeDelivered, mayBeCut } from './artemis/messages/delivered';
import { originOf } from './artemis/messages/origin';
import { originOf as classicOriginOf } from './classic/messages/brokerKeys';

/** What the scan thread knows of each kind of broker. The messages of any other are read as plain AMQP. */
export const dialects: Partial<Record<BrokerKind, Dialect>> = {
  artemis: { decode: decodeDelivered, originOf, mayBeCut },
  classic: { decode: decodeMessage, originOf: classicOriginOf, mayBeCut: () => false },
};
