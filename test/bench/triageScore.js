/** Holds the groups of `triage` to what faultyShop.js planted. */
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { checkOut, sourceFile } from './faultyShop.js';
import { count, describe, measure, note } from './measure.js';
import { outages, traced, untraced } from './plantedFaults.js';

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...groups.values()];
}

/** The commonest fault among these, and how many have it. */
function leader(faults) {
  const [most] = groupBy(faults, (fault) => fault).sort((a, b) => b.length - a.length);
  return { fault: most[0], size: most.length };
}

/** The percentage of messages that are in a group led by their own fault. */
const purity = (groups) => (100 * groups.reduce((sum, faults) => sum + leader(faults).size, 0)) / groups.flat().length;

/** An export of a group tells which orders it holds. */
async function ordersIn(product, queue, { id, count: size }, index) {
  const file = path.join(product.folder, `group-${index}.messages.jsonl`);
  await product.run('export', { queue, failure: id, file });
  const lines = (await readFile(file, 'utf8')).split('\n').filter(Boolean);
  assert.equal(lines.length, size);
  return lines.map((line) => /ORD-\d{7}/.exec(JSON.stringify(JSON.parse(line).correlationId))[0]);
}

export async function examine(product, queue, { total, faultOf, thrown }, goal) {
  const lineOf = await checkOut(product.folder);
  const run = await measure(() => product.run('triage', { queue }));
  const { failures, scanned, complete } = run.result;
  note(describe(`${count(total)} dead letters in ${failures.length} groups`, run));
  assert.deepEqual([scanned, complete], [total, true]);
  assert.ok(failures.length < 100, 'These are too many groups to export.');

  const groups = [];
  const placed = new Set();
  for (const [index, failure] of failures.entries()) {
    const orders = await ordersIn(product, queue, failure, index);
    for (const order of orders) placed.add(order);
    const faults = orders.map((order) => faultOf.get(order));
    groups.push({ ...failure, faults, fault: leader(faults).fault });
  }
  assert.deepEqual([placed.size, groups.flatMap(({ faults }) => faults).length], [total, total]);

  const withTrace = groups.filter(({ faults }) => faults.some((fault) => lineOf.has(fault)));
  goal('groups of the 10 traced faults', withTrace.length, { atLeast: 10, atMost: 10 });
  goal('their purity', purity(withTrace.map(({ faults }) => faults)), { atLeast: 99, unit: '%' });
  const linked = traced.filter(({ name }) =>
    withTrace.some(
      ({ fault, location }) =>
        fault === name && location?.file.endsWith(sourceFile) && location.line === lineOf.get(name),
    ),
  );
  goal('traced faults that lead to their line', linked.length, { atLeast: 10 });

  const baseline = groupBy(thrown.keys(), (order) => thrown.get(order)).map((orders) =>
    orders.map((order) => faultOf.get(order)),
  );
  const whole = baseline.filter(
    (faults) => new Set(faults).size === 1 && baseline.filter((other) => other.includes(faults[0])).length === 1,
  );
  note(
    `By exception type and first frame, as ServicePulse groups: ${baseline.length} groups at ` +
      `${purity(baseline).toFixed(1)}% purity, of which ${whole.length} are one whole fault`,
  );

  const marked = untraced.filter(({ name, field, value }) => {
    const markers = groups.filter(({ fault }) => fault === name).map(({ marker }) => marker);
    const [marker] = markers;
    const right = markers.length === 1 && marker && field.test(marker.field) && String(marker.value) === String(value);
    if (!right) note(`The markers of ${name}: ${JSON.stringify(markers)}`);
    return right;
  });
  goal('right markers for the 10 faults with no trace', marked.length, { atLeast: 9 });

  const random = groups.filter(({ fault }) => outages.some((outage) => outage.queue === fault));
  assert.equal(random.length, outages.length);
  const invented = random.filter(({ marker }) => marker);
  for (const { fault, marker } of invented) note(`The marker of ${fault}: ${JSON.stringify(marker)}`);
  goal('markers for 10 groups of random orders', invented.length, { atMost: 0 });
}
