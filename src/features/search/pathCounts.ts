import { overLimit } from '../../base/errors';
import { formatBytes, plural } from '../../base/text';
import { inSlices, sortedInSlices } from '../../base/yielding';
import type { Count } from '../../model/capabilities/browsing';
import { combined, coverageOf } from '../../model/coverage';
import { guessAdvice } from '../../model/path/fields';
import type { Engine } from '../../engine/engine';
import type { PathCounter } from '../../engine/reads/messageReads';
import { unreadReason } from './coverage';
import { scanQueue } from './queueScan';
import { searchService } from './service';
import { flawsOf, type Step } from './threadProtocol';

const mostGroupBytes = 64 * 1024 * 1024;
/** About what a group takes, beside its value. */
const overheadBytes = 100;

type Group = Count['groups'][number];

/** There may be a group for each message, which is too many to order by a locale. */
const largestFirst = (a: Group, b: Group) =>
  b.count - a.count || ((a.value ?? '\uffff') < (b.value ?? '\uffff') ? -1 : 1);

/** Gives `count` its way to group by a JSON path, for which every body must be read. */
export function pathCounts(engine: Engine): object {
  const count: PathCounter = async (scope, read, { path, selector }, caller) => {
    const counts = new Map<string | null, number>();
    let bytes = 0;
    const add = (value: string | null, count: number) => {
      const before = counts.get(value);
      counts.set(value, (before ?? 0) + count);
      if (before !== undefined || (bytes += overheadBytes + (value?.length ?? 0)) <= mostGroupBytes) return;
      throw overLimit(
        `The groups would take more than the limit of ${formatBytes(mostGroupBytes)}.`,
        'Count by a field with fewer or shorter values, or add a selector.',
      );
    };
    let guessed = 0;
    const take = (step: Step) => {
      step.groups?.forEach((count, value) => add(value, count));
      guessed += step.guessed ?? 0;
    };
    const { seen, flaws, gaps } = await scanQueue(
      engine.get(searchService).parts,
      scope,
      { read, selector, order: { kind: 'count', path }, take },
      caller,
    );
    const unsorted = await inSlices(counts, ([value, count]) => [{ value, count, selector: null }], caller.signal);
    const groups = await sortedInSlices<Group>(unsorted, largestFirst, caller.signal);
    const unread = flawsOf(flaws).map(([flaw, count]) => unreadReason(flaw, count, 'grouped'));
    const guess = guessed > 0 && `The type of ${plural(guessed, 'message')} was guessed. ${guessAdvice}`;
    return { count: seen, groups, ...combined(coverageOf(...unread, guess), { gaps }) };
  };
  engine.reads.messages.countByPath = count;
  return {};
}
