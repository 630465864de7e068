import { LRUCache } from 'lru-cache';
import type { Field, MessageRow, Origin } from '../../../../model/message/message';
import type { TypedValue } from '../../../../model/message/typedValue';
import { splitter } from '../../messages/protocolSplit';

/** What the rows of one queue mostly have in common. */
type Common = Pick<MessageRow, 'address' | 'priority' | 'durable' | 'protocol' | 'bodyKind'> & {
  origin: Omit<Origin, 'brokerId'> | null;
};

const none: Field[] = [];
/** What a filter needs to find a message. */
const keptProperties = ['NATIVE_MESSAGE_ID', '__HDR_MESSAGE_ID', splitter];
const mostShared = 1000;

/** Implements `SingleMessageWrites.slim`. Rows that are alike share one object for what they have in common. */
export function rowSlimmer(): (row: MessageRow) => MessageRow {
  const shared = new LRUCache<string, Common>({ max: mostShared });
  return (row) => {
    const { address, priority, durable, protocol, bodyKind } = row;
    const origin = row.origin && { address: row.origin.address, queue: row.origin.queue };
    const own: Common = { address, priority, durable, protocol, bodyKind, origin };
    const key = JSON.stringify(own);
    if (!shared.has(key)) shared.set(key, own);
    return new SlimRow(row, shared.get(key) ?? own);
  };
}

/** A job holds one for each message, and the heap grows to four times what is held, so only seven fields are its own. */
class SlimRow implements MessageRow {
  readonly brokerId: string;
  readonly timestamp: number | null;
  readonly size: number | null;
  readonly properties: Field[];
  private readonly id: TypedValue | string | null;
  private readonly originId: string | null;

  constructor(
    { brokerId, timestamp, size, properties, messageId, origin, expiration }: MessageRow,
    private readonly common: Common,
  ) {
    const kept = properties.filter(({ name }) => keptProperties.includes(name));
    this.brokerId = brokerId;
    this.timestamp = timestamp;
    this.size = size;
    this.properties = kept.length > 0 ? kept : none;
    this.id = messageId?.type === 'string' ? messageId.value : messageId;
    this.originId = origin?.brokerId ?? null;
    if (expiration) this.expiration = expiration;
  }

  get messageId(): TypedValue | null {
    return typeof this.id === 'string' ? { type: 'string', value: this.id } : this.id;
  }
  get origin(): Origin | null {
    return this.common.origin && { brokerId: this.originId, ...this.common.origin };
  }
  get address() {
    return this.common.address;
  }
  get priority() {
    return this.common.priority;
  }
  get durable() {
    return this.common.durable;
  }
  get protocol() {
    return this.common.protocol;
  }
  get bodyKind() {
    return this.common.bodyKind;
  }

  declare readonly annotations: Field[];
  declare readonly correlationId: null;
  declare readonly groupId: null;
  declare readonly subject: null;
  declare readonly replyTo: null;
  declare readonly contentType: null;
  declare readonly expiration: number | null;
  declare readonly redelivered: null;
  declare readonly preview: null;

  static {
    const blank = { correlationId: null, groupId: null, subject: null, replyTo: null, contentType: null };
    Object.assign(this.prototype, { ...blank, expiration: null, redelivered: null, preview: null, annotations: none });
  }
}
