import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cancelled, QueuescopeError } from '../../../base/errors';
import { located } from '../../../model/message/jsonSource';
import { RecordSplitter, type MessageRecord } from './recordSplitter';
import { encodingOf } from '../../../base/textFile';
import { unreadable } from './workspaceFile';

const chunkBytes = 256 * 1024;

export function changedSinceCheck(name: string): QueuescopeError {
  return new QueuescopeError('unsafe', `${name} changed after it was checked.`, {
    nextStep: 'Nothing more of it was sent.',
  });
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
    let decoders: Record<'strict' | 'lenient', InstanceType<typeof TextDecoder>> | undefined;
    let line = 1;
    for await (const chunk of this.chunks(signal)) {
      const encoding = encodingOf(chunk);
      decoders ??= { strict: new TextDecoder(encoding, { fatal: true }), lenient: new TextDecoder(encoding) };
      const options = { stream: chunk.length > 0 };
      // The strict decoder says that a byte is wrong, and the lenient one where.
      const text = decoders.lenient.decode(chunk, options);
      try {
        decoders.strict.decode(chunk, options);
      } catch {
        line += countLines(text.slice(0, text.indexOf('\ufffd')));
        throw located(
          { name: this.name, line },
          `this is not valid ${decoders.strict.encoding.toUpperCase()} text. Save the file with the encoding UTF-8.`,
        );
      }
      line += countLines(text);
      yield* splitter.push(text);
    }
    yield* splitter.end();
  }

  /** Ends with an empty chunk. */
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
    yield new Uint8Array();
  }
}

function countLines(text: string): number {
  return text.split('\n').length - 1;
}
