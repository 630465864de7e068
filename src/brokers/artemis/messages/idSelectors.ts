/**
 * An older broker fails on each message that has no id when a filter asks for one. It logs an error that quotes the
 * filter, and takes the message for no match, whatever the rest of the filter says. No filter can ask whether there is
 * an id, so the rows must tell.
 */
import { unsafe } from '../../../base/errors';
import { formatCount } from '../../../base/text';
import type { MessageRow } from '../../../model/message/message';
import { requireSelector } from '../../../model/selector/check';
import { type Expression, nodesOf } from '../../../model/selector/syntax';
import { nativeId, openWireId } from '../../../transport/core/message';
import { isMessageId, toMessageFilter } from '../filter';
import { equalityTest } from '../../../model/selector/stringTests';
import { has, releaseWith } from '../versions';
import { listScheduled } from './heldMessages';
import { listAll } from './listing';
import { idKey } from './messageIds';
import { filterForRow } from './narrowFilter';
import type { QueueControl } from './queueControl';

const mostListed = 100_000;
const lacksId = ({ row }: { row: MessageRow }) => row.messageId === null;
const readsId = (root: Expression) => nodesOf(root).some((node) => node.kind === 'name' && isMessageId(node.name));

/** The filter for a selector on waiting messages, or '' (every message) for none. */
export async function waitingFilter(control: QueueControl, selector: string | undefined): Promise<string> {
  if (!selector?.trim()) return '';
  return toMessageFilter(selector, isRisky(control, selector) ? await idGuard(control, selector) : undefined);
}

/** For a filter that the broker holds, which needs no translation. */
export async function storedFilter(control: QueueControl, filter: string | undefined): Promise<string | undefined> {
  return filter?.includes('AMQUserID') && isRisky(control, filter) ? waitingFilter(control, filter) : filter;
}

export async function scheduledFilter(control: QueueControl, selector: string): Promise<string> {
  if (isRisky(control, selector) && (await listScheduled(control)).some(lacksId))
    throw refusal(control, 'holds scheduled ones');
  return toMessageFilter(selector);
}

function isRisky({ node }: QueueControl, selector: string): boolean {
  return !has(node, 'filtersMissingId') && readsId(requireSelector(selector).root);
}

/** A condition that the wanted messages meet, and none without an id. `undefined` where every message has one. */
async function idGuard(control: QueueControl, selector: string): Promise<string | undefined> {
  if ((await control.state()).waiting > mostListed)
    throw refusal(control, `has over ${formatCount(mostListed)} messages, too many to check for those`);
  const ids = wantedIds(requireSelector(selector).root);
  const wanted = new Set<string | null>(ids?.map((id) => id.replace(/^ID:/, '')));
  // A row shows these ids in place of the one that the broker compares.
  const conditions = new Set([nativeId, openWireId].map((name) => `${name} IS NOT NULL`));
  let isNeeded = false;
  for await (const page of listAll(control, '')) {
    isNeeded ||= page.some(lacksId);
    if (isNeeded && !ids) throw refusal(control, 'holds some, among which only = and IN are safe');
    for (const { row } of page) if (wanted.has(idKey(row))) conditions.add(filterForRow(control.node, row));
  }
  if (!isNeeded) return undefined;
  const guard = [...conditions].join(' OR ');
  for await (const page of listAll(control, guard)) {
    if (page.some(lacksId)) throw refusal(control, 'holds one that no filter tells from a message that you want');
  }
  return guard;
}

/** `null` unless each test of the id is an `=` or IN that nothing negates. */
function wantedIds(node: Expression): string[] | null {
  if (node.kind === 'and' || node.kind === 'or') {
    const parts = node.operands.map(wantedIds);
    return parts.every((part) => part !== null) ? parts.flat() : null;
  }
  const test = equalityTest(node);
  return !readsId(node) ? [] : test && !test.isNegated ? test.values : null;
}

function refusal({ queue }: QueueControl, state: string) {
  return unsafe(
    `Before ${releaseWith('filtersMissingId')}, a selector on JMSMessageID fails on messages that have no id, and ${queue.name} ${state}.`,
    'Search by message id, or tick the rows.',
  );
}
