import { toHex } from '../../../base/bytes';
import type { TypedValue } from '../../../model/message/typedValue';
import { keyText, type MessageKey } from '../../../transport/openwire/record';

const typed = /^AMQP_(UUID|ULONG|BINARY|STRING):(.*)$/s;

/** An id that a JMS client or the broker made up, rather than one that the application chose. */
export function isGenerated(jmsId: string): boolean {
  return /^ID:.*-\d+-\d+-\d+(:-?\d+){4}$/.test(jmsId);
}

/** The JMSMessageID under which management knows a message that has this AMQP id. */
export function jmsIdOf(id: TypedValue | null): string | null {
  switch (id?.type) {
    case 'uuid':
    case 'ulong':
      return `ID:AMQP_${id.type.toUpperCase()}:${id.value}`;
    case 'binary':
      return `ID:AMQP_BINARY:${toHex(id.value).toUpperCase()}`;
    case 'string':
      if (typed.test(id.value)) return `ID:AMQP_STRING:${id.value}`;
      return id.value.startsWith('ID:') ? id.value : `ID:${id.value}`;
    default:
      return null;
  }
}

/** A copy's key tells which message it was made from: it is the original's key, with a marker after the connection. */
export function laterKey(key: MessageKey, mark: string): MessageKey {
  return { ...key, connection: `${key.connection}~${mark}` };
}

/** The `brokerId` of the message that this one is a copy of, if we made it. */
export function earlierKey(key: MessageKey): string | null {
  const connection = /^(.*)~[0-9a-f]{8}$/s.exec(key.connection)?.[1];
  return connection === undefined ? null : keyText({ ...key, connection });
}

/** From management, a row's `brokerId` is its JMSMessageID, and where that is not enough a mark after it. */
const marked = /^(.*) #([0-9a-f]{8}\.\d+|beyond|scheduled)$/s;

export function brokerIdOf(jmsId: string, mark: string | null): string {
  return mark === null ? jmsId : `${jmsId} #${mark}`;
}

export function readBrokerId(brokerId: string): { jmsId: string; mark: string | null } {
  const [, jmsId = brokerId, mark = null] = marked.exec(brokerId) ?? [];
  return { jmsId, mark };
}
