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

/** Streams the messages of one file. Every reading after the first whole one gives the same text, or stops. */
export class RecordFile {
  private contentHashes: string[] | undefined;

  /** `shown` is read in place of what is on disk. */
  constructor(
    private readonly path: string,
    private readonly name: string,
    private readonly shown?: string,
  ) {}

  async *records(signal: AbortSignal): AsyncGenerator<MessageRecord> {
    const splitter = new RecordSplitter(this.name, /\.(jsonl|ndjson)$/i.test(this.name));
    if (this.shown !== undefined) {
      yield* splitter.push(this.shown);
      yield* splitter.end();
      return;
    }
    const decode = textFileDecoder((line, problem) =>
      located({ name: this.name, line }, `this ${problem}. ${saveAsUtf8}`),
    );
    for await (const chunk of this.chunks(signal)) yield* splitter.push(decode(chunk, true));
    yield* splitter.push(decode(new Uint8Array()));
    yield* splitter.end();
  }

  private async *chunks(signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const contentHashes: string[] = [];
    try {
      for await (const chunk of createReadStream(this.path, { highWaterMark: chunkBytes }) as AsyncIterable<Buffer>) {
        if (signal.aborted) throw cancelled();
        const contentHash = createHash('sha256').update(chunk).digest('base64');
        if (this.contentHashes && this.contentHashes[contentHashes.length] !== contentHash)
          throw changedSinceCheck(this.name);
        contentHashes.push(contentHash);
        yield chunk;
      }
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
    if (this.contentHashes && this.contentHashes.length !== contentHashes.length) throw changedSinceCheck(this.name);
    this.contentHashes = contentHashes;
  }
}
