import assert from 'node:assert/strict';
import { queuesNamedBy, suggestedOriginProperty } from '../../../src/model/message/originProperty.ts';

const field = (name, value, cut) => ({ name, value: { type: 'string', value }, cut });

describe('a property that names an origin', () => {
  const namesOrders = (value, cut) => queuesNamedBy(field('from', value, cut)).includes('orders');

  it('is a name, or an endpoint that stands for a queue', () => {
    const queues = [
      'orders',
      'queue://orders',
      'jms:orders',
      'activemq://orders?x=y',
      'mine:queue:orders',
      'sjms2://queue:%6Frders',
      'jms:queue:shop::orders',
      'shop::orders',
    ];
    const others = [
      'topic://orders',
      'jms:topic:orders',
      'jms:temp:queue:orders',
      'seda:orders',
      'http://orders',
      'jms:topic:shop::orders',
      'jms:orders2',
      '',
    ];
    assert.deepEqual(
      [...queues, ...others].filter((value) => namesOrders(value)),
      queues,
    );
  });

  it('names no queue where the broker may have cut the name', () => {
    assert.deepEqual(
      ['orders', 'jms:orders', 'jms:orders?a='].map((value) => namesOrders(value, true)),
      [false, false, true],
    );
  });

  it('is suggested where the broker recorded none, and never for a reply or the queue itself', () => {
    const suggested = (all, origin = null) =>
      suggestedOriginProperty([{ origin, properties: Object.entries(all).map((each) => field(...each)) }], 'dead');
    const camel = { CamelToEndpoint: 'jms:billing', CamelFailureEndpoint: 'jms:orders' };
    assert.equal(suggested(camel), 'CamelFailureEndpoint');
    assert.equal(suggested(camel, { queue: 'dead' }), 'CamelFailureEndpoint');
    assert.equal(suggested(camel, { queue: 'orders' }), undefined);
    assert.equal(suggested({ originalQueue: 'orders' }), 'originalQueue');
    const trace = 'org.springframework.jms.listener.adapter.ListenerExecutionFailedException: Listener threw';
    assert.equal(suggested({ trace, originalQueue: 'orders' }), 'originalQueue');
    assert.equal(suggested({ replyTo: 'queue://answers', CamelToEndpoint: 'jms:dead', kind: 'orders' }), undefined);
  });
});
