/** Classic reads plain JMS selectors. What it cannot read is tested here, on the same rows that it would test. */
import { invalid } from '../../../base/errors';
import type { Field, MessageRow } from '../../../model/message/message';
import { requireSelector } from '../../../model/selector/check';
import { evaluateSelector, type Match } from '../../../model/selector/evaluate';
import { headerNamed } from '../../../model/selector/headers';
import { stringLiteral } from '../../../model/selector/literal';
import { parseSelector } from '../../../model/selector/parse';
import { rewriteStringTests } from '../../../model/selector/stringTests';
import { type Selector, walk } from '../../../model/selector/syntax';
import { readOptions } from '../../../model/selector/tokens';
import { idTextOf } from '../../../transport/openwire/message';
import type { OpenWireRecord } from '../../../transport/openwire/record';
import type { ListedMessage } from './browseRow';

/** What the broker's console calls the place that a message last left. In the broker's own selectors it matches nothing. */
export const originProperty = 'OriginalDestination';

export type Filter = { broker: string } | { local: Selector };

/** Checks a selector as a user typed it. A blank one is no filter. */
export function filterOf(text: string | undefined): Filter | null {
  if (!text?.trim()) return null;
  const selector = withStoredIds(text);
  walk(selector.root, (node) => {
    if (node.kind !== 'name' || !['AMQAddress', 'AMQSize'].includes(node.name)) return;
    throw invalid(
      `ActiveMQ Classic has no ${node.name} that a selector could test.`,
      `For where a message came from, write ${originProperty} = 'queue://orders'.`,
    );
  });
  return brokerReads(selector) ? { broker: selector.text } : { local: selector };
}

/** The broker keeps an AMQP id with its type in front, where a row shows the bare value. */
function spellingsOf(shown: string): string[] {
  const bare = shown.replace(/^ID:/, '');
  const typed = [
    /^\d+$/.test(bare) && `AMQP_ULONG:${bare}`,
    /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(bare) && `AMQP_UUID:${bare}`,
    /^0x[0-9a-f]*$/i.test(bare) && `AMQP_BINARY:${bare.slice(2).toUpperCase()}`,
    /^AMQP_(UUID|ULONG|BINARY|STRING):/.test(bare) && `AMQP_STRING:${bare}`,
    /^AMQP_(UUID|ULONG|BINARY):/.test(bare) && bare,
  ];
  return typed.filter((each) => each !== false);
}

/** Checks a selector, and has each test for an id also take the broker's spellings of it. */
function withStoredIds(typed: string): Selector {
  const selector = requireSelector(typed);
  const text = rewriteStringTests(selector, ({ name, values, isNegated }, written) => {
    const key = headerNamed(name)?.key;
    const others = key === 'messageId' || key === 'correlationId' ? values.flatMap(spellingsOf) : [];
    const all = [...values, ...others.map((id) => (key === 'messageId' ? `ID:${id}` : id))];
    return others.length > 0
      ? `(${name} ${isNegated ? 'NOT IN' : 'IN'} (${all.map(stringLiteral).join(',')}))`
      : written;
  });
  return text === typed ? selector : requireSelector(text);
}

/** A filter that the broker holds, such as a consumer's, or one of `failedIn`. */
export function storedFilterOf(text: string | undefined): Filter | null {
  if (!text?.trim()) return null;
  const parsed = text.startsWith(`${originProperty} = `) ? parseSelector(text) : undefined;
  return parsed?.ok ? { local: parsed.selector } : { broker: text };
}

/** It has no quoted names, and knows each header by its JMS name alone. */
function brokerReads(selector: Selector): boolean {
  let plain = readOptions(selector.text).start === 0 && !/'(NON_)?DURABLE'/.test(selector.text);
  walk(selector.root, (node) => {
    if (node.kind !== 'name') return;
    plain &&= !node.quoted && node.name !== originProperty && (headerNamed(node.name)?.name ?? node.name) === node.name;
  });
  return plain;
}

export function testLocally(
  filter: Filter,
  { row, jmsId, cameFrom }: Pick<ListedMessage, 'row' | 'jmsId' | 'cameFrom'>,
): Match {
  const parsed = 'local' in filter ? { ok: true, selector: filter.local } : parseSelector(filter.broker);
  if (!('selector' in parsed)) return { matches: null, why: 'it could not be read' };
  const origin =
    cameFrom === null ? [] : [{ name: originProperty, value: { type: 'string', value: cameFrom } as const }];
  // The broker keeps it as text too. The evaluator would spell a type in front as Artemis does.
  const correlation = idTextOf(row.correlationId);
  return evaluateSelector(parsed.selector, {
    ...row,
    correlationId: correlation === null ? null : { type: 'string', value: correlation },
    messageId: { type: 'string', value: jmsId },
    properties: [...origin, ...row.properties],
  });
}

export function candidateOf(row: MessageRow): Pick<ListedMessage, 'row' | 'jmsId' | 'cameFrom'> {
  const { origin, locator, brokerId } = row;
  const cameFrom = origin && `${origin.queue === null ? 'topic' : 'queue'}://${origin.address}`;
  return { row, jmsId: locator?.id ?? brokerId, cameFrom };
}

/** Tests a selector on the messages that OpenWire brings, and remembers why it could not test one. */
export class RowSelector {
  /** Whether it looks into bodies, which only the broker does. */
  readonly needsBroker: boolean;
  doubt: string | null = null;
  private readonly selector: Selector | undefined;

  constructor(text: string | undefined) {
    this.selector = text && filterOf(text) ? withStoredIds(text) : undefined;
    let hasXpath = false;
    if (this.selector) walk(this.selector.root, ({ kind }) => (hasXpath ||= kind === 'xpath'));
    this.needsBroker = hasXpath;
  }

  get matchesAll(): boolean {
    return this.selector === undefined;
  }

  matches(row: MessageRow, { groupSequence, userId }: OpenWireRecord): boolean {
    if (!this.selector) return true;
    const headers: Field[] = [
      { name: 'JMSXGroupSeq', value: { type: 'int', value: BigInt(groupSequence) } },
      { name: 'JMSXUserID', value: userId === null ? { type: 'null' } : { type: 'string', value: userId } },
    ];
    // The broker shows a selector an AMQP symbol as a string.
    const own = row.properties.map(({ name, value }): Field => ({
      name,
      value: value.type === 'symbol' ? { type: 'string', value: value.value } : value,
    }));
    const match = testLocally({ local: this.selector }, candidateOf({ ...row, properties: [...own, ...headers] }));
    if (match.matches === null) this.doubt = `The selector could not be tested on every message, because ${match.why}.`;
    return match.matches === true;
  }
}

export function selectIds(jmsIds: Iterable<string>): string {
  return `JMSMessageID IN (${[...new Set(jmsIds)].map(stringLiteral).join(',')})`;
}

/** As narrow as a selector can be without naming content. */
export function selectOne({
  jmsId,
  row: { timestamp },
  slackMs,
}: Pick<ListedMessage, 'jmsId' | 'row' | 'slackMs'>): string {
  const time = timestamp === null ? '' : ` AND JMSTimestamp BETWEEN ${timestamp} AND ${timestamp + slackMs}`;
  return `JMSMessageID = ${stringLiteral(jmsId)}${time}`;
}
