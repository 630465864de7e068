import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cancelled, type QueuescopeError, unsafe } from '../../../base/errors';
import { located } from '../../../model/message/jsonSource';
import { RecordSplitter, type MessageRecord } from './recordSplitter';
import { saveAsUtf8, textFileDecoder } from '../../../base/textFile';
import { unreadable } from './workspaceFile';

const chunkBytes = 256 * 1024;

export function changedSinceCheck(name: string): QueuescopeError {
  return unsafe(`${name} changed after it was checked.`, 'Nothing more of it was sent.');
}

/**
 * Gives a function that streams the messages of one file, or of `shown` in its place. Every reading after the first
 * whole one gives the same text, or stops.
 */
export function recordReader(path: string, name: string, shown?: string) {
  let checked: string[] | undefined;

  async function* chunks(signal: AbortSignal): AsyncGenerator<Uint8Array> {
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
  }

  return async function* (signal: AbortSignal): AsyncGenerator<MessageRecord> {
    const splitter = new RecordSplitter(name, /\.(jsonl|ndjson)$/i.test(name));
    const decode = textFileDecoder((line, problem) => located({ name, line }, `this ${problem}. ${saveAsUtf8}`));
    if (shown === undefined) for await (const chunk of chunks(signal)) yield* splitter.push(decode(chunk, true));
    yield* splitter.push(shown ?? decode(new Uint8Array()));
    yield* splitter.end();
  };
}
