import { createHash } from 'node:crypto';
import { bodyValue } from '../../model/body/snippet';
import type { Message } from '../../model/message/message';
import { valueText } from '../../model/message/valueText';
import { inSlices } from '../../base/yielding';

const pieceSize = 2 * 1024 * 1024;

/** The same for two messages only if their properties and whole bodies are. It blocks, so it is for the scan thread. */
export function contentHashNow(message: Message): string {
  const hash = createHash('sha256');
  for (const piece of piecesOf(message)) hash.update(piece);
  return hash.digest('base64');
}

/** As `contentHashNow`, but it lets other work run while it reads a large body. */
export async function contentHashOf(message: Message): Promise<string> {
  const hash = createHash('sha256');
  await inSlices(piecesOf(message), (piece) => [hash.update(piece)]);
  return hash.digest('base64');
}

function* piecesOf({ properties, body }: Message): Generator<string | Uint8Array> {
  // A broker rewrites these with each delivery.
  const own = properties.filter(({ name }) => !name.startsWith('JMSX'));
  yield JSON.stringify([body.kind, ...own.map(({ name, value }) => JSON.stringify([name, valueText(value)])).sort()]);
  if (body.kind === 'none') return;
  const content = body.kind === 'text' ? body.text : 'bytes' in body ? body.bytes : valueText(bodyValue(body));
  for (let at = 0; at < content.length; at += pieceSize) {
    yield typeof content === 'string' ? content.slice(at, at + pieceSize) : content.subarray(at, at + pieceSize);
  }
}
