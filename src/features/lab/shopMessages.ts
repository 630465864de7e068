import { createHash, randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import protobuf from 'protobufjs/minimal.js';
import rhea, { type Message } from 'rhea';
import { javaObjectType } from '../../model/message/message';
import { restockObject } from './restockObject';

const { types } = rhea;

type Choices<T> = readonly [T, ...T[]];
const nth = <T>(choices: Choices<T>, n: number): T => choices[n % choices.length] ?? choices[0];

const products: Choices<{ sku: string; name: string; cents: number }> = [
  { sku: 'MUG-014', name: 'Stoneware mug', cents: 1450 },
  { sku: 'KTL-220', name: 'Gooseneck kettle', cents: 6900 },
  { sku: 'BNS-250', name: 'Café Huila beans, 250 g', cents: 1190 },
  { sku: 'GRD-031', name: 'Hand grinder', cents: 8450 },
  { sku: 'FLT-100', name: 'Paper filters', cents: 590 },
  { sku: 'SCL-002', name: 'Brewing scale', cents: 4200 },
];
const espressoMachine = { sku: 'ESP-900', name: 'Espresso machine', cents: 74900 };
const places: Choices<{ region: string; city: string }> = [
  { region: 'EU', city: 'München' },
  { region: 'US', city: 'Portland' },
  { region: 'EU', city: 'Kraków' },
  { region: 'APAC', city: '京都' },
  { region: 'US', city: 'Austin' },
];

export const orderId = (n: number): string => `ORD-${10000 + n}`;
const customerId = (n: number): string => `C-${2000 + ((n * 37) % 53)}`;

function message(subject: string, contentType: string, body: string | Buffer, more: Partial<Message>): Message {
  return {
    message_id: randomUUID(),
    creation_time: new Date(),
    durable: true,
    subject,
    content_type: contentType,
    body: typeof body === 'string' ? body : (rhea.message.data_section(body) as unknown),
    ...more,
  };
}

const json = (subject: string, body: object, more: Partial<Message>): Message =>
  message(subject, 'application/json', JSON.stringify(body), more);

function basket(n: number) {
  const chosen = [
    nth(products, n),
    ...(n % 4 ? [nth(products, n + 1 + (n % 5))] : []),
    ...(n % 20 === 7 ? [espressoMachine] : []),
  ];
  const lines = chosen.map(({ sku, name, cents }, line) => ({
    sku,
    name,
    quantity: line ? 1 : 1 + (n % 3),
    price: cents / 100,
  }));
  return { lines, total: Math.round(lines.reduce((sum, line) => sum + line.quantity * line.price, 0) * 100) / 100 };
}

/** One in twenty is large enough for the review divert. */
export function order(n: number): Message {
  const { lines, total } = basket(n);
  const { region, city } = nth(places, n);
  const shipTo = { city, region };
  const body = { orderId: orderId(n), customer: customerId(n), shipTo, lines, total, currency: 'EUR' };
  return json('OrderPlaced', body, {
    correlation_id: orderId(n),
    application_properties: {
      region,
      total: types.wrap_double(total),
      items: types.wrap_int(lines.length),
      express: n % 6 === 0,
    },
  });
}

export function payment(n: number, amount: number | string = basket(n).total): Message {
  const method = nth(['card', 'card', 'transfer', 'wallet'], n);
  const token = `tok_${(n * 7919 + 1e8).toString(36)}`;
  const body = { orderId: orderId(n), amount, currency: 'EUR', method, token };
  return json('AuthorisePayment', body, {
    correlation_id: orderId(n),
    reply_to: 'checkout',
    application_properties: { method, region: nth(places, n).region, ledgerEntry: types.wrap_long(5_000_000_000 + n) },
  });
}

export function refund(
  n: number,
  currency: string = nth(['EUR', 'EUR', 'USD', 'EUR', 'GBP', 'EUR', 'USD'], n),
): Message {
  const reason = nth(['damaged', 'late', 'unwanted'], n);
  const body = { orderId: orderId(n), amount: nth(products, n).cents / 100, currency, reason };
  return json('RefundOrder', body, {
    correlation_id: orderId(n),
    application_properties: { channel: nth(['web', 'app'], n) },
  });
}

export function shipment(n: number): Message {
  const carrier = nth(['DHL', 'UPS', 'DHL'], n);
  const parcels = basket(n).lines.map(({ sku, quantity }) => `<item sku="${sku}" quantity="${quantity}"/>`);
  const body = `<?xml version="1.0" encoding="UTF-8"?><shipment order="${orderId(n)}"><carrier>${carrier}</carrier><city>${nth(places, n).city}</city><items>${parcels.join('')}</items></shipment>`;
  return message('PrintLabel', 'application/xml', body, {
    correlation_id: orderId(n),
    application_properties: { carrier },
  });
}

export function email(n: number): Message {
  const template = nth(['order-confirmed', 'review-request'], n);
  const body = { to: `${customerId(n).toLowerCase()}@example.com`, template, orderId: orderId(n) };
  return json('SendEmail', body, { correlation_id: orderId(n), application_properties: { template } });
}

/** A map message. */
export function reservation(n: number): Message {
  const { sku } = nth(products, n);
  const body = { orderId: orderId(n), sku, quantity: types.wrap_int(1 + (n % 3)) };
  return { durable: true, subject: 'ReserveStock', correlation_id: orderId(n), group_id: sku, body };
}

export function invoice(n: number): Message {
  const body = gzipSync(JSON.stringify({ invoice: `INV-${7000 + n}`, orderId: orderId(n), ...basket(n) }));
  return message('InvoiceIssued', 'application/json', body, { correlation_id: orderId(n), content_encoding: 'gzip' });
}

export function price(n: number): Message {
  const { sku, name, cents } = nth(products, n);
  return json('PriceChanged', { sku, name, price: (cents + (n % 7) * 10) / 100 }, { application_properties: { sku } });
}

export function shopEvent(n: number): Message {
  const event = nth(['product.viewed', 'cart.updated', 'search.made', 'product.viewed', 'cart.updated'], n);
  const body = { event, customer: customerId(n), sku: nth(products, n).sku };
  return json('ShopEvent', body, { application_properties: { event } });
}

export function cart(n: number): Message {
  return json('CartHeld', { customer: customerId(n), ...basket(n) }, { ttl: 500 });
}

export function returnRequest(n: number): Message {
  return json('ReturnRequested', { orderId: orderId(n), reason: 'damaged' }, { correlation_id: orderId(n) });
}

/** A scanner's binary frame: a magic number, a length, the order id and a checksum. */
export function scan(n: number): Message {
  const id = Buffer.from(orderId(n));
  const frame = Buffer.concat([Buffer.from([0xca, 0x5c, 0, id.length]), id, createHash('sha256').update(id).digest()]);
  return message('ParcelScanned', 'application/octet-stream', frame, {
    application_properties: { dock: types.wrap_int(1 + (n % 4)) },
  });
}

/** A `ParcelPacked` of the sample's parcel.proto. Nothing in the message names its type. */
export function parcel(n: number): Message {
  const writer = protobuf.Writer.create();
  const field = (number: number, wireType: number) => writer.uint32(number * 8 + wireType);
  const { lines } = basket(n);
  field(1, 2).string(orderId(n));
  field(2, 0).uint64(String(340434161094042557n + BigInt(n)));
  field(3, 0).int32(1 + (n % 2));
  for (const { sku, quantity } of lines) {
    field(4, 2).fork();
    field(1, 2).string(sku);
    field(2, 0).int32(quantity).ldelim();
  }
  field(5, 1).double((lines.length * 40 + n * 5) / 100);
  field(6, 2).fork();
  field(1, 0)
    .int64(Math.floor(Date.now() / 1000))
    .ldelim();
  const body: unknown = rhea.message.data_section(Buffer.from(writer.finish()));
  return { message_id: randomUUID(), durable: true, correlation_id: orderId(n), body };
}

export function restock(n: number): Message {
  return message('Restock', javaObjectType, restockObject(nth(products, n).sku), {});
}

export function failure(n: number, stackTrace: string): Message {
  return message('Failure', 'text/plain', stackTrace, {
    correlation_id: orderId(n),
    application_properties: { service: 'payments' },
  });
}
