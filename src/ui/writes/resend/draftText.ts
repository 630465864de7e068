import { applyEdits, format } from 'jsonc-parser';
import type { Message } from '../../../core/message/message';
import { toMessageFile } from '../../../core/message/messageFile';
import { parseMessageText } from '../../../core/message/readMessage';

/** A message as the text of a message file. A JSON body is laid out for editing where that gives back the same bytes. */
export function draftTextOf(message: Message): string {
  const file = toMessageFile(message);
  const exact = `${JSON.stringify(file, null, 2)}\n`;
  const { body } = message;
  if (body.kind !== 'text' || !/^[[{]/.test(body.text)) return exact;
  const { body: _, ...headers } = file;
  try {
    JSON.parse(body.text);
    const joined = `${JSON.stringify(headers).slice(0, -1)},"body":{"json":${body.text}}}\n`;
    const laidOut = applyEdits(joined, format(joined, undefined, { insertSpaces: true, tabSize: 2, eol: '\n' }));
    const reread = (text: string) => JSON.stringify(toMessageFile(parseMessageText(text)));
    return reread(laidOut) === reread(exact) ? laidOut : exact;
  } catch {
    return exact;
  }
}
