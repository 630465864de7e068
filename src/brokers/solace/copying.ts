import { unsafe } from '../../base/errors';
import { done, failed, unknown, type ItemResult } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import { formatBytes } from '../../base/text';
import { sumOf, type Queue } from '../../model/topology';
import { lookFor } from '../afterWrite';
import { numberIn, type Native } from '../native';
import { findEndpoint, isPartitioned, kindOf, toQueue } from './endpoints';
import { megabyte, quotaOf } from './layout';
import type { Vpn } from './vpn';

/** What a copy does at a full, shut or partitioned target is not documented, so none of them is ever tried. */
export function whyNoArrival(target: Queue, row?: MessageRow): string | undefined {
  const [quota, used] = [quotaOf(target), numberIn(target.native, 'msgSpoolUsage')];
  const size = row?.size ?? 0;
  const largest = numberIn(target.native, 'maxMsgSize') ?? Infinity;
  const reasons = [
    target.enabled === false && 'it is disabled (its ingress is off)',
    quota === 0 && 'it keeps only its last message',
    !!quota && used !== null && used + size >= quota * megabyte && `it is full (its quota is ${quota} MB)`,
    size > largest && `it takes none larger than ${formatBytes(largest)}`,
    isPartitioned(target) && 'it is partitioned, and an arrival there cannot be checked',
    target.added === null && 'the broker does not count what it takes, so an arrival cannot be checked',
  ];
  return reasons.find((reason) => reason !== false);
}

/** `source` is `null` for messages that come from outside the broker. */
export function requireReceptive(source: Queue | null, target: Queue, row?: MessageRow): void {
  const isSame = source?.name === target.name && source.scope === target.scope;
  const why = isSame ? 'it is where they are' : whyNoArrival(target, row);
  if (why) throw unsafe(`Messages cannot go to the ${target.noun} ${target.name}: ${why}.`);
}

/** The counters of messages that were turned away on arrival, rather than dropped later. */
export function turnedAway(native: Native | undefined): number | null {
  const keys = Object.keys(native ?? {}).filter(
    (key) => /DiscardedMsgCount$/.test(key) && !/^max(TtlExpired|Redelivery)/.test(key),
  );
  return sumOf(keys.map((key) => numberIn(native, key)));
}

/**
 * Whether a copy keeps its id is not documented, and a consumer may take it at once. So an arrival is that the
 * target has spooled more than before, and has turned nothing away meanwhile.
 */
export async function arrivalAt(vpn: Vpn, before: Queue, signal: AbortSignal): Promise<ItemResult> {
  const seen = await lookFor(async () => {
    const native = await findEndpoint(vpn, kindOf(before), before.name, signal);
    if (!native) return unknown(`${before.name} was deleted while the message was being copied`);
    const took = (toQueue(kindOf(before), native).added ?? 0) > (before.added ?? Infinity);
    if (turnedAway(native) === turnedAway(before.native)) return took ? done : undefined;
    return took
      ? unknown(`${before.name} discarded a message just then, which may be the copy`)
      : failed(`${before.name} discarded the copy`);
  });
  return seen ?? unknown(`the broker accepted the copy, but ${before.name} does not show it`);
}
