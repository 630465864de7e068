/** Finds the rows of search hits that came without one. */
import { overLimit, tryTo } from '../../../base/errors';
import { formatBytes } from '../../../base/text';
import type { Fingerprint, OpenedMessage, Resolution } from '../../../model/capabilities/browsing';
import type { Queue } from '../../../model/topology';
import { bareRow } from '../../rows';
import type { Bodies } from './bodies';
import { decodeDelivered, fingerprintOf } from './delivered';
import { fetchLimits } from './knownBodies';
import { Pass } from './pass';
import { mostTiedAtOnce } from './streaming';

const notice =
  'This message was read without the broker’s id. It can be moved or deleted only if its row can be told for certain, which consumers at work prevent. A search after Fetch Bodies always can.';

function untied(raw: Uint8Array): OpenedMessage {
  return { row: { ...bareRow(''), size: raw.length }, message: decodeDelivered(raw), raw, join: 'position', notice };
}

/** To be read, a hit needs no row, so a deep queue is then not listed. */
export async function resolveHits(
  { parts, known }: Bodies,
  queue: Queue,
  fingerprints: readonly Fingerprint[],
  signal: AbortSignal,
  purpose: 'read' | 'write',
): Promise<Resolution[]> {
  const keys = fingerprints.map((each) => JSON.stringify(each));
  const matches = new Map(keys.map((key) => [key, new Array<{ place: number; hash: string }>()]));
  const raws = new Map<string, Uint8Array>();
  const pass = new Pass(parts, queue, signal);
  let [place, last, bytes] = [0, -1, 0];
  for await (const batch of pass.batches()) {
    for (const { raw, hash } of batch) {
      const own = matches.get(tryTo(() => JSON.stringify(fingerprintOf(decodeDelivered(raw)))) ?? '');
      own?.push({ place: (last = place), hash });
      place++;
      if (!own || raws.has(hash)) continue;
      raws.set(hash, raw);
      if ((bytes += raw.length) > fetchLimits.bytes)
        throw overLimit(`These messages take more than ${formatBytes(fetchLimits.bytes)}.`, 'Pick fewer at a time.');
    }
  }
  const isWorthListing = last >= 0 && (purpose === 'write' || last < mostTiedAtOnce);
  const tied = isWorthListing ? await pass.tie((_, at) => at >= last) : [];
  for (const [row, { hash }] of tied) known.tie(queue, row, hash);
  if (tied.length > 0) for (const [hash, raw] of raws) known.keepBrowsed(hash, raw);
  return keys.map((key): Resolution => {
    const own = matches.get(key) ?? [];
    const candidates = own.flatMap(({ place }) => tied[place]?.[0] ?? []);
    if (own.length === 0) return { status: 'gone' };
    if (own.length === 1 && candidates[0]) return { status: 'one', row: candidates[0] };
    if (candidates.length === own.length) return { status: 'ambiguous', candidates };
    const distinct = [...new Set(own.map(({ hash }) => hash))].flatMap((hash) => raws.get(hash) ?? []);
    return { status: 'ambiguous', candidates: [], untied: distinct.map(untied) };
  });
}
