import { SaxesParser } from 'saxes';
import { invalid, overLimit } from './errors';

export interface XmlRange {
  start: number;
  end: number;
}

export interface XmlAttribute {
  value: string;
  name: XmlRange;
  /** From its name to its closing quote. */
  whole: XmlRange;
}

export interface XmlNode {
  /** Without its namespace prefix. */
  name: string;
  /** Where its name stands in its start tag. */
  tag: XmlRange;
  /** Counts from 1. */
  line: number;
  attributes: Map<string, XmlAttribute>;
  children: XmlNode[];
  text: string;
  /** Whether part of it is an entity, which is never read. */
  hasEntity: boolean;
}

export const mostXmlDepth = 200;

/** The elements of a file with their places in it. Throws `invalid-input` where it is not well-formed. */
export function readXmlTree(text: string): XmlNode {
  const parser = new SaxesParser();
  const blank = () => ({ attributes: new Map(), children: [], text: '', hasEntity: false });
  const root: XmlNode = { name: '', tag: { start: 0, end: 0 }, line: 1, ...blank() };
  const open = [root];
  const current = () => open.at(-1) ?? root;
  parser.on('opentagstart', ({ name }) => {
    const start = text.lastIndexOf(`<${name}`, parser.position - 1) + 1;
    // The parser has read one character past the name, which may be a line break.
    const line = parser.line - (/[\r\n]/.test(text.charAt(start + name.length)) ? 1 : 0);
    const node = { name: name.replace(/^.*:/, ''), tag: { start, end: start + name.length }, line, ...blank() };
    current().children.push(node);
    if (open.push(node) > mostXmlDepth + 1) {
      throw overLimit(`Its elements nest more than ${mostXmlDepth} deep.`);
    }
  });
  parser.on('attribute', ({ name, value }) => {
    const end = parser.position;
    const start = text.lastIndexOf(name, text.lastIndexOf(text.charAt(end - 1), end - 2) - name.length);
    current().attributes.set(name, { value, name: { start, end: start + name.length }, whole: { start, end } });
  });
  parser.on('closetag', () => open.pop());
  for (const event of ['text', 'cdata'] as const) parser.on(event, (more) => (current().text += more));
  parser.on('error', ({ message }) => {
    // Brokers' files pull their parts in as entities, and the rest of the file is still worth reading.
    if (message.includes('undefined entity')) current().hasEntity = true;
    else throw invalid(`Line ${parser.line} is not valid XML.`);
  });
  parser.write(text).close();
  return root;
}

export function descendants(node: XmlNode, ...names: string[]): XmlNode[] {
  return node.children.flatMap((child) => [
    ...(names.includes(child.name) ? [child] : []),
    ...descendants(child, ...names),
  ]);
}
