/** Finds what sets dead letters apart from healthy messages, and says nothing where chance could explain it. */
import { groupsOf, yielder } from '../../base/yielding';
import { type DeadLetters, relations, type Sign, Signs } from './signs';
import type { TraitTable } from './traitTable';

export interface Marked {
  marker: Sign;
  /** Places in the dead letters' table. Every one of them has the marker. */
  messages: number[];
  /** How many of the healthy messages have it too. */
  healthyWith: number;
}

/** The chance of any marker at all, where dead letters and healthy messages are alike. */
const falseAlarms = 0.001;
const leastMessages = 3;
const mostMarkers = 20;
const messagesAtOnce = 2500;
/** With this many values that hold a digit, each on a group of its own, a field numbers batches or days. */
const leastForNumbering = 4;

/** A backlog holds messages that are yet to fail, so a marker need not be absent from it. */
function isClear(deadShare: number, healthyShare: number): boolean {
  return deadShare >= 5 * healthyShare || (deadShare >= 0.98 && healthyShare <= 1 / 3);
}

/** Fisher's exact test: the log of the chance that `a` or more of the `a + b` with a sign are among the dead letters. */
function fisher(total: number) {
  const logFactorials = new Float64Array(total + 1);
  for (let at = 2; at <= total; at++) logFactorials[at] = (logFactorials[at - 1] ?? 0) + Math.log(at);
  const logChoose = (n: number, k: number) =>
    (logFactorials[n] ?? 0) - (logFactorials[k] ?? 0) - (logFactorials[n - k] ?? 0);
  return (a: number, dead: number, b: number, healthy: number): number => {
    let sum = 1;
    for (let more = 0, term = 1; term > 1e-9 && more < Math.min(dead - a, b); more++)
      sum += term *= ((dead - a - more) * (b - more)) / ((a + more + 1) * (healthy - b + more + 1));
    return logChoose(dead, a) + logChoose(healthy, b) - logChoose(dead + healthy, a + b) + Math.log(sum);
  };
}

/**
 * Takes the clearest sign, sets its messages aside, and looks again, since several causes may share one origin. The
 * threshold is divided by the number of signs that were tried.
 */
export async function findMarkers(dead: DeadLetters, healthy: TraitTable, signal: AbortSignal): Promise<Marked[]> {
  const yieldIfDue = yielder(signal);
  const signs = await Signs.of(dead, healthy, yieldIfDue);
  const countOf = async (table: TraitTable, messages: readonly number[]) => {
    const sums = new Int32Array(signs.all.length);
    for (const some of groupsOf(messages, messagesAtOnce)) {
      signs.count(table, some).forEach((count, sign) => (sums[sign] = (sums[sign] ?? 0) + count));
      await yieldIfDue();
    }
    return sums;
  };
  const healthyMessages = healthy.read();
  const healthyCounts = await countOf(healthy, healthyMessages);
  const readable = dead.messages.filter((message) => dead.table.wasRead(message));
  const logChance = fisher(readable.length + healthyMessages.length);
  const numbering = new Set<string>();
  const isNumbered = ({ relation, value }: Sign) => relation === 'equal' && /\d/.test(value ?? '');

  const clearest = (counts: Int32Array, size: number) => {
    let best: { sign: number; marker: Sign; score: number } | undefined;
    let tried = 0;
    for (const [sign, { field, relation, value, isBarred }] of signs.all.entries()) {
      const [a, b] = [counts[sign] ?? 0, healthyCounts[sign] ?? 0];
      if (isBarred || a + b < leastMessages) continue;
      tried++;
      if (a < leastMessages || !isClear(a / size, b / healthyMessages.length)) continue;
      const marker = { field, relation, value };
      if (numbering.has(field) && (isNumbered(marker) || relation === 'above' || relation === 'below')) continue;
      // The last two terms only break ties.
      const score =
        logChance(a, size, b, healthyMessages.length) + relations.indexOf(relation) * 1e-4 + field.length * 1e-7;
      if (!best || score < best.score) best = { sign, marker, score };
    }
    return best && best.score < Math.log(falseAlarms / tried) ? best : undefined;
  };

  const allCounts = await countOf(dead.table, readable);
  let [found, left, counts] = [[] as Marked[], readable, allCounts];
  while (found.length < mostMarkers && left.length >= leastMessages && healthyMessages.length > 0) {
    const best = clearest(counts, left.length);
    if (!best) break;
    await yieldIfDue();
    const { sign, marker } = best;
    const has = signs.test(dead.table, sign);
    const [messages, others]: [number[], number[]] = [[], []];
    for (const some of groupsOf(left, messagesAtOnce)) {
      for (const message of some) (has(message) ? messages : others).push(message);
      await yieldIfDue();
    }
    left = others;
    const taken = await countOf(dead.table, messages);
    counts = counts.map((count, each) => count - (taken[each] ?? 0));
    found.push({ marker, messages, healthyWith: healthyCounts[sign] ?? 0 });
    if (
      found.filter((each) => each.marker.field === marker.field && isNumbered(each.marker)).length >= leastForNumbering
    ) {
      numbering.add(marker.field);
      [found, left, counts] = [[], readable, allCounts];
    }
  }
  return found;
}
