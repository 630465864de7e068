import { clip } from '../../../base/text';
import { formatTitles } from '../../../model/body/formatNames';
import type { BodyReader } from '../../../model/body/reader';
import { valueJson } from '../../../model/body/value';
import type { Message } from '../../../model/message/message';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import type { Edit } from '../bodies/editedCopy';
import { namingOf, titleOf } from '../bodies/typeVersions';

const mostOffered = 50;

/** How the body is to be read, where nothing says and the bytes leave it open. A guess is never written back unasked. */
export async function askReading(reader: BodyReader, message: Message, title: string): Promise<Edit> {
  const { certain, reading, readings } = reader.read(message);
  if (certain || !reading?.write) return {};
  const choices = readings.slice(0, mostOffered).map(({ format, type, schema, value }): Choice<Edit> => ({
    label: schema ? titleOf(reader.schemas, schema) : (type ?? formatTitles[format]),
    description: type === null ? undefined : formatTitles[format],
    detail: clip(valueJson(value, 0, 200), 200),
    value: schema ? namingOf(reader.schemas, schema) : { format },
  }));
  const asBytes: Choice<Edit> = {
    label: 'None of these',
    description: 'keep it as base64',
    value: { format: 'bytes' },
  };
  return pick([...choices, asBytes], { title, placeholder: 'The type of its body is not certain. Which is it?' });
}
