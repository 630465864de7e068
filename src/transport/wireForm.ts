/** An encoded message tells its protocol by its first byte, so messages of several can share a list or a file. */
export type WireForm = 'amqp' | 'core' | 'openwire';

/** The type of the Core packet that delivers a message. */
export const coreDelivery = 75;

/** AMQP sections start with 0, and an OpenWire message with its type. */
export function wireFormOf(raw: Uint8Array): WireForm {
  const first = raw[0] ?? 0;
  return first === coreDelivery ? 'core' : first >= 23 && first <= 29 ? 'openwire' : 'amqp';
}

/** The most that one message may take, on the wire and in memory. */
export const mostMessageBytes = 512 * 1024 * 1024;
