/** Other clients at work on a queue, for as long as a test needs them. */
import { setTimeout as sleep } from 'node:timers/promises';

/** Calls `turn` again and again. The function that it gives stops that, and waits for the last turn. */
export function keepDoing(turn, everyMs = 50) {
  let isOn = true;
  const running = (async () => {
    for (let round = 0; isOn; round++) await Promise.all([turn(round), sleep(everyMs)]);
  })();
  running.catch(() => undefined);
  return () => ((isOn = false), running);
}

/** A producer and a consumer, each at up to 200 a second. `stop` resolves to the bodies that they sent and took. */
export async function startTraffic(broker, queue, { catchesUp = false } = {}) {
  const sent = [];
  const consumer = await broker.hold(queue);
  const { receiver, messages } = consumer;
  let [granted, grantedAt] = [0, performance.now()];
  const startedAt = performance.now();
  const stops = [
    keepDoing(async () => {
      // Making up for slow turns keeps the rate, but lets the queue outgrow a test on a busy machine.
      const due = Math.round((performance.now() - startedAt) / 5) + 50 - sent.length;
      const batch = Array.from({ length: catchesUp ? Math.min(due, 400) : 50 }, (_, n) => `live${sent.length + n}`);
      await broker.send(
        queue,
        batch.map((body) => ({ body, message_id: body, creation_time: new Date() })),
      );
      sent.push(...batch);
    }, 250),
    keepDoing(() => {
      consumer.accept();
      // By the clock, and with room for a few turns, so that a slow turn or reply does not lower the rate.
      const more = Math.min(Math.round((performance.now() - grantedAt) / 5), 40 - (granted - messages.length));
      grantedAt = performance.now();
      if (more > 0) receiver.add_credit(more);
      granted += Math.max(0, more);
    }),
  ];
  return {
    receiver,
    taken: () => messages.length,
    sent: () => sent.length,
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
      if (granted > messages.length) await consumer.take(granted - messages.length, { drain: true });
      consumer.accept();
      const taken = messages.map(({ body }) => body);
      await consumer.close();
      return { sent, taken };
    },
  };
}

/** Takes all that a queue holds, and gives the bodies. Classic loads no more for a consumer until it acknowledges. */
export async function drain(broker, queue) {
  const count = await broker.count(queue);
  const consumer = await broker.hold(queue);
  // The count may include acknowledgements that the broker has yet to record.
  while (consumer.messages.length < count && (await broker.count(queue)) > 0) {
    await consumer.take(500, { drain: true });
    consumer.accept();
  }
  await consumer.close();
  return consumer.messages.map(({ body }) => body);
}
