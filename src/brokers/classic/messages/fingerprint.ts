/** What a row and the whole message have in common. A message that was sent with no id arrives with none. */
import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { Field, Message } from '../../../model/message/message';
import type { ListedMessage } from './browseRow';
import { isGenerated, jmsIdOf } from './messageIds';
import { mostWidth, startOfBody } from '../../rows';

export function fingerprintOf(message: Message): Fingerprint {
  return {
    id: jmsIdOf(message.messageId),
    timestamp: message.timestamp || null,
    originId: null,
    values: valuesOf(message.properties),
    body: message.bodyParts ? null : startOfBody(message.body),
  };
}

/** Whether the message agrees with everything that the row shows. */
export function fits({ row, jmsId, nativeStart, slackMs, message }: ListedMessage, print: Fingerprint): boolean {
  if (print.id === null ? !nativeStart || !isGenerated(jmsId) : print.id !== jmsId) return false;
  const lead = print.timestamp === null || row.timestamp === null ? 0 : print.timestamp - row.timestamp;
  if (lead < 0 || lead > slackMs) return false;
  const start = row.preview && row.bodyKind === message.body.kind ? startOfBody(message.body) : null;
  const cut = message.incomplete !== undefined;
  if (start !== null && print.body !== null && !(cut ? print.body.startsWith(start) : print.body === start))
    return false;
  const shown = new Map(valuesOf(row.properties));
  return print.values.every(([name, value]) => shown.get(name) === value);
}

/** The types that a row shows as they were sent. */
function valuesOf(fields: Field[]): [string, string][] {
  return fields
    .flatMap(({ name, value }): [string, string][] =>
      /^(string|boolean|byte|short|int|long)$/.test(value.type) && 'value' in value && !/^(JMS|ActiveMq)/.test(name)
        ? [[name, (value.value as string | boolean | bigint).toString().slice(0, mostWidth)]]
        : [],
    )
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
