/** Reads the messages that dead letters are compared with. */
import { isKind, settle } from '../../base/errors';
import { yielder } from '../../base/yielding';
import { accessRefusal } from '../../model/connection/access';
import { isBodyCut } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { ContentRead } from '../../engine/reads/readAccess';
import type { Scope } from '../../engine/reads/scope';
import { scanQueue, searchService } from '../search';
import { tailService } from '../tail';
import { TraitReader } from './traits';
import { TraitTable } from './traitTable';
import type { Findings } from './triaging';

export interface Healthy {
  table: TraitTable;
  count: number;
  /** How many there were to read, where that is known. */
  among: number | null;
  source: 'waiting' | 'tail';
}

const mostHealthy = 5000;
/** With fewer, not even a marker that every dead letter has could be told from chance. */
const leastHealthy = 5;

async function waiting(engine: Engine, scope: Scope, { name }: Queue, caller: Caller): Promise<TraitTable> {
  const table = new TraitTable();
  const read: ContentRead = { action: 'triage', queue: name, needs: [['content', 'Comparing messages']] };
  await scanQueue(
    engine.get(searchService).parts,
    scope,
    {
      read,
      most: mostHealthy,
      order: { kind: 'feature', work: 'healthy' },
      take: ({ found }) => found && table.add((found as Findings).traits),
    },
    // Nothing is asked about a queue that the user did not name.
    { signal: caller.signal, interactive: false },
  );
  return table;
}

async function tailed(engine: Engine, scope: Scope, queue: Queue, signal: AbortSignal): Promise<TraitTable> {
  const [table, traits] = [new TraitTable(), new TraitReader()];
  const tail = engine.get(tailService).feeding(scope, queue.name);
  if (!tail) return table;
  const profile = engine.reads.profile(scope);
  const [reader, yieldIfDue] = [await engine.schemas.reader(profile, queue.name), yielder(signal)];
  for await (const { message, masked } of tail.messages()) {
    if (masked) break;
    traits.read(message, reader.read(message, { cut: isBodyCut(message) }));
    await yieldIfDue();
  }
  table.add(traits.take());
  return table;
}

/**
 * Those that wait on the origin or those that a tail has seen, whichever are more, since one message may be in both.
 * Where there are too few, it gives the reason as a sentence.
 */
export async function healthyOf(
  engine: Engine,
  scope: Scope,
  origin: Queue,
  caller: Caller,
): Promise<Healthy | string> {
  const { name } = origin;
  const profile = engine.reads.profile(scope);
  const [refusal] = (['browse', 'content'] as const).flatMap(
    (flag) => accessRefusal(profile, name, flag, 'Comparing them with healthy messages') ?? [],
  );
  if (refusal) return refusal.problem;
  const outcomes = [
    ['waiting', origin.waitingCount === 0 ? undefined : await settle(waiting(engine, scope, origin, caller))],
    ['tail', await settle(tailed(engine, scope, origin, caller.signal))],
  ] as const;
  let best: Healthy | undefined;
  let problem: string | undefined;
  for (const [source, outcome] of outcomes) {
    if (outcome?.ok) {
      const count = outcome.value.read().length;
      const among = source === 'waiting' ? origin.waitingCount : null;
      if (count >= (best ? best.count + 1 : leastHealthy)) best = { table: outcome.value, count, among, source };
      if (count === 0 && outcome.value.numbersAt.length > 1)
        problem ??= `The messages of ${name} could not be read in full.`;
    } else if (outcome) {
      if (caller.signal.aborted || isKind(outcome.error, 'internal')) throw outcome.error;
      problem ??= `The healthy messages of ${name} could not be read. ${outcome.error.problem}`;
    }
  }
  return (
    best ??
    problem ??
    `Too few messages wait on ${name} to compare them with. A tail there, where one can run, would collect some.`
  );
}
