/** Classic reads plain JMS selectors. What it cannot read is tested here, on the same rows that it would test. */
import { QueuescopeError } from '../../../core/errors';
import { requireSelector } from '../../../core/selector/check';
import { evaluateSelector, type Match } from '../../../core/selector/evaluate';
import { headerNamed } from '../../../core/selector/headers';
import { stringLiteral } from '../../../core/selector/literal';
import { parseSelector } from '../../../core/selector/parse';
import { type Selector, walk } from '../../../core/selector/syntax';
import { readOptions } from '../../../core/selector/tokens';
import type { Listed } from './browseRow';

/** What the broker's console calls the place that a message last left. In the broker's own selectors it matches nothing. */
export const originProperty = 'OriginalDestination';

export type Filter = { broker: string } | { local: Selector };

/** Checks a selector as a user typed it. A blank one is no filter. */
export function filterOf(text: string | undefined): Filter | null {
  if (!text?.trim()) return null;
  const selector = requireSelector(text);
  walk(selector.root, (node) => {
    if (node.kind !== 'name' || !['AMQAddress', 'AMQSize'].includes(node.name)) return;
    throw new QueuescopeError('invalid-input', `ActiveMQ Classic has no ${node.name} that a selector could test.`, {
      nextStep: `For where a message came from, write ${originProperty} = 'queue://orders'.`,
    });
  });
  return brokerReads(selector) ? { broker: text } : { local: selector };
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

export function testLocally(filter: Filter, { row, jmsId, cameFrom }: Listed): Match {
  const parsed = 'local' in filter ? { ok: true, selector: filter.local } : parseSelector(filter.broker);
  if (!('selector' in parsed)) return { matches: null, why: 'it could not be read' };
  const origin =
    cameFrom === null ? [] : [{ name: originProperty, value: { type: 'string', value: cameFrom } as const }];
  return evaluateSelector(parsed.selector, {
    ...row,
    messageId: { type: 'string', value: jmsId },
    properties: [...origin, ...row.properties],
  });
}

export function selectIds(jmsIds: Iterable<string>): string {
  return `JMSMessageID IN (${[...new Set(jmsIds)].map(stringLiteral).join(',')})`;
}

/** As narrow as a selector can be without naming content. */
export function selectOne({ jmsId, row: { timestamp }, slackMs }: Pick<Listed, 'jmsId' | 'row' | 'slackMs'>): string {
  const time = timestamp === null ? '' : ` AND JMSTimestamp BETWEEN ${timestamp} AND ${timestamp + slackMs}`;
  return `JMSMessageID = ${stringLiteral(jmsId)}${time}`;
}
