/** `name` is what people type, and `native` what a stored filter must use. */
export const headers = [
  { key: 'messageId', name: 'JMSMessageID', native: 'AMQUserID', type: 'string' },
  { key: 'correlationId', name: 'JMSCorrelationID', native: 'JMSCorrelationID', type: 'string' },
  { key: 'subject', name: 'JMSType', native: 'JMSType', type: 'string' },
  { key: 'priority', name: 'JMSPriority', native: 'AMQPriority', type: 'number' },
  { key: 'timestamp', name: 'JMSTimestamp', native: 'AMQTimestamp', type: 'number' },
  { key: 'expiration', name: 'JMSExpiration', native: 'AMQExpiration', type: 'number' },
  { key: 'durable', name: 'JMSDeliveryMode', native: 'AMQDurable', type: 'string' },
  { key: 'groupId', name: 'JMSXGroupID', native: 'AMQGroupID', type: 'string' },
  { key: 'address', name: 'AMQAddress', native: 'AMQAddress', type: 'string' },
  { key: 'size', name: 'AMQSize', native: 'AMQSize', type: 'number' },
] as const;

export type Header = (typeof headers)[number];
export type HeaderKey = Header['key'];

/** The header that a name means, in either spelling. */
export function headerNamed(name: string): Header | undefined {
  return headers.find((header) => header.name === name || header.native === name);
}

/** The values of the delivery mode as people type them, and as a stored filter must. */
export const deliveryModes: ReadonlyMap<string, string> = new Map([
  ['PERSISTENT', 'DURABLE'],
  ['NON_PERSISTENT', 'NON_DURABLE'],
]);

/** Headers that a selector reads as a missing property, each with the one to use instead, if any. */
export const unfilterableHeaders: ReadonlyMap<string, string | undefined> = new Map([
  ['JMSDestination', 'AMQAddress'],
  ['JMSReplyTo', undefined],
  ['JMSRedelivered', undefined],
  ['JMSDeliveryTime', undefined],
  ['JMSXDeliveryCount', undefined],
]);
