import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cancelled, type QueuescopeError, unsafe } from '../../../base/errors';
import { located } from '../../../model/message/jsonSource';
import { saveAsUtf8, textFileDecoder } from '../../../base/textFile';
import { unreadable } from './workspaceFile';

export type Chunks<T> = Iterable<T> | AsyncIterable<T>;

const chunkBytes = 256 * 1024;

export function changedSinceCheck(name: string): QueuescopeError {
  return unsafe(`${name} changed after it was checked.`, 'Nothing more of it was sent.');
}

/** Gives a function that streams one file. Every reading after the first whole one gives the same bytes, or stops. */
export function chunkReader(path: string, name: string) {
  let checked: string[] | undefined;
  return async function* (signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const contentHashes: string[] = [];
    try {
      for await (const chunk of createReadStream(path, { highWaterMark: chunkBytes }) as AsyncIterable<Buffer>) {
        if (signal.aborted) throw cancelled();
        const contentHash = createHash('sha256').update(chunk).digest('base64');
        if (checked && checked[contentHashes.length] !== contentHash) throw changedSinceCheck(name);
        contentHashes.push(contentHash);
        yield chunk;
      }
    } catch (cause) {
      throw unreadable(name, cause);
    }
    if (checked && checked.length !== contentHashes.length) throw changedSinceCheck(name);
    checked = contentHashes;
  };
}

/** Without the byte order mark. `nextStep` is for a file that is not text. */
export async function* textChunks(chunks: Chunks<Uint8Array>, name: string, nextStep = saveAsUtf8) {
  const decode = textFileDecoder((line, problem) => located({ name, line }, `this ${problem}. ${nextStep}`));
  for await (const chunk of chunks) yield decode(chunk, true);
  yield decode(new Uint8Array());
}

/** Leaves the rest unread. */
export async function firstChunk<T>(chunks: Chunks<T>): Promise<T | undefined> {
  for await (const chunk of chunks) return chunk;
  return undefined;
}
