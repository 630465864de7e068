import { QueuescopeError } from '../base/errors';
import { emptyMessage, type MessageRow } from '../model/message/message';
import type { BrowseRequest } from '../model/capabilities/browsing';

export function requireRange({ offset, limit }: BrowseRequest): void {
  if (Number.isSafeInteger(offset) && offset >= 0 && Number.isSafeInteger(limit) && limit >= 0) return;
  throw new QueuescopeError('invalid-input', 'The offset and limit of a page must be whole numbers, 0 or more.');
}

export function bareRow(brokerId: string): MessageRow {
  const { body, contentEncoding, deliveryCount, ...envelope } = emptyMessage();
  return {
    ...envelope,
    brokerId,
    origin: null,
    size: null,
    protocol: null,
    redelivered: null,
    bodyKind: null,
    preview: null,
  };
}
