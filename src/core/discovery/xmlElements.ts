import { SaxesParser } from 'saxes';
import { lineFinder } from './lines';
import { unparsable } from './setting';

export interface XmlElement {
  /** Without its namespace prefix. */
  name: string;
  attributes: Record<string, string>;
  text: string;
  line: number;
}

/** Every element, in the order of the file. No entity is read. */
export function readXml(text: string): XmlElement[] {
  const lineAt = lineFinder(text);
  const parser = new SaxesParser();
  const [all, open]: [XmlElement[], XmlElement[]] = [[], []];
  let line = 0;
  const addText = (more: string) => {
    const element = open.at(-1);
    if (element) element.text += more;
  };
  parser.on('opentagstart', () => (line = lineAt(parser.position - 1)));
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name: name.replace(/^.*:/, ''), attributes, text: '', line };
    all.push(element);
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('error', ({ message }) => {
    // Brokers' files pull their parts in as entities, and the rest of the file is still worth reading.
    if (!message.includes('undefined entity')) throw unparsable('XML', lineAt(parser.position));
  });
  parser.write(text).close();
  return all;
}
