import type { Fingerprint, Resolution } from '../../../model/capabilities/browsing';
import { collect, listAll } from './listing';
import { filterForFingerprints } from './narrowFilter';
import type { QueueControl } from './queueControl';
import { LookalikeIndex, unlisted } from './lookalikes';
import { groupsOf } from '../../../base/yielding';

/** Each filter can cost a scan of the whole queue, so it names many messages. */
const perFilter = 500;

export async function resolveFingerprints(
  control: QueueControl,
  prints: readonly Fingerprint[],
): Promise<Resolution[]> {
  const resolutions: Resolution[] = [];
  for (const some of groupsOf(prints, perFilter)) {
    const listed = await collect(listAll(control, filterForFingerprints(control.node, some)));
    const index = new LookalikeIndex(
      listed.map(({ row }) => row),
      unlisted(control.node, listed.some(({ row }) => row.protocol === 'AMQP') ? 'amqp' : 'core'),
    );
    resolutions.push(...some.map((print) => resolveOne(index, print)));
  }
  return resolutions;
}

function resolveOne(index: LookalikeIndex, print: Fingerprint): Resolution {
  const { agreeing, unknown } = index.candidatesFor(print);
  const candidates = [...agreeing, ...unknown];
  const [row] = candidates;
  if (!row) return { status: 'gone' };
  // With no id and no body to compare, the one row left may be a neighbour of a message that has gone.
  const proven = (agreeing.length === 1 && index.comparesAll(print)) || print.id !== null || print.originId !== null;
  return candidates.length === 1 && proven ? { status: 'one', row } : { status: 'ambiguous', candidates };
}
