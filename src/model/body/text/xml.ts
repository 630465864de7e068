import { SaxesParser } from 'saxes';
import { invalid, overLimit } from '../../../base/errors';
import { tooDeep, tooMany } from '../cursor';
import { type BodyFields, bodyLimits, type BodyValue, fieldOf, setField } from '../value';

const local = (name: string) => name.slice(name.indexOf(':') + 1);

/**
 * XML as fields for a path, without namespace prefixes. An attribute is `@name`, and an element that repeats is a list. An
 * element with neither is its text, which is otherwise `#text`. No entity is expanded.
 */
export function parseXml(text: string): BodyValue {
  const parser = new SaxesParser();
  let current: { fields: BodyFields; text: string } = { fields: {}, text: '' };
  const parents: (typeof current)[] = [];
  let values = 0;
  const count = () => {
    if (++values > bodyLimits.values) throw overLimit(`The XML ${tooMany}.`);
  };
  parser.on('attribute', count);
  parser.on('opentag', ({ attributes }) => {
    count();
    if (parents.push(current) > bodyLimits.depth) throw overLimit(`The XML ${tooDeep}.`);
    current = { fields: {}, text: '' };
    for (const [name, value] of Object.entries(attributes))
      if (!/^xmlns(:|$)/.test(name)) current.fields[`@${local(name)}`] = value;
  });
  for (const event of ['text', 'cdata'] as const) parser.on(event, (more) => (current.text += more));
  parser.on('closetag', ({ name }) => {
    const { fields, text: own } = current;
    const isLeaf = Object.keys(fields).length === 0;
    if (!isLeaf && own.trim()) fields['#text'] = own.trim();
    current = parents.pop() ?? current;
    const [known, value] = [fieldOf(current.fields, local(name)), isLeaf ? own : fields];
    if (Array.isArray(known)) known.push(value);
    else setField(current.fields, local(name), known === undefined ? value : [known, value]);
  });
  parser.on('error', () => {
    throw invalid(`The XML is not valid at line ${parser.line}.`);
  });
  parser.write(text.trimStart()).close();
  return current.fields;
}
