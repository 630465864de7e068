import rhea, { type Message } from 'rhea';
import type { LabProducer } from './jmsProducer';
import { type AmqpLogin, ShopClient } from './shopClient';
import * as make from './shopMessages';

const minute = 60_000;
const coreAddresses = ['shipping', 'inventory', 'warehouse.restocks'];

/** Messages numbered from `first`, made about a minute apart up to now. */
export function series(build: (n: number) => Message, count: number, first = 1): Message[] {
  return Array.from({ length: count }, (_, index) => ({
    ...build(first + index),
    creation_time: new Date(Date.now() - (count - index) * 53_417),
  }));
}

export function scheduled(message: Message, index: number): Message {
  return {
    ...message,
    message_annotations: { 'x-opt-delivery-time': rhea.types.wrap_long(Date.now() + (index + 1) * 120 * minute) },
  };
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

  for (const [queue, build, count] of [
    ['payments', make.failedPayment, 14],
    ['shipping', make.shipment, 6],
    ['emails', make.email, 4],
  ] as const) {
    await send(queue, series(build, count));
    await storefront.reject(queue, count);
  }

  const backlog = {
    orders: series(make.order, 260),
    'orders.legacy': series(make.order, 5, 900),
    payments: series(make.payment, 12, 15),
    shipping: series(make.shipment, 18, 7),
    emails: series(make.email, 8, 5).map(scheduled),
    inventory: series(make.reservation, 30),
    invoices: series(make.invoice, 15),
    prices: series(make.price, 18),
    carts: series(make.cart, 3),
    'warehouse.parcels': series(make.parcel, 12),
    'warehouse.restocks': series(make.restock, 4),
    'warehouse.scans': series(make.scan, 10),
    errors: series(make.failure, 3),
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
