import { invalid } from '../base/errors';
import { type Body, emptyMessage, type MessageRow } from '../model/message/message';
import type { BrowseRequest } from '../model/capabilities/browsing';

export function requireRange({ offset, limit }: BrowseRequest): void {
  if (Number.isSafeInteger(offset) && offset >= 0 && Number.isSafeInteger(limit) && limit >= 0) return;
  throw invalid('The offset and limit of a page must be whole numbers, 0 or more.');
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

/** No more of a value or body than this is compared between a row and a whole message. */
export const mostWidth = 1024;

export function startOfBody(body: Body): string | null {
  if (body.kind === 'text') return Buffer.from(body.text.slice(0, mostWidth + 1)).toString('latin1', 0, mostWidth);
  if (body.kind !== 'bytes' && body.kind !== 'object') return null;
  return Buffer.from(body.bytes.subarray(0, mostWidth)).toString('latin1');
}
