// The seeded runs of test/support/solaceRuns.js, too many for the suite. The first that harms a queue or misplaces a body fails it.
import { seededRuns } from '../support/solaceRuns.js';
import { benchmark, count, note, scaled } from './measure.js';

await benchmark(async ({ goal }) => {
  const runs = scaled(1000);
  const tally = await seededRuns(runs);
  note(`${count(runs)} runs: ${JSON.stringify(tally)}`);
  goal('Bodies shown, each under its own row', tally.bodiesChecked, { atLeast: runs });
});
