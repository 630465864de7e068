import { settle } from '../../../base/errors';
import { plural } from '../../../base/text';
import { holdsLines, isMessageFile, openInput, type AsBodies, type MessageInput } from './entries';

export interface BodyForm {
  label: string;
  icon: string;
  description?: string;
  value: AsBodies;
}

/** Lines are counted no further, so that a large file is asked about at once. */
const mostCounted = 1000;

/** The ways in which an input can be sent, the likeliest first. There are none where it holds whole messages. */
export async function bodyForms(input: MessageInput, folders: readonly string[], signal: AbortSignal) {
  const name = 'file' in input ? input.file : 'name' in input ? (input.name ?? '') : '';
  const open = (as?: AsBodies['as']) => openInput({ ...input, as }, { folders }, signal);
  const { looksLike } = await open();
  if (looksLike === 'export' || isMessageFile(name)) return [];
  /** 0 where it cannot be read that way. */
  const count = async (as?: AsBodies['as']) => {
    const counting = async () => {
      let count = 0;
      for await (const entry of (await open(as)).entries(signal)) {
        entry.parse({ index: 0, uuid: crypto.randomUUID(), now: 0 });
        if (++count > mostCounted) break;
      }
      return count;
    };
    const counted = await settle(counting());
    return counted.ok ? counted.value : 0;
  };
  const counted = (count: number) =>
    count > mostCounted ? `over ${plural(mostCounted, 'message')}` : plural(count, 'message');
  const [lines, messages] = looksLike === 'text' ? [await count('lines'), await count()] : [0, 0];
  const form = (label: string, as: AsBodies['as'], bytes: boolean, description: string): BodyForm => ({
    ...{ label, description, value: { as, bytes } },
    icon: as === 'lines' ? 'list-flat' : bytes ? 'file-binary' : 'file-text',
  });
  const whole = [
    ...(lines > 0 ? [form('One text message', 'body', false, 'all of it is the body')] : []),
    form(
      'One bytes message',
      'body',
      true,
      lines > 0 ? 'exactly its bytes' : 'exactly its bytes, which are not UTF-8 text',
    ),
  ];
  const each = [
    form('A text message for each line', 'lines', false, counted(lines)),
    form('A bytes message for each line', 'lines', true, counted(lines)),
  ];
  const asFile: BodyForm = {
    label: 'A message file, with headers',
    icon: 'mail',
    description: counted(messages),
    value: {},
  };
  const bodies = lines < 2 ? whole : holdsLines(name) ? [...each, ...whole] : [...whole, ...each];
  return messages > 0 ? [asFile, ...bodies] : bodies;
}
