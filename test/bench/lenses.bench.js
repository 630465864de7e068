// Finding the lenses of a long source file, as happens after each pause in typing.
import assert from 'node:assert/strict';
import { memoryFiles } from '../support/memoryFiles.js';
import { benchmark, count, race, scaled } from './measure.js';

const lines = scaled(5000);

/** Each block has 25 lines, and names one queue by a constant and one directly or through a placeholder. */
const languages = {
  'Service.java': (n) => [
    `static final String QUEUE_${n} = PREFIX + "${n}";`,
    `@JmsListener(destination = "\${app.queue}.${n}")`,
    `void handle${n}(String body, int attempt) throws IOException {`,
    ...filler((k) => `String part${k} = format("a (string), %s", body.trim(), attempt + ${k}); // and a comment`),
    `jmsTemplate.convertAndSend(QUEUE_${n}, body); }`,
  ],
  'service.ts': (n) => [
    `const queue${n} = \`\${PREFIX}${n}\`;`,
    `connection.open_receiver({ source: { address: 'in.${n}' } });`,
    `function handle${n}(body: string, attempt: number): void {`,
    ...filler((k) => `const part${k} = format('a (string), %s', body.trim(), attempt + ${k}); // and a comment`),
    `connection.open_sender(queue${n}); }`,
  ],
  'service.py': (n) => [
    `queue_${n} = f"{PREFIX}${n}"`,
    `container.create_receiver(conn, "in.${n}")`,
    `def handle_${n}(body, attempt):`,
    ...filler((k) => `    part${k} = format("a (string), %s", body.strip(), attempt + ${k})  # and a comment`),
    `    container.create_sender(conn, queue_${n})`,
  ],
  'Service.cs': (n) => [
    `const string Queue${n} = PREFIX + "${n}";`,
    `ReceiverLink in${n} = new ReceiverLink(session, "link", "in.${n}");`,
    `void Handle${n}(string body, int attempt) {`,
    ...filler((k) => `var part${k} = Format("a (string), {0}", body.Trim(), attempt + ${k}); // and a comment`),
    `session.CreateProducer(session.GetQueue(Queue${n})); }`,
  ],
};

const filler = (line) => Array.from({ length: 21 }, (_, k) => line(k));

await benchmark(async ({ goal }) => {
  const { finder } = memoryFiles({ 'application.properties': 'app.queue=in' });
  const blocks = Math.ceil(lines / 25);
  const contestants = Object.entries(languages).map(([name, block]) => {
    const text = ['PREFIX = "out.";', ...Array.from({ length: blocks }, (_, n) => block(n)).flat()].join('\n');
    // The full collection before a round throws compiled code away, which typing does not.
    const typing = async () => {
      const times = [];
      for (let typed = 0; typed < 15; typed++) {
        const began = performance.now();
        assert.equal((await finder.inText(`/w/${name}`, `${text}\n${'x'.repeat(typed)}`, null)).length, 2 * blocks);
        times.push(performance.now() - began);
      }
      return { ownMs: times.sort((a, b) => a - b)[7] };
    };
    return [name, typing];
  });
  const times = await race(Object.fromEntries(contestants));
  for (const [name, { ms }] of Object.entries(times))
    goal(`${count(2 * blocks)} names in the ${count(lines)} lines of ${name}`, ms, { atMost: 20, unit: 'ms' });
});
