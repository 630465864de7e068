import assert from 'node:assert/strict';
import fc from 'fast-check';
import { keysOf, objectName, resourceNamed } from '../../src/brokers/artemis/objectName.ts';

const broker = 'org.apache.activemq.artemis:broker="a,b=c"';
const reserved = fc.constantFrom(...'an\\"*?,=:\n\r é🙂', ',queue="x"', '\\n');
const name = fc.oneof(fc.string({ unit: reserved }), fc.string({ unit: 'binary' }));
const resources = fc.oneof(
  fc.record({ type: fc.constantFrom('address', 'bridge', 'cluster-connection'), name }),
  fc.record({ type: fc.constant('divert'), name, address: name }),
  fc.record({ type: fc.constant('queue'), name, address: name, routingType: fc.constantFrom('anycast', 'multicast') }),
);

describe('an object name', () => {
  it('names its own resource, and is never a pattern', () => {
    const property = fc.property(resources, (resource) => {
      const text = objectName(broker, resource);
      assert.deepEqual(resourceNamed(resource.type, text), { ...resource });
      assert.doesNotMatch(text.replace(/\\./gs, ''), /[*?\n]/);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('from a broker is read without a throw, whatever it holds', () => {
    const property = fc.property(name, (text) => typeof resourceNamed('queue', text).name === 'string');
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('of a megabyte is read, and does not hang', () => {
    const long = 'x'.repeat(2 ** 20);
    for (const rest of [long, `b="${long}`, `b="${'\\"'.repeat(2 ** 19)}`, `b=${'",'.repeat(2 ** 19)}`]) {
      assert.equal(keysOf(`d:a="1",${rest}`).get('a'), '1');
    }
    assert.equal(keysOf(`d:queue="${long}"`).get('queue'), long);
  });
});
