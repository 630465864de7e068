import type { FieldValue } from '../../../model/panel/view';
import { readNumber } from '../../../workbench/writes/answers';
import { invalid } from '../../../base/errors';

/** Turns the send form into the text of a message file, since only text keeps `2.0` and every digit of a long. */

/** All text, since a broker may take no other type through management alone. */
export const exampleProperties = 'tenant = acme\nregion = eu';

const typedValue = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|".*"|\{\s*"\w+"\s*:.*\})$/;

/** One `name = value` a line. A value is typed as in a message file, and whatever is not is text. */
function propertiesIn(lines: string): string[] {
  const names = new Set<string>();
  return lines.split(/\r?\n/).flatMap((line, index) => {
    if (line.trim() === '') return [];
    const [, name, value = ''] = /^\s*([^=\s][^=]*?)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    if (name === undefined) throw invalid(`Line ${index + 1} of the properties is not of the form name = value.`);
    if (names.has(name)) throw invalid(`The property ${name} is given twice.`);
    names.add(name);
    if (!typedValue.test(value)) return `${JSON.stringify(name)}: ${JSON.stringify(value)}`;
    try {
      JSON.parse(value);
    } catch {
      throw invalid(`The value of the property ${name} starts like JSON, but is not. Check its quotes.`);
    }
    return `${JSON.stringify(name)}: ${value}`;
  });
}

const textKeys = ['address', 'messageId', 'correlationId', 'groupId', 'subject', 'replyTo', 'contentType'];
const numberKeys = { priority: 'Priority', timeToLive: 'Time to live', delay: 'Delay' };

export function messageTextOf(values: Record<string, FieldValue | undefined>): string {
  const text = (key: string) => (typeof values[key] === 'string' ? values[key] : '');
  const given = (key: string) => text(key).trim() !== '';
  const properties = propertiesIn(text('properties'));
  const members = [
    ...(values.template === true ? ['"template": true'] : []),
    ...textKeys.filter(given).map((key) => `"${key}": ${JSON.stringify(text(key).trim())}`),
    ...Object.entries(numberKeys)
      .filter(([key]) => given(key))
      .map(([key, label]) => `"${key}": ${readNumber(text(key), label, { least: 0 })}`),
    `"durable": ${values.durable !== false}`,
    `"properties": ${properties.length > 0 ? `{\n    ${properties.join(',\n    ')}\n  }` : '{}'}`,
    `"body": { "text": ${JSON.stringify(text('body'))} }`,
  ];
  return `{\n  ${members.join(',\n  ')}\n}\n`;
}
