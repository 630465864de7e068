import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { mostConfigBytes, readConfig } from '../../../../src/brokers/classic/configFile.ts';
import { timeIn } from '../../../../src/brokers/classic/scheduler.ts';
import { readActivemqXml } from '../../../../src/model/forecast/activemqXml.ts';
import { configProblems } from '../../../../src/features/inactive/configProblems.ts';
import { advance, estimateOf } from '../../../../src/model/forecast/removalEstimate.ts';
import { PurgePolicy } from '../../../../src/model/forecast/purgePolicy.ts';
import { mostXmlDepth, readXmlTree } from '../../../../src/base/xmlTree.ts';

const sweep = 'schedulePeriodForDestinationPurge="10000"';
const collects = 'gcInactiveDestinations="true"';

const xml = (
  entries,
  attributes = sweep,
  more = '',
) => `<broker xmlns="http://activemq.apache.org/schema/core" ${attributes}>
  <destinationPolicy><policyMap>${more}<policyEntries>
    ${entries}
  </policyEntries></policyMap></destinationPolicy>
</broker>`;

function ruling(text, name = 'a.b', kind = 'queue', values = {}) {
  return new PurgePolicy(readActivemqXml(text).brokers[0], (key) => values[key]).rulingFor(kind, name);
}

describe('the rules of an activemq.xml', () => {
  it('reads both spellings of the timeout, and takes 60 s without one', () => {
    const timeoutOf = (timeout) => ruling(xml(`<policyEntry queue=">" ${collects} ${timeout}/>`)).timeoutMs;
    assert.deepEqual(
      ['inactiveTimoutBeforeGC="30000"', 'inactiveTimeoutBeforeGC=" 5 "', ''].map(timeoutOf),
      [30000, 5, 60000],
    );
  });

  it('removes nothing without a sweep period, without the flag, with a timeout of 0, or of the other kind', () => {
    const entry = `<policyEntry queue=">" ${collects}/>`;
    assert.match(ruling(xml(entry, '')).why, /schedulePeriodForDestinationPurge is not set/);
    assert.match(ruling(xml('<policyEntry queue=">"/>')).why, /gcInactiveDestinations/);
    assert.match(ruling(xml(`<policyEntry queue=">" ${collects} inactiveTimeoutBeforeGC="0"/>`)).why, /timeout of 0/);
    assert.match(ruling(xml(entry), 'a.b', 'topic').why, /no policy entry matches this topic/);
  });

  it('inherits nothing, names the entry and its line, and falls back on the default entry', () => {
    const entries = `<policyEntry queue=">" ${collects} inactiveTimeoutBeforeGC="5"/>\n<policyEntry\nqueue="a.*" ${collects}/>`;
    const { timeoutMs, rule } = ruling(xml(entries));
    assert.deepEqual([timeoutMs, rule], [60000, { text: 'queue="a.*"', line: 4 }]);
    const fallback = `<defaultEntry><policyEntry ${collects}/></defaultEntry>`;
    assert.equal(ruling(xml(entries, sweep, fallback), 'a.b', 'topic').rule.text, '<defaultEntry>');
  });

  it('reads prefixed elements, nested destinations and property children, and no comment', () => {
    const text = `<beans xmlns:amq="x"><amq:broker ${sweep}><amq:destinationPolicy><amq:policyMap><amq:policyEntries>
      <!-- <amq:policyEntry queue="a.b"/> -->
      <amq:policyEntry><amq:destination><amq:queue physicalName="a.&gt;"/></amq:destination>
        <property name="gcInactiveDestinations" value="true"/></amq:policyEntry>
    </amq:policyEntries></amq:policyMap></amq:destinationPolicy></amq:broker></beans>`;
    assert.equal(ruling(text).removes, 'when-idle');
  });

  it('says unknown, with the reason, for a placeholder that matters and cannot be resolved', () => {
    const text = xml('<policyEntry queue="a.>" gcInactiveDestinations="${gc}" inactiveTimeoutBeforeGC="${after:9}"/>');
    assert.match(
      ruling(text).why,
      /gcInactiveDestinations at line 3, the placeholder in "\$\{gc\}" cannot be resolved/,
    );
    assert.deepEqual([ruling(text).removes, ruling(text, 'b').removes], ['unknown', 'never']);
    assert.equal(ruling(text, 'a.b', 'queue', { gc: 'true' }).timeoutMs, 9);
    assert.equal(ruling(text, 'a.b', 'queue', { gc: '${gc}${gc}' }).removes, 'unknown');
    assert.equal(ruling(xml(`<policyEntry queue="\${names}" ${collects}/>`)).removes, 'unknown');
    assert.equal(
      ruling(xml(`<policyEntry queue=">" ${collects}/>`, 'schedulePeriodForDestinationPurge="#{x}"')).removes,
      'unknown',
    );
  });

  it('says unknown where entries of one name disagree, or policy lies elsewhere', () => {
    assert.match(ruling(xml(`<policyEntry queue=">" ${collects}/><policyEntry queue=">"/>`)).why, /disagree/);
    assert.match(ruling(xml('<ref bean="entry"/>')).why, /<ref> at line 3/);
    assert.match(ruling(`<broker ${sweep} destinationPolicy="#policy"/>`).why, /defined elsewhere/);
  });

  it('refuses elements that nest one past the limit', () => {
    const nested = (depth) => '<a>'.repeat(depth) + '</a>'.repeat(depth);
    assert.equal(readXmlTree(nested(mostXmlDepth)).children.length, 1);
    assert.throws(() => readXmlTree(nested(mostXmlDepth + 1)), { kind: 'limit' });
  });
});

