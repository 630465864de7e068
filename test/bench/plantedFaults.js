/** The orders that make test/support/java/FailingShop.java fail. Nothing in a message names its fault. */
import { gzipSync } from 'node:zlib';

/** Seeded, so that every run plants the same orders. */
let state = 19;
function random() {
  state = (state + 0x6d2b79f5) | 0;
  let bits = Math.imul(state ^ (state >>> 15), 1 | state);
  bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
  return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
}
export const between = (least, most) => least + Math.floor(random() * (most - least + 1));
/** The first choices are the common ones. */
const pick = (...choices) => choices[Math.floor(random() ** 2 * choices.length)];
const hex = (length) => Array.from({ length }, () => between(0, 15).toString(16)).join('');

const products = ['Stoneware mug', 'Gooseneck kettle', 'Paper filters', 'Hand grinder', 'Brewing scale', 'Milk jug'];
const tenants = 'acme initech umbrella hooli stark wayne wonka tyrell soylent cyberdyne'.split(' ');
let sequence = 0;

function line() {
  const name = pick(...products);
  const sku = `${name.slice(0, 3).toUpperCase()}-${100 + products.indexOf(name) * 7}`;
  return { sku, name, quantity: pick(1, 2, 3, 4), price: between(300, 9000) / 100 };
}

/** What waits was sent a day after what failed, in another batch: true differences, and no causes. */
function healthyOrder(day) {
  const placedAt = new Date(Date.UTC(2026, 2, day, 8) + ++sequence * 211);
  return {
    properties: {
      tenant: pick(...tenants),
      schemaVersion: pick(2, 1),
      region: pick('EU', 'US', 'APAC'),
      traceparent: `00-${hex(32)}-${hex(16)}-01`,
      batchId: `B-${7400 + day}`,
      exportedAt: BigInt(Date.UTC(2026, 2, day)),
    },
    orderId: `ORD-${1_000_000 + sequence}`,
    placedAt: placedAt.toISOString(),
    businessDate: placedAt.toISOString().slice(0, 10),
    importRun: `5f0c1e7a-93b2-4c6d-8e11-0a4b7c9d2e${10 + day}`,
    state: 'open',
    channel: pick('web', 'app', 'phone'),
    customer: {
      id: `C-${between(1000, 9999)}`,
      tier: pick('BASIC', 'SILVER', 'GOLD'),
      language: pick('de', 'en', 'fr'),
    },
    shipTo: {
      country: pick('DE', 'FR', 'PL', 'NL', 'AT', 'ES'),
      city: pick('München', 'Lyon', 'Kraków', 'Utrecht', 'Graz', 'Sevilla'),
      postcode: String(between(10_000, 99_999)),
      floor: String(between(0, 9)),
    },
    lines: Array.from({ length: pick(1, 2, 3, 4) }, line),
    payment: { method: pick('card', 'wallet', 'transfer'), installments: pick(1, 3, 6, 12) },
    currency: pick('EUR', 'USD', 'PLN'),
    total: between(500, 40_000) / 100,
    couponCents: String(pick(0, 500, 1000)),
    giftWrap: false,
    carrier: pick('DHL', 'UPS', 'DPD'),
    weightKg: between(2, 300) / 10,
    deliverOn: `2026-04-${between(10, 28)}`,
  };
}

const asText = (order) => ({ text: JSON.stringify(order) });
const asGzip = (order) => ({ bytes: gzipSync(JSON.stringify(order)) });
const asMap = ({ orderId, placedAt, channel, currency, total }) => ({
  map: { orderId, placedAt, channel, currency, total },
});
const asXml = ({ orderId, placedAt, carrier, shipTo }) => ({
  text: `<label order="${orderId}"><placed>${placedAt}</placed><carrier>${carrier}</carrier><city>${shipTo.city}</city></label>`,
});

/** `name` is on the fault's line in the Java source, and `share` is in thousandths of all dead letters. */
export const traced = [
  ['timeout', 170, ['payments'], (order) => (order.payment.method = 'invoice')],
  ['coupon', 90, ['payments'], (order) => (order.couponCents = `${between(1, 99)},${between(10, 99)}`)],
  ['floor', 30, ['orders'], (order) => (order.shipTo.floor = pick('ground', 'EG', `${between(1, 9)}a`, 'attic', ''))],
  ['language', 70, ['orders', 'shipments'], (order) => delete order.customer.language],
  ['closed', 50, ['orders'], (order) => (order.state = pick('shipped', 'cancelled', 'refunded'))],
  ['date', 25, ['shipments'], (order) => (order.deliverOn = pick(order.placedAt, `${between(1, 28)}.04.2026`, 'asap'))],
  ['weight', 10, ['shipments'], (order) => (order.weightKg = between(320, 900) / 10)],
  ['stock', 35, ['stock'], (order) => (order.lines.at(-1).quantity = between(10, 500))],
  ['tier', 18, ['invoices'], (order) => (order.customer.tier = pick('PLATINUM', 'gold', 'Staff'))],
  ['rounding', 2, ['invoices'], (order) => (order.total = (between(500, 40_000) * 10 + between(1, 9)) / 1000)],
].map(([name, share, queues, spoil]) => ({ name, share, queues, spoil }));

/** Each has a queue of its own, whose name it takes. The right marker has a field that `field` matches, and `value`. */
export const untraced = [
  ['ledger', 150, /^schemaVersion$/, 3, (order) => (order.properties.schemaVersion = 3)],
  ['loyalty', 40, /^tenant$/, 'globex', (order) => (order.properties.tenant = 'globex')],
  ['refunds', 15, /^\$\.currency$/, 'CHF', (order) => (order.currency = 'CHF')],
  ['customs', 60, /^\$\.shipTo\.country$/, 'NO', (order) => (order.shipTo.country = 'NO')],
  ['picking', 80, /^\$\.lines\[\*\]\.sku$/, 'ESP-900', (order) => (pick(...order.lines).sku = 'ESP-900')],
  ['routing', 50, /^\$\.shipTo\.postcode$/, null, (order) => delete order.shipTo.postcode],
  ['packing', 45, /^\$\.giftWrap$/, true, (order) => (order.giftWrap = true), asGzip],
  ['receipts', 30, /^\$\.channel$/, 'kiosk', (order) => (order.channel = 'kiosk'), asMap],
  ['credit', 2, /^\$\.payment\.installments$/, 0, (order) => (order.payment.installments = 0)],
  ['labels', 28, /carrier/, 'GLS', (order) => (order.carrier = 'GLS'), asXml],
].map(([name, share, field, value, spoil, encode]) => ({ name, share, queues: [name], field, value, spoil, encode }));

/** Queues whose consumer fails whatever it gets, and how many it got. Their orders are as random as those that wait. */
export const outages = [1, 2, 3, 5, 8, 13, 30, 100, 300, 1000].map((size, n) => ({ queue: `outage.${n}`, size }));

/** A message for `sendWithJava`, whose correlation id is its order's id. */
export function orderMessage({ day, spoil, encode = asText }) {
  const order = healthyOrder(day);
  spoil?.(order);
  const { properties, ...body } = order;
  return { ...encode(body), properties, correlationId: order.orderId, durable: true };
}
