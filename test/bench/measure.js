/**
 * What every benchmark uses. A benchmark is a script named NAME.bench.js that calls `benchmark` once:
 *
 *   await benchmark(async ({ broker, product, goal }) => {
 *     const artemis = await broker({ version: '2.57' });
 *     const ours = product({ connections: [artemis.connection()] });
 *     const times = await race({ raw: () => ..., ours: () => ours.run('listQueues') });
 *     goal('List queues, against one raw call', times.ours.ms / times.raw.ms, { atMost: 2, unit: 'x' });
 *   });
 *
 * A missed goal fails the script. QUEUESCOPE_BENCH_SCALE=0.1 shrinks whatever goes through `scaled`, for tuning.
 */
import { cpus } from 'node:os';
import { startBroker } from '../support/brokers.js';
import { startClassic } from '../support/classic.js';
import { productFor } from '../support/product.js';
import { buildWorker } from '../support/workerBundle.js';

const scale = Number(process.env.QUEUESCOPE_BENCH_SCALE ?? 1);
const megabyte = 1e6;

export const scaled = (count) => Math.max(1, Math.round(count * scale));
export const count = (number) => number.toLocaleString('en-US');

/**
 * `broker` takes the options of `startBroker`, `classic` those of `startClassic`, and `product` those of `productFor`.
 * All end with the benchmark.
 */
export async function benchmark(body) {
  const endings = [];
  const missed = [];
  const goal = (name, value, { atMost = Infinity, atLeast = -Infinity, unit = '' }) => {
    const held = value <= atMost && value >= atLeast;
    const withUnit = (text) => (unit === 'x' ? `${text}x` : `${text} ${unit}`.trim());
    const bound = atMost === Infinity ? `at least ${withUnit(atLeast)}` : `at most ${withUnit(atMost)}`;
    console.log(`${held ? 'ok    ' : 'MISSED'} ${name}: ${withUnit(value.toFixed(unit === 'x' ? 2 : 0))} (${bound})`);
    if (!held) missed.push(name);
  };
  const stoppedAtEnd = (start) => async (options) => {
    const broker = await start(options);
    endings.unshift(() => broker.stop());
    return broker;
  };
  console.log(
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}${scale === 1 ? '' : `, scale ${scale}`}`,
  );
  try {
    await buildWorker();
    // Here loading means compiling TypeScript. What the packaged adapter takes to load is in editor.bench.js.
    await Promise.all([
      import('../../src/brokers/artemis/driver.ts'),
      import('../../src/brokers/classic/driver.ts'),
      import('proper-lockfile'),
    ]);
    await body({
      goal,
      broker: stoppedAtEnd(startBroker),
      classic: stoppedAtEnd(startClassic),
      product: (file, options) => {
        const product = productFor(file, options);
        endings.unshift(() => product.dispose());
        return product;
      },
    });
  } catch (error) {
    console.error(error);
    missed.push('the run');
  }
  for (const end of endings) await end();
  process.exit(missed.length > 0 ? 1 : 0);
}

/**
 * Runs work once. `cpuMs` and `grewMb` (the peak of resident memory above its start) cover every thread of this
 * process. `blockedMs` is the longest time for which the main thread's timers could not run.
 */
export async function measure(work) {
  globalThis.gc?.();
  const rss = process.memoryUsage.rss();
  let [peak, blockedMs, tick] = [rss, 0, performance.now()];
  const sample = () => {
    blockedMs = Math.max(blockedMs, performance.now() - tick);
    peak = Math.max(peak, process.memoryUsage.rss());
    tick = performance.now();
  };
  const timer = setInterval(sample, 10);
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  try {
    const result = await work();
    const ms = performance.now() - began;
    const { user, system } = process.cpuUsage(cpu);
    sample();
    const memory = { peakMb: peak / megabyte, grewMb: (peak - rss) / megabyte };
    return { result, ms, cpuMs: (user + system) / 1000, blockedMs, ...memory };
  } finally {
    clearInterval(timer);
  }
}

/**
 * Runs the contestants in turn, round after round, so that a slow spell hits them alike, and prints their stats.
 * Gives the median of each figure of `measure` by contestant. Each contestant must check its own result.
 * One that times itself, such as another process, resolves to `{ ownMs }`. `before(name)` is not timed.
 */
export async function race(contestants, { rounds = 5, warmUps = 1, before } = {}) {
  const runs = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = -warmUps; round < rounds; round++) {
    for (const [name, work] of Object.entries(contestants)) {
      await before?.(name);
      const { result, ...stats } = await measure(work);
      if (round >= 0) runs[name].push({ ...stats, ms: result?.ownMs ?? stats.ms });
    }
  }
  const medians = {};
  for (const [name, all] of Object.entries(runs)) {
    const sorted = (key) => all.map((run) => run[key]).sort((a, b) => a - b);
    medians[name] = Object.fromEntries(Object.keys(all[0]).map((key) => [key, sorted(key)[all.length >> 1]]));
    const times = sorted('ms').map(Math.round);
    note(`${describe(name, medians[name])}${rounds > 1 ? `; ${rounds} runs, ${times[0]} to ${times.at(-1)} ms` : ''}`);
  }
  return medians;
}

export function describe(name, { ms, cpuMs, blockedMs, grewMb }) {
  const [time, cpu, blocked, grew] = [ms, cpuMs, blockedMs, grewMb].map((figure) => count(Math.round(figure)));
  return `${name}: ${time} ms, CPU ${cpu} ms, blocked ${blocked} ms, memory +${grew} MB`;
}

/** A line with no goal. */
export function note(text) {
  console.log(`       ${text}`);
}
