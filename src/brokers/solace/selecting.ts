import { unexpectedReply, unsupported } from '../../base/errors';
import type { Field, MessageRow } from '../../model/message/message';
import { requireSelector } from '../../model/selector/check';
import { evaluateSelector } from '../../model/selector/evaluate';
import { headerNamed } from '../../model/selector/headers';
import { nodesOf, type Selector } from '../../model/selector/syntax';
import { textIn, type Native } from '../native';

/** SEMP takes no selector, so one is tested here, on the fields that it lists. */

export const metadataOnly =
  'SEMP lists only the ids, times and sizes of messages. It has no bodies, properties, correlation ids or destinations.';

export const withoutPort = `${metadataOnly} To read them, add "amqpUrl" and a client login to the connection.`;

/** The name in a selector, and the field that answers for it. */
const fields = new Map([
  ['redeliveryCount', 'redeliveryCount'],
  ['attachmentSize', 'attachmentSize'],
  ['contentSize', 'contentSize'],
  ['msgId', 'msgId'],
  ['JMSTimestamp', 'spooledTime'],
  ['JMSExpiration', 'expiryTime'],
  ['JMSPriority', 'priority'],
]);

export const selectable = [...fields.keys()];

function namesIn({ root }: Selector): [name: string, key: string][] {
  const names = nodesOf(root).flatMap((node) =>
    node.kind === 'name' ? (headerNamed(node.name)?.name ?? node.name) : node.kind === 'xpath' ? 'XPATH' : [],
  );
  return [...new Set(names)].map((name) => {
    const key = fields.get(name);
    if (key) return [name, key];
    throw unsupported(
      `A selector cannot read ${name} on this broker. ${metadataOnly}`,
      `It can read ${selectable.join(', ')}.`,
    );
  });
}

/** Throws rather than guess, since what it picks may be deleted. */
export function rowTest(text: string | undefined): (row: MessageRow, native: Native) => boolean {
  if (text === undefined) return () => true;
  const selector = requireSelector(text);
  const names = namesIn(selector);
  const undecided = (why: string) => unexpectedReply(`The selector cannot be tested: ${why}.`);
  return (row, native) => {
    const properties = names.map(([name, key]): Field => {
      // A message that never expires may have no time for it.
      const digits = textIn(native, key) ?? (key === 'expiryTime' ? '0' : '');
      if (!/^-?\d+$/.test(digits)) throw undecided(`the broker lists a message with no ${key}`);
      return { name, value: { type: 'long', value: BigInt(digits) } };
    });
    const match = evaluateSelector(selector, { ...row, properties });
    if (match.matches === null) throw undecided(match.why);
    return match.matches;
  };
}
