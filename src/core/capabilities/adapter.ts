import type { BrokerKind, Endpoint } from '../connection/endpoint';
import type { BrokerIdentity } from '../topology';
import type { BrowseHarmLog, Browsing } from './browsing';
import type { Forecasting } from './forecasting';
import type { Inventory } from './inventory';
import type { Monitoring } from './monitoring';
import type { Tailing } from './tailing';
import type { BrokerWrites } from './writes';

/** What a kind of broker lacks is absent. */
export interface BrokerReads {
  inventory: Inventory;
  monitoring: Monitoring;
  browsing?: Browsing;
  forecasting?: Forecasting;
}

/** One node of one broker. */
export interface BrokerAdapter {
  /** Asks the broker afresh. */
  identify(signal: AbortSignal): Promise<BrokerIdentity>;
  /**
   * Logs in to the messaging port, and rejects with `unsafe` where it leads to another broker than management does.
   * Resolves to false where the connection has no such port. A kind of broker that never has one leaves it out.
   */
  checkMessaging?(signal: AbortSignal): Promise<boolean>;
  reads: BrokerReads;
  writes?: BrokerWrites;
  tailing?: Tailing;
  close(): Promise<void>;
}

export interface BrokerDriver {
  kind: BrokerKind;
  label: string;
  /** Resolves once management has answered. */
  connect(endpoint: Endpoint, harm: BrowseHarmLog, signal: AbortSignal): Promise<BrokerAdapter>;
}
