/** How much of a paging queue one step takes, where a call by id reads every page ahead of its message (from 2.53). */
import type { MessageRow } from '../../../../core/message/message';
import type { ArtemisNode } from '../../node';
import { agreeing } from './batch';
import type { Standing } from './standing';

/** The broker reads about this many paged messages in seven seconds. */
const mostReadForAStep = 1_000_000;

/** Rows at the head cost no reading. Any other may cost the whole queue, so few enough go that the step ends in time. */
export async function pagedStep(
  node: ArtemisNode,
  source: Standing,
  planned: readonly MessageRow[],
  signal: AbortSignal,
): Promise<readonly MessageRow[]> {
  const anywhere = Math.max(1, Math.floor(mostReadForAStep / Math.max(1, source.MessageCount)));
  if (planned.length <= anywhere) return planned;
  const rows = planned.slice(0, node.management.mostRows);
  const atHead = await agreeing(node, source.queue, rows, '', rows.length, signal);
  return planned.slice(0, Math.max(anywhere, atHead));
}
