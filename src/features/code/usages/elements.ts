import type { SourceRange } from './source';

export interface XmlText extends SourceRange {
  text: string;
}

export interface XmlElement {
  /** Without its prefix, as are the names of its attributes. */
  name: string;
  /** What its prefix stands for, or the prefix itself where the file does not say. */
  namespace: string;
  attributes: Map<string, XmlText>;
  content: XmlText | undefined;
  parent: XmlElement | undefined;
  children: XmlElement[];
}

const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const tags = /<!--[^]*?(?:-->|$)|<(\/?)(?:([\w.-]+):)?([\w.-]+)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*)(?:>([^<]*))?/g;
const pairs = /(?<=\s)(?:([\w.-]+):)?([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;

export function unescaped(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(x[\da-fA-F]{1,5}|\d{1,6}));/g, (_, name?: string, code?: string) =>
    name ? (entities[name] ?? '') : String.fromCodePoint(Number(`0${code}`)),
  );
}

function textAt(written: string, end: number): XmlText | undefined {
  const text = unescaped(written.trim());
  return text
    ? { text, start: end - written.trimStart().length, end: end - written.length + written.trimEnd().length }
    : undefined;
}

/** The elements of a file, in order. No parser reads it, since it is not well-formed while it is being typed. */
export function elementsOf(text: string): XmlElement[] {
  const found: XmlElement[] = [];
  const namespaces = new Map<string, string>();
  let parent: XmlElement | undefined;
  for (const { 0: whole, 1: closes, 2: prefix = '', 3: name, 4: inside = '', 5: after, index } of text.matchAll(tags)) {
    if (!name) continue;
    if (closes) {
      if (parent?.name === name) parent = parent.parent;
      continue;
    }
    const from = index + 1 + (prefix ? prefix.length + 1 : 0) + name.length;
    const attributes = new Map<string, XmlText>();
    for (const { 0: pair, 1: space, 2: key = '', 3: double, 4: single = '', index: at } of inside.matchAll(pairs)) {
      const value = textAt(double ?? single, from + at + pair.length - 1);
      if (value && (space ?? key) === 'xmlns') namespaces.set(space ? key : '', value.text);
      else if (value) attributes.set(key, value);
    }
    const isEmpty = inside.endsWith('/') || after === undefined;
    const content = isEmpty ? undefined : textAt(after, index + whole.length);
    const element = { name, namespace: namespaces.get(prefix) ?? prefix, attributes, content, parent, children: [] };
    parent?.children.push(element);
    found.push(element);
    if (!isEmpty) parent = element;
  }
  return found;
}

export const childOf = (element: XmlElement, name: string): XmlElement | undefined =>
  element.children.find((child) => child.name === name);

const valueOf = (element: XmlElement | undefined) =>
  element && (element.attributes.get('value') ?? childOf(element, 'value')?.content);

const propertyElement = (bean: XmlElement, name: string) =>
  bean.children.find((child) => child.name === 'property' && child.attributes.get('name')?.text === name);

/** A property of a Spring bean, in any of its spellings. */
export const propertyOf = (bean: XmlElement, name: string): XmlText | undefined =>
  bean.attributes.get(name) ?? valueOf(propertyElement(bean, name));

/** The id of the bean that a property refers to. */
export function referenceOf(bean: XmlElement, name: string): XmlText | undefined {
  const property = propertyElement(bean, name);
  const inner = property && (property.attributes.get('ref') ?? childOf(property, 'ref')?.attributes.get('bean'));
  return bean.attributes.get(`${name}-ref`) ?? inner;
}

export const argumentsOf = (bean: XmlElement): XmlText[] => [
  ...bean.children.flatMap((child) => (child.name === 'constructor-arg' && valueOf(child)) || []),
  ...[...bean.attributes].flatMap(([key, value]) => (/^_\d$/.test(key) ? [value] : [])),
];
