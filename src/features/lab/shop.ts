import rhea, { type Message } from 'rhea';
import type { LabProducer } from './jmsProducer';
import { type AmqpLogin, ShopClient } from './shopClient';
import * as failed from './shopFailures';
import * as make from './shopMessages';

const minute = 60_000;
const coreAddresses = ['shipping', 'inventory', 'warehouse.restocks'];

/** Messages numbered from `first`, made `apartMs` apart up to now. */
export function series(build: (n: number) => Message, count: number, first = 1, apartMs = 53_417): Message[] {
  return Array.from({ length: count }, (_, index) => ({
    ...build(first + index),
    creation_time: new Date(Date.now() - (count - index) * apartMs),
  }));
}

export function scheduled(message: Message, index: number): Message {
  return {
    ...message,
    message_annotations: { 'x-opt-delivery-time': rhea.types.wrap_long(Date.now() + (index + 1) * 120 * minute) },
  };
}

/** Sends each batch to its queue and rejects it there, which makes dead letters of it. */
export async function failOrders(send: LabProducer, consumer: ShopClient): Promise<void> {
  for (const [queue, messages] of [
    ['payments', series(failed.timedOutPayment, 14)],
    ['shipping', series(make.shipment, 6)],
    ['refunds', series(failed.swissRefund, 31, 301, 3 * minute)],
    ['payments', series(failed.unroundedPayment, 9, 401, 11 * minute)],
    ['payments', series(failed.unreadablePayment, 3, 501, 17 * minute)],
    ['payments', series(failed.timedOutPayment, 48, 601, 4_300)],
  ] as const) {
    await send(queue, messages);
    await consumer.reject(queue, messages.length);
  }
}

/** Counts from 1, until `signal` aborts. */
export function everySecond(signal: AbortSignal, run: (tick: number) => void): void {
  signal.throwIfAborted();
  let tick = 0;
  const timer = setInterval(() => run(++tick), 1000);
  signal.addEventListener('abort', () => clearInterval(timer), { once: true });
}

/** Fills the queues of shopLayout, then keeps its consumers and its traffic going until `signal` aborts. */
export async function openShop(login: AmqpLogin, jms: LabProducer, signal: AbortSignal): Promise<void> {
  const client = (name: string): ShopClient => new ShopClient(name, login, signal);
  const storefront = client('storefront');
  const payments = client('payment-service');
  const labels = client('label-printer');
  const send: LabProducer = (address, messages) =>
    coreAddresses.includes(address) ? jms(address, messages) : storefront.send(address, messages);

  await failOrders(send, storefront);
  await send('emails', series(make.email, 4));
  await storefront.reject('emails', 4);

  const backlog = {
    orders: series(make.order, 260),
    'orders.legacy': series(make.order, 5, 900),
    payments: series(make.payment, 12, 15),
    refunds: series(make.refund, 120, 101),
    shipping: series(make.shipment, 18, 7),
    emails: series(make.email, 8, 5).map(scheduled),
    inventory: series(make.reservation, 30),
    invoices: series(make.invoice, 15),
    prices: series(make.price, 18),
    carts: series(make.cart, 3),
    'warehouse.parcels': series(make.parcel, 12),
    'warehouse.restocks': series(make.restock, 4),
    'warehouse.scans': series(make.scan, 10),
    errors: series(failed.errorReport, 3),
    'shop.events': series(make.shopEvent, 40),
    'shop.returns': series(make.returnRequest, 7),
  };
  for (const [address, messages] of Object.entries(backlog)) await send(address, messages);
  await storefront.manage('invoices', 'pause');
  await storefront.manage('orders.legacy', 'disable');

  await payments.hold('payments', 3);
  // The messages say 'DHL', so this selector matches none of them.
  await labels.consume('shipping', "carrier = 'dhl'");
  await client('stock-keeper').hold('inventory', 6);
  await client('invoice-archiver').consume('invoices');
  await client('checkout-worker').consume('checkout');
  await client('analytics').consume('shop.events::events.analytics');

  everySecond(signal, (tick) => {
    // Orders come in waves, so that a chart of rates has a shape.
    const orders = Math.round(1.5 + Math.sin(tick / 9));
    for (let n = 0; n < orders; n++) storefront.offer('checkout', make.order(1000 + tick * 3 + n));
    storefront.offer('shop.events', make.shopEvent(tick));
    if (tick % 5 === 0) storefront.offer('prices', make.price(tick / 5));
  });
}
