import type { BrokerKind, Endpoint } from '../connection/endpoint';
import type { BrokerIdentity } from '../topology';
import type { BrowseDamageLog, Browsing } from './browsing';
import type { Forecasting } from './forecasting';
import type { Inventory } from './inventory';
import type { Monitoring } from './monitoring';
import type { Dialect } from './scanning';
import type { Tailing } from './tailing';
import type { BrokerWrites } from './writes';

/** A capability that a kind of broker lacks is absent. */
export interface BrokerReads {
  inventory: Inventory;
  monitoring: Monitoring;
  browsing?: Browsing;
  forecasting?: Forecasting;
}

/** A messaging port that took the login. */
export interface ServedPort {
  /** `host:port`. */
  place: string;
  protocols: ('Core' | 'OpenWire' | 'AMQP')[];
}

/** One node of one broker. */
export interface BrokerAdapter {
  /** Asks the broker afresh. */
  identify(signal: AbortSignal): Promise<BrokerIdentity>;
  /**
   * Logs in to each messaging port, and rejects with `unsafe` where one leads to another broker than management does.
   * The list is empty where the connection has no such port. A kind of broker that never has one leaves it out.
   */
  checkMessaging?(signal: AbortSignal): Promise<ServedPort[]>;
  /** The `brokerUrl` that the broker itself names, for a connection that has none. It dials nothing. */
  suggestBrokerUrl?(signal: AbortSignal): Promise<string | null>;
  /** The same for `amqpUrl`, where that is the only port for messages. */
  suggestAmqpUrl?(signal: AbortSignal): Promise<string | null>;
  reads: BrokerReads;
  writes?: BrokerWrites;
  tailing?: Tailing;
  close(): Promise<void>;
}

export interface BrokerDriver {
  kind: BrokerKind;
  label: string;
  /** Whether its adapters have `Carrying`, which a picker must know without dialling. */
  carries?: boolean;
  /** How its encoded messages are read with no connection. */
  dialect?(): Promise<Dialect | undefined>;
  /** Resolves once management has answered. */
  connect(endpoint: Endpoint, harm: BrowseDamageLog, signal: AbortSignal): Promise<BrokerAdapter>;
}
