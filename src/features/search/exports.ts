import { cancelled, invalid, unsupported } from '../../base/errors';
import { maxMessageChars } from '../../model/message/jsonSource';
import { formatBytes, formatCount, plural } from '../../base/text';
import { unlistedInFlight } from '../../model/topology';
import { combined, coverageOf, isWhole, whyPartial, whole, type Coverage } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { ContentRead } from '../../engine/reads/readAccess';
import { listMembers } from '../../engine/reads/members';
import { homeOf, type RefTarget } from '../../engine/reads/refs';
import type { Scans, ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import { mostHeld, type SearchParts } from './search';
import { addFlaws, type Flaws, type Item, unlimited } from './threadProtocol';
import { ThreadReader, type ScanTally } from './threadReader';
import { exportPlace, writeWhole } from '../../engine/exportFile';

export interface ExportRequest {
  queue: string;
  file: string;
  selector?: string;
  refs?: string[];
  failure?: string;
  /** The user chose this file in a dialog, which has already asked about replacing it. */
  picked?: boolean;
  onProgress?(written: number, total: number | null): void;
}

export type ExportResult = Awaited<ReturnType<typeof exportQueue>>;

/** Messages that pass through the host are sent to the scan thread in batches of this size. */
const handOnBytes = 1024 * 1024;

/**
 * Writes messages to a `.messages.jsonl` file. The result is complete where every message that was meant is there, and
 * none is cut. `masked` counts those that have values hidden, and so cannot be sent.
 */
export async function exportQueue(parts: SearchParts, given: Scope, request: ExportRequest, caller: Caller) {
  const { host, readAccess, reads, scans, refs, schemas, threads } = parts;
  const selector = request.selector?.trim() ? request.selector : undefined;
  if (selector !== undefined && request.refs) {
    throw invalid('export: Give "selector" or "refs", not both.');
  }
  if (request.failure !== undefined && (selector !== undefined || request.refs))
    throw invalid('export: Give "failure" without "selector" and "refs".');
  const read: ContentRead = {
    action: 'export',
    queue: request.queue,
    needs: [['browse', 'Exporting'], ['payload', 'Exporting'], ...reads.messages.needsOf(selector, given)],
  };
  await readAccess.admit(given, read);
  const failure =
    request.failure === undefined ? undefined : refs.resolveFailure(request.failure, given.connection, request.queue);
  let refTargets =
    request.refs && [...new Set(request.refs)].map((ref) => refs.resolve(ref, given.connection, request.queue));
  const home = failure ?? refTargets?.[0];
  const scope = home ? homeOf(home, given) : given;
  const profile = reads.profile(scope);
  const [target] = await scans.targets(scope, [await reads.stats.queue(scope, request.queue, caller)], caller);
  if (!target || target.metadataOnly) {
    throw unsupported(`These messages cannot be exported. ${target?.metadataOnly}`);
  }
  const { file, replace } = await exportPlace(host, request, profile.folder?.path, caller);
  let listed: Coverage = whole;
  if (failure) {
    const { rows, gaps } = await readAccess.stats(scope, caller, (session) =>
      listMembers(session, target.queue, failure, Infinity, caller.signal),
    );
    const { connection, broker, node, queue } = failure;
    refTargets = rows.map((row) => ({ connection, broker, node, queue, place: 'waiting', row }));
    listed = { gaps };
  }
  const chosenRows = refTargets?.map(({ row }) => row);
  await scans.askToConvert([target], caller, chosenRows);
  await scans.admit(target, read, caller, refTargets?.length);

  const flaws: Flaws = {};
  let [seen, total] = [0, refTargets?.length ?? (selector ? null : target.queue.waitingCount)];
  const tally: ScanTally = {
    budget: () => unlimited,
    expect: (count) => (total = count),
    take(step) {
      seen += step.seen;
      addFlaws(flaws, step);
      request.onProgress?.(seen, total === null ? null : Math.max(total, seen));
    },
  };
  request.onProgress?.(0, total);
  await writeWhole(file, replace, async (draft) => {
    const thread = threads.take();
    const reader = new ThreadReader(thread, tally, caller.signal);
    const source = { scans, target, reader, caller };
    try {
      const { name, address } = target.queue;
      await reader.begin(
        { kind: 'export', profile, queue: name, address: address ?? name, file: draft },
        await schemas.current(),
      );
      if (refTargets) await writeChosen(source, refTargets);
      else listed = await writeQueue(source, selector);
    } finally {
      await threads.giveBack(thread);
    }
    if (caller.signal.aborted) throw cancelled();
  });

  const { undecodable = 0, cut = 0, masked = 0, 'too-long': tooLong = 0 } = flaws;
  const gone = ((isWhole(listed) ? failure?.count : undefined) ?? refTargets?.length ?? seen) - seen;
  const coverage = combined(
    listed,
    coverageOf(
      gone > 0 && `${formatCount(gone)} of the chosen messages had left the queue.`,
      undecodable > 0 &&
        `${plural(undecodable, 'message')} could not be written: unreadable, for a body that is malformed or too large.`,
      cut > 0 && `The broker gives only a part of ${plural(cut, 'message')}, which the file marks as "cut".`,
      cut > 0 && target.unavailableReason,
    ),
  );
  const unsendable =
    tooLong > 0 &&
    `${plural(tooLong, 'line')} of the file cannot be sent again: the most is ${formatBytes(maxMessageChars)}.`;
  const reason = whyPartial(combined(coverage, coverageOf(unsendable)));
  return { written: seen - undecodable, complete: isWhole(coverage), ...(reason && { reason }), masked, file };
}

type Source = { scans: Scans; target: ScanTarget; reader: ThreadReader; caller: Caller };

async function writeQueue(source: Source, selector: string | undefined): Promise<Coverage> {
  const { scans, target, reader, caller } = source;
  const { broker, node, scope, queue } = target;
  const home = { connection: scope.connection, broker, node, queue: queue.name, place: 'waiting' } as const;
  const parts = [coverageOf(target.uncounted)];
  if (target.unavailableReason === null)
    parts.push(await scans.whole(target, { selector, inOrder: true }, reader, caller));
  else {
    let gone = 0;
    const listed = await scans.listed(target, selector, caller, async (rows) => {
      const refTargets = rows.map((row) => ({ ...home, row }));
      gone += rows.length - (await writeChosen(source, refTargets));
    });
    parts.push(listed, coverageOf(gone > 0 && `${plural(gone, 'message')} left the queue meanwhile.`));
  }
  for (const [place, count] of [
    ['scheduled', queue.scheduledCount],
    ['in-flight', unlistedInFlight(queue)],
  ] as const) {
    if (!count || count < 0) continue;
    const held = selector === undefined || count > mostHeld ? null : await scans.held(target, place, selector, caller);
    const left = held ? held.rows.length + held.undecided : count;
    const gap = `The file leaves out ${plural(left, `${place} message`)}, whose content the broker does not show.`;
    parts.push(coverageOf(left > 0 && gap));
  }
  return combined(...parts);
}

/** Resolves to how many were still there. */
async function writeChosen({ scans, target, reader, caller }: Source, refTargets: readonly RefTarget[]) {
  const items: Item[] = [];
  let [bytes, found] = [0, 0];
  await scans.opened(target, refTargets, caller, async ({ raw, message }) => {
    items.push(raw ?? { message });
    found++;
    if ((bytes += raw?.length ?? 1024) < handOnBytes) return;
    bytes = 0;
    await reader.read(items.splice(0));
  });
  await reader.read(items);
  return found;
}
