import { settle } from '../../src/base/errors.ts';

/** A stranger's deep queue is left alone. */
const shallow = 1000;

/**
 * Says, a line each, by which routes a Solace connection gets bodies. Only with `writes` does it change anything: it
 * then proves browsing and fetches one message, each on a scratch queue.
 */
export async function bodyRoutes({ engine, run, scope, caller }, { writes }) {
  const { messaging } = (await engine.connections.test(engine.registry.list()[0], caller)).nodes[0];
  if (messaging.status !== 'ok') {
    const hint = messaging.suggestedAmqpUrl ? ` SEMP names ${messaging.suggestedAmqpUrl}.` : '';
    return [`No route. AMQP: ${messaging.message}${hint}`];
  }
  const write = async (name, args) => {
    const report = await settle(run(name, { reason: 'npm run test:live', ...args }));
    if (!report.ok) return `no. ${report.error.message}`;
    return report.value.done > 0 ? 'yes' : `no. ${report.value.items[0]?.reason}`;
  };
  const firstOf = async ({ name: queue }) => ({ queue, ref: (await run('browse', { queue, limit: 1 })).rows[0]?.ref });
  const browse = async (sample) => {
    const { queue, ref } = await firstOf(sample);
    const opened = await settle(engine.reads.messages.open(scope, queue, ref, caller));
    if (!opened.ok) return `no. ${opened.error.message}`;
    return opened.value.join === 'matched' ? `yes, on ${queue}` : `no. ${opened.value.notice}`;
  };
  const queues = (await engine.reads.stats.queues(scope, caller)).filter(
    ({ scope, internal, messageCount }) => !scope && !internal && messageCount > 0 && messageCount <= shallow,
  );
  const untried = 'not tried, since it is a write. Set QUEUESCOPE_LIVE_SCRATCH=1.';
  const proof = writes ? await write('proveBrowsing') : untried;
  const sample = queues.find(({ exclusive }) => !exclusive || proof === 'yes');
  const lines = [
    `Browse an exclusive queue: ${proof}`,
    `Browse a queue: ${sample ? await browse(sample) : `not tried, since no queue that may be browsed has 1 to ${shallow} messages.`}`,
  ];
  const fetch = () =>
    queues[0]
      ? write('fetchBodies', { queue: queues[0].name, all: true, limit: 1 })
      : 'not tried, with no message to fetch.';
  return [...lines, `Fetch: ${writes ? await fetch() : untried}`];
}
