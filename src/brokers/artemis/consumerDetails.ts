import * as z from 'zod';
import { groupBy } from '../../base/groupBy';
import { type Fields, fieldsSchema, jsonReply } from './fields';
import { broker } from './management';
import type { ArtemisNode } from './node';
import { has } from './versions';

function grouped(rows: readonly Fields[], keys: readonly string[], order: readonly string[]): Map<string, Fields[]> {
  const difference = (a: Fields, b: Fields) =>
    order.map((key) => (a.number(key) ?? 0) - (b.number(key) ?? 0)).find(Boolean) ?? 0;
  return groupBy(rows.toSorted(difference), (row) => JSON.stringify(keys.map((name) => row.text(name))));
}

/**
 * For each row of the list of consumers, by its id, its row in the broker's other list. Only that one tells a browser
 * from a consumer, and gives the id within a session. `rows` holds all that a session has on a queue, or none.
 */
export async function consumerDetails(
  node: ArtemisNode,
  rows: readonly Fields[],
  signal: AbortSignal,
): Promise<Map<string | null, Fields | undefined>> {
  const reply = await node.management.call(broker, 'listAllConsumersAsJSON()', [], signal);
  const details = jsonReply(reply, z.array(fieldsSchema), 'list of consumers');
  if (has(node, 'listsBothConsumerIds')) return new Map(details.map((each) => [each.text('sequentialId'), each]));
  // The broker numbers consumers as they are created. A group that changed between the two lists is left unpaired.
  const others = grouped(details, ['sessionID', 'queueName'], ['creationTime', 'consumerID']);
  return new Map(
    [...grouped(rows, ['session', 'queue'], ['id'])].flatMap(([key, group]) => {
      const same = others.get(key);
      return same?.length === group.length ? group.map((row, at) => [row.text('id'), same[at]] as const) : [];
    }),
  );
}
