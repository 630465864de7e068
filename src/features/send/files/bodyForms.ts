import { compact } from '../../../base/compact';
import { settle, tryTo } from '../../../base/errors';
import { plural } from '../../../base/text';
import { parseJson } from '../../../model/body/text/json';
import { isFields, type BodyValue } from '../../../model/body/value';
import { compactJson } from '../bodies/bodyTab';
import { holdsLines, isMessageFile, openInput, type AsBodies, type MessageInput } from './entries';

export interface BodyForm {
  label: string;
  icon: string;
  description: string;
  value: AsBodies;
  /** Set where a type is still to be chosen: the first body, which that type must take. */
  json?: BodyValue;
}

/** Lines are counted no further, so that a large file is asked about at once. */
const mostCounted = 1000;
/** Nor is JSON of more values parsed, whose tree would take seconds and a gigabyte. */
const mostCommas = 200_000;
const isTooIntricate = (text: unknown) => typeof text === 'string' && text.split(',', mostCommas).length === mostCommas;

/** The ways in which an input can be sent, the likeliest first. There are none where it holds whole messages. */
export async function bodyForms(
  input: MessageInput,
  folders: readonly string[],
  signal: AbortSignal,
): Promise<BodyForm[]> {
  const name = 'file' in input ? input.file : 'name' in input ? (input.name ?? '') : '';
  const open = (as?: AsBodies['as']) => openInput({ ...input, as }, { folders }, signal);
  const { looksLike } = await open();
  if (looksLike === 'export' || isMessageFile(name)) return [];

  async function survey(as?: AsBodies['as']) {
    let count = 0;
    let json: BodyValue | undefined;
    for await (const entry of (await open(as)).entries(signal)) {
      if (isTooIntricate(entry.content)) {
        // Only a first message that has been read shows that it is a message file.
        if ((!as && count === 0) || ++count > mostCounted) break;
        continue;
      }
      const { body } = entry.parse({ index: 0, uuid: crypto.randomUUID(), now: 0 });
      if (count === 0 && body.kind === 'text') json = tryTo(() => parseJson(compactJson(body.text)));
      if (++count > mostCounted) break;
    }
    return { count, json: isFields(json) ? json : undefined };
  }
  const [whole, lines, messages] = await Promise.all(
    (['body', 'lines', undefined] as const).map(async (as) => {
      const found = looksLike === 'text' ? await settle(survey(as)) : undefined;
      return found?.ok ? found.value : undefined;
    }),
  );
  const counted = (count: number) =>
    `${count > mostCounted ? 'over ' : ''}${plural(Math.min(count, mostCounted), 'message')}`;
  const form = (label: string, icon: string, description: string, value: AsBodies, json?: BodyValue) => ({
    label,
    icon,
    description,
    value,
    json,
  });
  const isText = Boolean(whole ?? lines);
  const asOne = compact<BodyForm>(
    isText && form('One text message', 'file-text', 'all of it is the body', { as: 'body', bytes: false }),
    form(
      'One bytes message',
      'file-binary',
      isText ? 'exactly its bytes' : 'exactly its bytes, which are not UTF-8 text',
      { as: 'body', bytes: true },
    ),
    whole?.json &&
      form(
        'One Protobuf or Avro message…',
        'symbol-structure',
        'the JSON gives its fields',
        { as: 'body' },
        whole.json,
      ),
  );
  const each = counted(lines?.count ?? 0);
  const asLines = compact<BodyForm>(
    form('A text message for each line', 'list-flat', each, { as: 'lines', bytes: false }),
    form('A bytes message for each line', 'list-flat', each, { as: 'lines', bytes: true }),
    lines?.json && form('A Protobuf or Avro message for each line…', 'list-flat', each, { as: 'lines' }, lines.json),
  );
  const bodies =
    (lines?.count ?? 0) < 2 || whole?.json ? asOne : holdsLines(name) ? [...asLines, ...asOne] : [...asOne, ...asLines];
  return messages?.count
    ? [form('A message file, with headers', 'mail', counted(messages.count), {}), ...bodies]
    : bodies;
}
