/** Many operations answer with one string, which can be too long to unescape without holding up the host. */
import { inSlices } from '../../base/yielding';

const longText = 1024 * 1024;
const pieceLength = 128 * 1024;
const edge = 200;
const beforeText = /^\[\{(?:"\w+":\d+,)*"value":"/;
const afterText = /"(?:,"\w+":\d+)*\}\]\s*$/;

export interface LongText {
  text: string;
  /** The reply, with an empty string in its place. */
  rest: string;
}

/** `undefined` for any other reply, and for one that is not valid. */
export async function takeLongText(reply: string, signal: AbortSignal): Promise<LongText | undefined> {
  if (reply.length < longText) return undefined;
  const before = beforeText.exec(reply.slice(0, edge))?.[0];
  const after = afterText.exec(reply.slice(-edge))?.[0];
  if (before === undefined || after === undefined) return undefined;
  const pieces = betweenEscapes(reply.slice(before.length, -after.length));
  try {
    // A piece in which the string ends does not parse, so a reply with several values is never taken for one.
    const texts = await inSlices(pieces, (piece) => [JSON.parse(`"${piece}"`) as string], signal);
    return { text: texts.reduce((all, piece) => all + piece, ''), rest: before + after };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function* betweenEscapes(escaped: string): Generator<string> {
  // An escape starts with the first backslash of a run, and is at most six characters long.
  const boundary = /(?<!\\)\\|(?<=[^\\]{6})/g;
  for (let start = 0, end; start < escaped.length; start = end) {
    boundary.lastIndex = start + pieceLength;
    end = boundary.exec(escaped)?.index ?? escaped.length;
    yield escaped.slice(start, end);
  }
}
