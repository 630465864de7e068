import type { Dialect } from '../model/capabilities/scanning';
import type { BrokerKind } from '../model/connection/endpoint';
import { decodeDelivered, decodeCoreHead, identityOf, mayBeCut } from './artemis/messages/delivered';
import { deathOf, originOf } from './artemis/messages/origin';
import { deathOf as classicDeathOf, originOf as classicOriginOf } from './classic/messages/brokerKeys';
import { decodeDelivered as decodeClassic, identityOf as classicIdentityOf } from './classic/messages/delivered';
import { decodeDelivered as decodeSolace, identityOf as solaceIdentityOf } from './solace/bodies/delivered';

/** What the scan thread knows of each kind of broker. The messages of any other are read as plain AMQP. */
export const dialects: Partial<Record<BrokerKind, Dialect>> = {
  artemis: { decode: decodeDelivered, decodeHead: decodeCoreHead, originOf, deathOf, identityOf, mayBeCut },
  classic: { decode: decodeClassic, originOf: classicOriginOf, deathOf: classicDeathOf, identityOf: classicIdentityOf },
  solace: { decode: decodeSolace, originOf: () => null, identityOf: solaceIdentityOf },
};
