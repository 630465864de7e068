import type { LabProducer } from './jmsProducer';
import { everySecond, failOrders, series, scheduled } from './shop';
import { type AmqpLogin, ShopClient } from './shopClient';
import * as make from './shopMessages';

/** Idle reply queues go after five minutes. Every other destination stays. */
export const classicShopSettings = {
  attributes: 'schedulePeriodForDestinationPurge="10000"',
  policies: `<policyEntry queue="replies.>" gcInactiveDestinations="true" inactiveTimeoutBeforeGC="300000"/>`,
  xml: `<destinations>
      <queue physicalName="replies.storefront-1"/>
      <queue physicalName="replies.storefront-2"/>
      <queue physicalName="orders.legacy"/>
      <queue physicalName="emails"/>
      <queue physicalName="Consumer.billing.VirtualTopic.shipments"/>
      <topic physicalName="shop.returns"/>
    </destinations>`,
};

/** Calls an operation on the broker's MBean, or on the one that has these further keys. */
export type Manage = (keys: string, operation: string, ...args: (string | null)[]) => Promise<unknown>;

/** Fills the queues, then keeps the consumers and the traffic going until `signal` aborts. */
export async function openClassicShop(login: AmqpLogin, jms: LabProducer, manage: Manage, signal: AbortSignal) {
  const client = (name: string): ShopClient => new ShopClient(name, login, signal);
  const storefront = client('storefront');
  const viewed = "event = 'product.viewed'";
  await manage('', 'createDurableSubscriber(S,S,S,S)', 'search-indexer', 'catalogue', 'shop.events', viewed);

  await failOrders(jms, storefront);
  const backlog = {
    orders: series(make.order, 520),
    payments: series(make.payment, 12, 15),
    refunds: series(make.refund, 120, 101),
    shipping: series(make.shipment, 18, 7),
    emails: series(make.email, 8).map(scheduled),
    inventory: series(make.reservation, 30),
    invoices: series(make.invoice, 15),
    'warehouse.parcels': series(make.parcel, 12),
    'warehouse.restocks': series(make.restock, 4),
    'topic://shop.events': series(make.shopEvent, 40),
    'topic://VirtualTopic.shipments': series(make.shipment, 5, 40),
  };
  for (const [address, messages] of Object.entries(backlog)) await jms(address, messages);
  await manage(',destinationType=Queue,destinationName=invoices', 'pause()');

  await client('payment-service').hold('payments', 3);
  await client('label-printer').consume('shipping', "carrier = 'dhl'");
  await client('stock-keeper').hold('inventory', 6);
  await client('checkout-worker').consume('checkout');

  everySecond(signal, (tick) => storefront.offer('checkout', make.order(999 + tick)));
}