describe("a connection's configFile", () => {
  let folder;
  before(() => (folder = mkdtempSync(path.join(tmpdir(), 'queuescope-'))));
  after(() => rmSync(folder, { recursive: true }));
  const write = (name, content) => (writeFileSync(path.join(folder, name), content), path.join(folder, name));
  const node = { identity: { name: 'shop' }, management: { bulk: async () => [] } };
  const read = (file) => readConfig(node, file, new AbortController().signal);
  const rulingIn = async (content, name = 'a') =>
    (await read(write('activemq.xml', content))).policy.rulingFor('queue', name);

  it('reads no external entity', async () => {
    const part = pathToFileURL(write('part.xml', `<policyEntry queue=">" ${collects}/>`));
    const { removes, why } = await rulingIn(`<!DOCTYPE broker [<!ENTITY part SYSTEM "${part}">]>${xml('&part;')}`);
    assert.deepEqual(
      [removes, why],
      ['unknown', '<policyEntries> at line 2 uses an entity, and entities are not read'],
    );
  });

  it('reads UTF-8 with a mark, UTF-16 and Windows line ends, and refuses Latin-1', async () => {
    const text = xml(`<policyEntry queue="café" ${collects}/>`).replaceAll('\n', '\r\n');
    const latin = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${text}`, 'latin1');
    for (const content of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le')]) {
      assert.equal((await rulingIn(content, 'café')).rule.line, 3);
    }
    await assert.rejects(rulingIn(latin, 'café'), /Line 3 is not valid UTF-8/);
  });

  it('fills placeholders from a property file beside it', async () => {
    write('gc.properties', '# after=1\nafter = 1234\n');
    const configurer =
      '<bean class="x.PropertyPlaceholderConfigurer"><property name="locations"><value>file:${activemq.conf}/gc.properties</value></property></bean>';
    const text = `<beans>${configurer}${xml(`<policyEntry queue=">" ${collects} inactiveTimeoutBeforeGC="\${after}"/>`)}</beans>`;
    assert.equal((await rulingIn(text)).timeoutMs, 1234);
    write('gc.properties', Buffer.from('# Büro\nafter = 1234\n', 'latin1'));
    await assert.rejects(rulingIn(text), /In gc\.properties: Line 1 is not valid UTF-8/);
  });

  it('says why it cannot be used', async () => {
    await assert.rejects(read(path.join(folder, 'none.xml')), /does not exist/);
    await assert.rejects(read(folder), /not a file/);
    await assert.rejects(rulingIn('<beans>\n<broker></beans>'), /Line 2 is not valid XML/);
    await assert.rejects(rulingIn('<beans/>'), /no <broker> element/);
    await assert.rejects(rulingIn('<broker brokerName="other"/>'), /configures other, and this broker is named shop/);
    assert.equal((await rulingIn('<broker/>'.padEnd(mostConfigBytes))).removes, 'never');
    await assert.rejects(rulingIn('<broker/>'.padEnd(mostConfigBytes + 1)), { kind: 'limit' });
  });
});

describe('problems in an activemq.xml', () => {
  const marked = (text) => configProblems(text).map(({ code, start, end }) => [code, text.slice(start, end)]);
  const fixed = (text) => {
    const [{ fix }] = configProblems(text);
    return text.slice(0, fix.start) + fix.text + text.slice(fix.end);
  };

  it('points out clean-up that can never run, and sets a period', () => {
    for (const attributes of ['', "schedulePeriodForDestinationPurge = '0'"]) {
      const text = xml(`<policyEntry queue=">" ${collects}/>`, attributes);
      assert.deepEqual(marked(text), [['no-sweep', collects]]);
      assert.equal(ruling(fixed(text)).sweepMs, 10000);
    }
  });

  it('points out the deprecated spelling, and its fix keeps the timeout that is in force', () => {
    const [old, current] = ['inactiveTimoutBeforeGC="3"', 'inactiveTimeoutBeforeGC="4"'];
    for (const timeouts of [old, `${old} x="🙂" ${current}`, `${current}\r\n ${old}`]) {
      const text = xml(`<policyEntry queue=">" ${collects} ${timeouts}/>`);
      assert.deepEqual(marked(text), [['deprecated-timeout', 'inactiveTimoutBeforeGC']]);
      assert.deepEqual([marked(fixed(text)), ruling(fixed(text)).timeoutMs], [[], 3]);
    }
  });

  it('points out a timeout that nothing uses, and leaves placeholders alone', () => {
    assert.deepEqual(marked(xml('<policyEntry queue=">" inactiveTimeoutBeforeGC="3"/>')), [
      ['timeout-unused', 'inactiveTimeoutBeforeGC="3"'],
    ]);
    assert.deepEqual(
      marked(xml(`<policyEntry queue=">" ${collects}/>`, 'schedulePeriodForDestinationPurge="${p:0}"')),
      [],
    );
  });
});

describe('the window of a forecast', () => {
  const fate = { verdict: 'at-risk', reason: 'Idle.', rule: { text: 'r' }, afterMs: 30, slackMs: 20 };
  const standing = (timer) => ({ name: 'q', kind: 'queue', fate, timer });
  const windowAfter = (readings, now) => {
    let periods = new Map();
    for (const [timer, from, at] of readings)
      periods = advance(periods, [standing(timer)], (each) => each.timer, { from, at });
    const timer = periods.get('queue:q');
    const { earliest, latest } = estimateOf(standing(''), { timer, risk: timer }, now);
    return [earliest, latest];
  };

  it('opens at once for what may have been idle for long, and later for what was just seen in use', () => {
    assert.deepEqual(windowAfter([['1', null, 100]], 100), [100, 150]);
    assert.deepEqual(
      windowAfter(
        [
          [null, null, 100],
          ['1', 100, 110],
          ['1', 110, 120],
        ],
        120,
      ),
      [130, 160],
    );
  });

  it('starts again when a message has passed, and has no end once it is overdue', () => {
    assert.deepEqual(
      windowAfter(
        [
          ['1', null, 100],
          ['2', 100, 110],
        ],
        110,
      ),
      [130, 160],
    );
    assert.deepEqual(windowAfter([['1', null, 100]], 151), [151, null]);
  });
});

describe("a time on ActiveMQ Classic's clock", () => {
  it('is read in summer, in winter and at a fixed offset, and is unknown in a zone that has no meaning here', () => {
    const iso = (text, zone) => new Date(timeIn(text, zone)).toISOString();
    assert.equal(iso('2026-07-01 12:00:00', 'Europe/Berlin'), '2026-07-01T10:00:00.000Z');
    assert.equal(iso('2026-03-29 01:30:00', 'Europe/Berlin'), '2026-03-29T00:30:00.000Z');
    assert.equal(iso('2026-01-01 00:00:00', 'GMT+05:30'), '2025-12-31T18:30:00.000Z');
    assert.equal(timeIn('2026-01-01 00:00:00', 'Nowhere'), null);
  });
});
