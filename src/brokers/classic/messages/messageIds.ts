import { toHex } from '../../../core/body/bytes';
import type { TypedValue } from '../../../core/message/typedValue';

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

/** An id as its AMQP producer set it, from the text that the broker made of it. */
export function amqpIdOf(text: string): TypedValue {
  const [, type, value = ''] = typed.exec(text) ?? [];
  if (type === 'UUID') return { type: 'uuid', value };
  if (type === 'ULONG' && /^\d+$/.test(value)) return { type: 'ulong', value: BigInt(value) };
  if (type === 'BINARY') return { type: 'binary', value: Buffer.from(value, 'hex') };
  return { type: 'string', value: type === 'STRING' ? value : text };
}

/** A row's `brokerId` is its JMSMessageID, and where that is not enough a mark after it. */
const marked = /^(.*) #([0-9a-f]{8}\.\d+|beyond|scheduled)$/s;

export function brokerIdOf(jmsId: string, mark: string | null): string {
  return mark === null ? jmsId : `${jmsId} #${mark}`;
}

export function readBrokerId(brokerId: string): { jmsId: string; mark: string | null } {
  const [, jmsId = brokerId, mark = null] = marked.exec(brokerId) ?? [];
  return { jmsId, mark };
}
