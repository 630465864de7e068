/** Random selectors and messages over one small vocabulary, so that they meet often. */
import fc from 'fast-check';

const one = (...values) => fc.constantFrom(...values);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));
const typed = (type, ...values) => one(...values).map((value) => ({ type, value }));

const texts = ['', 'a', 'ab', 'a_b', 'a%b', 'a!b', "it's", 'A', '1', '2.5', 'true', 'a\nb', '🙂', 'PERSISTENT', 'a.b'];
const names = ['a', 'b', 'c', 'd-e'];

const value = fc.oneof(
  { arbitrary: typed('string', ...texts), weight: 5 },
  { arbitrary: typed('int', 0n, 1n, 2n, -1n, 7n, 2147483647n, -2147483648n), weight: 3 },
  typed('long', 1n, 2n, 9007199254740993n, 9223372036854775807n, -9223372036854775808n),
  typed('byte', 1n, -1n),
  typed('short', 1n, 2n),
  typed('uint', 1n, 4294967295n),
  typed('double', 1, 2.5, 0.1, -0, NaN),
  typed('float', 1, 2.5, Math.fround(0.1)),
  typed('boolean', true, false),
  fc.oneof(typed('symbol', 'a'), typed('binary', Uint8Array.of(97)), typed('timestamp', 1n), one({ type: 'null' })),
);

export const envelopes = fc.record({
  messageId: fc.oneof(one(null), typed('string', 'a', 'ID:a'), typed('ulong', 1n)),
  correlationId: fc.oneof(one(null), typed('string', 'a', 'ID:a'), typed('ulong', 1n)),
  groupId: one(null, 'a', 'ab'),
  subject: one(null, 'a', '1'),
  priority: one(null, 1, 4, 7),
  durable: one(true, false),
  timestamp: one(null, 2, 1700000000000),
  expiration: one(null),
  annotations: one([], [{ name: 'x-opt-a', value: { type: 'string', value: 'a' } }]),
  properties: fc
    .tuple(...names.map(() => fc.option(value, { freq: 5 })))
    .map((values) => values.flatMap((each, index) => (each ? [{ name: names[index], value: each }] : []))),
});

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const string = one(...texts, 'ID:a', 'ID:1', 'ID:AMQP_ULONG:1', 'DURABLE').map(quoted);
const number = one(
  ...'0 1 2 7 1L 0x7 07 2.5 0.1 1. .5 1e0 0.0 2147483647 9007199254740993 9007199254740992'.split(' '),
);
const headers = 'AMQPriority AMQTimestamp AMQDurable AMQUserID AMQGroupID JMSCorrelationID JMSType AMQExpiration';
const name = fc.oneof(
  { arbitrary: one('a', 'b', 'c', '"d-e"'), weight: 5 },
  one(...headers.split(' '), 'JMSPriority', 'JMSXGroupID', '"m.x-opt-a"', 'missing'),
);
const pattern = fc.array(one('%', '%', '_', 'a', 'a', 'b', '!', '!_', '!%', '!!', '.'), { maxLength: 4 });

/** Any selector that the broker's grammar takes, sensible or not. */
export const filters = fc
  .letrec((tie) => ({
    sum: fc.oneof(
      { maxDepth: 3 },
      { arbitrary: name, weight: 4 },
      { arbitrary: number, weight: 2 },
      { arbitrary: joined(tie('sum'), one('+', '-', '*', '/', '%'), tie('sum')), weight: 2 },
      fc.oneof(joined('-', tie('sum')), joined('(', tie('sum'), ')'), one('-9223372036854775808')),
    ),
    test: fc.oneof(
      joined(tie('sum'), one('=', '<>', '<', '<=', '>', '>='), tie('sum')),
      joined(name, one('=', '<>', '<', '>='), number),
      joined(tie('sum'), one('=', '<>'), fc.oneof(string, string, one('TRUE', 'false'), joined(string, '+', name))),
      joined(tie('sum'), one('IS NULL', 'is not null')),
      joined(tie('sum'), one('BETWEEN', 'NOT BETWEEN'), tie('sum'), 'AND', tie('sum')),
      joined(name, one('IN (', 'NOT IN ('), string, ',', string, ')'),
      joined(
        name,
        one('LIKE', 'NOT LIKE'),
        pattern.map((parts) => quoted(parts.join(''))),
        one('', "ESCAPE '!'"),
      ),
      fc.oneof(name, joined('NOT', name), joined('NOT', name, '= TRUE')),
    ),
    condition: fc.oneof(
      { maxDepth: 3 },
      { arbitrary: tie('test'), weight: 3 },
      { arbitrary: joined(tie('condition'), one('AND', 'OR', 'or'), tie('condition')), weight: 2 },
      joined(one('NOT (', 'NOT (', '('), tie('condition'), ')'),
      joined('(', tie('condition'), one(') IS NULL', ') = FALSE')),
    ),
  }))
  .condition.chain((condition) => one('', '', '', 'convert_string_expressions:').map((prefix) => prefix + condition));
