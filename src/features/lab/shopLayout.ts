import type { BrokerSettings } from './brokerXml';

const anycast = (name: string, attributes = ''): string =>
  `<address name="${name}"><anycast><queue name="${name}" ${attributes}/></anycast></address>`;

const plainQueues = [
  'orders',
  'orders.audit',
  'orders.review',
  'orders.legacy',
  'checkout',
  'payments',
  'refunds',
  'shipping',
  'emails',
  'inventory',
  'invoices',
  'carts',
  'warehouse.parcels',
  'warehouse.restocks',
  'warehouse.scans',
  'errors',
];

/** The addresses, queues and diverts of a small web shop. Rings keep live traffic from filling a forgotten lab. */
export const shopLayout: Pick<BrokerSettings, 'addresses' | 'xml'> = {
  addresses: `
    ${plainQueues.map((name) => anycast(name)).join('\n')}
    ${anycast('prices', 'last-value-key="sku"')}
    <address name="shop.events"><multicast>
      <queue name="events.analytics"/>
      <queue name="events.search" ring-size="5000"><filter string="event = 'product.viewed'"/></queue>
    </multicast></address>
    <address name="shop.returns"><multicast/></address>`,
  xml: `<diverts>
    <divert name="large-orders-to-review">
      <address>orders</address>
      <forwarding-address>orders.review</forwarding-address>
      <filter string="total &gt;= 500"/>
      <exclusive>true</exclusive>
    </divert>
    <divert name="orders-to-audit">
      <address>orders</address>
      <forwarding-address>orders.audit</forwarding-address>
      <exclusive>false</exclusive>
    </divert>
  </diverts>`,
};
