import { jndiKey, type Reading } from './readings';
import { SourceFile, type SourceRange } from './source';
import type { Language, Markup } from './usage';
import { Values } from './values';
import type { Surroundings } from './surroundings';
import { definitionsInXml } from './xmlUsages';

/** A name of the project's own, such as `jndi:jms/orders`, `bean:orders` or `component:mq`, and what it stands for. */
export type Definition = [key: string, value: Reading];

/** What a file shows if it defines any. */
export const definitionSign =
  /JMSDestinationDefinition|(?:Jms|Sjms2?|ActiveMQ|AMQP)Component|\.(?:ActiveMQ|Jms)(?:Queue|Topic)["']|physicalName|<jms-|jndi-lookup|JndiObjectFactoryBean|<admin-object-resource|(?:^[ \t]*|")(?:queue|topic)\./m;

const component = String.raw`(?:Jms|Sjms2?|ActiveMQ|AMQP)Component`;
const producer = new RegExp(
  String.raw`\b${component}\s+(\w+)\s*\(|\bfun (\w+)\([^{}=]{0,400}\)\s*(?::|=)\s*${component}\b`,
  'g',
);

/** The lines `queue.NAME = orders` of jndi.properties. */
export function bindingsInJndiFile(text: string): (SourceRange & { key: string; text: string })[] {
  const lines = text.matchAll(
    /^[ \t]*(queue|topic)\.((?:[^\s=:\\]|\\.)+)[ \t]*[=: \t][ \t]*([^\s=:](?:[^\r\n]*[^\s\\])?)[ \t]*$/dgm,
  );
  return [...lines].map(({ 1: kind, 2: key = '', 3: name = '', indices }) => {
    const [start = 0, end = 0] = indices?.[3] ?? [];
    return { key: jndiKey(key.replaceAll('\\', '')), text: `${kind}:${name.replaceAll('\\', '')}`, start, end };
  });
}

function definitionsInCode(values: Values): Definition[] {
  const { source, names } = values;
  const found: Definition[] = [];
  const calls = (pattern: RegExp) =>
    [...source.code.matchAll(pattern)].map(({ 0: head, index }) => source.members(index + head.length));
  const textOf = (member: { value: SourceRange } | undefined) => member && values.of(member.value)?.text;

  for (const members of calls(/\bJMSDestinationDefinition\s*\(/g)) {
    const [name, type, physical] = ['name', 'interfaceName', 'destinationName'].map((key) =>
      textOf(members.find((each) => each.name === key)),
    );
    if (name && physical)
      found.push([jndiKey(name), { text: `${type?.endsWith('Topic') ? 'topic' : 'queue'}:${physical}` }]);
  }
  if (source.code.includes('InitialContext')) {
    for (const [key, value] of calls(/\.(?:put|setProperty)\(/g)) {
      const [, kind, name] = /^(queue|topic)\.(.+)/.exec(textOf(key) ?? '') ?? [];
      const physical = name && textOf(value);
      if (name && physical) found.push([jndiKey(name), { text: `${kind}:${physical}` }]);
    }
  }

  const addComponent = (name: string | undefined) => name && found.push([`component:${name}`, { text: '' }]);
  for (const [name, made] of calls(/\b(?:addComponent|bind)\(/g)) {
    const code = made ? source.codeOf(made.value) : '';
    if (new RegExp(component, 'i').test(/^\w+$/.test(code) ? (names.typeOf(code) ?? '') : code))
      addComponent(textOf(name));
  }
  for (const { 1: method, 2: inKotlin, index } of source.code.matchAll(producer)) {
    const from = Math.max(0, index - 300);
    const head = /[^;}]*$/.exec(source.code.slice(from, index))?.[0] ?? '';
    const named = /@(?:Bean|Named|BindToRegistry|Identifier)\s*\(/.exec(head);
    const members = named ? source.members(index - head.length + named.index + named[0].length) : [];
    const given = members.find(({ name = 'value' }) => name === 'value' || name === 'name');
    if (/@(?:Bean|Named|BindToRegistry|Identifier)\b/.test(head))
      addComponent(given ? textOf(given) : (method ?? inKotlin));
  }
  return found;
}

export function definitionsIn(text: string, language: Language | Markup, around: Surroundings): Definition[] {
  if (!definitionSign.test(text)) return [];
  const alone = { ...around, defined: () => undefined };
  if (language === 'jndi') return bindingsInJndiFile(text).map(({ key, text }) => [key, { text }]);
  if (language === 'xml' || language === 'broker') return definitionsInXml(text, alone);
  return language === 'java' || language === 'kotlin'
    ? definitionsInCode(new Values(new SourceFile(text, language), alone))
    : [];
}

/** The value of each key, or `undefined` where its definitions disagree. */
export function agreed(definitions: Definition[]): Map<string, Reading | undefined> {
  const found = new Map<string, Reading | undefined>();
  for (const [key, value] of definitions)
    found.set(key, found.has(key) && found.get(key)?.text !== value.text ? undefined : value);
  return found;
}

/** Looks in the file itself, which may be unsaved, before the rest of the project. */
export function withOwnDefinitions(text: string, language: Language | Markup, around: Surroundings): Surroundings {
  let own: Map<string, Reading | undefined> | undefined;
  return {
    ...around,
    defined: (key) => (own ??= agreed(definitionsIn(text, language, around))).get(key) ?? around.defined(key),
  };
}
