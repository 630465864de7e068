import type { Death } from '../../../model/capabilities/scanning';
import { cutNameMark, type Envelope, type Field, type Origin } from '../../../model/message/message';
import { textOf } from './messageIds';

/** Filters know the first spelling for Core and AMQP messages alike. A restored message has only the second. */
export const originNames = {
  address: { property: '_AMQ_ORIG_ADDRESS', annotation: 'x-opt-ORIG-ADDRESS' },
  queue: { property: '_AMQ_ORIG_QUEUE', annotation: 'x-opt-ORIG-QUEUE' },
  brokerId: { property: '_AMQ_ORIG_MESSAGE_ID', annotation: 'x-opt-ORIG-MESSAGE-ID' },
} as const;

/** How a filter names an annotation. */
export function annotationName(name: string): string {
  return `"m.${name}"`;
}

function nameIn(fields: readonly Field[], name: string): string | null {
  const text = textOf(fields, name);
  return text !== null && fields.some((field) => field.cut && field.name === name) ? text + cutNameMark : text;
}

/** `extras` are what the broker keeps beside an AMQP message. They and annotations outrank a resent, stale property. */
export function originOf(
  { annotations, properties }: Pick<Envelope, 'annotations' | 'properties'>,
  extras: readonly Field[] = [],
): Origin | null {
  const read = ({ property, annotation }: { property: string; annotation: string }) =>
    nameIn(annotations, annotation) || nameIn(extras, property) || nameIn(properties, property) || null;
  const address = read(originNames.address);
  const queue = read(originNames.queue);
  return address === null && queue === null ? null : { address, queue, brokerId: read(originNames.brokerId) };
}

/** The broker stamps the time on a message that expires, and records nothing of any other end. */
export function deathOf({ annotations, properties }: Envelope): Death | null {
  const at = Number(textOf(annotations, 'x-opt-ACTUAL-EXPIRY') ?? textOf(properties, '_AMQ_ACTUAL_EXPIRY'));
  return at > 0 ? { how: 'expired', at } : null;
}
