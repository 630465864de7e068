import { measure, race } from './measure.js';

/**
 * Holds `large` to twelve times the time of `small`, which does a tenth of its work, and to 150 MB more memory.
 * Call it before other work of that size, since a process keeps memory that it has once needed.
 * `before` is as in `race`, and is given 'a tenth' or 'all'.
 */
export async function tenfold(goal, work, { small, large, before }) {
  await before?.('a tenth');
  const first = await measure(small);
  await before?.('all');
  const second = await measure(large);
  const times = await race({ 'a tenth': small, all: large }, { rounds: 3, warmUps: 0, before });
  goal(`${work}, time for ten times the messages`, times.all.ms / times['a tenth'].ms, { atMost: 12, unit: 'x' });
  goal(`${work}, memory above that for a tenth`, second.peakMb - first.peakMb, { atMost: 150, unit: 'MB' });
  goal(`${work}, longest block`, times.all.blockedMs, { atMost: 100, unit: 'ms' });
}
