/** Encoded messages one after another, each behind a header of four 32-bit numbers: item, queue, length and CRC-32. */
import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { open, truncate, writeFile } from '../../base/patientFiles';
import { QueuescopeError } from '../../base/errors';

export interface CopiedMessage {
  /** Its place in the plan of the job that removed it. */
  item: number;
  /** Its queue's place among those of the copy. */
  queue: number;
  raw: Uint8Array;
}

const headerBytes = 16;
const bufferBytes = 1024 * 1024;

export class CopyWriter {
  private buffered: Uint8Array[] = [];
  private flushed: number;

  private constructor(
    private readonly file: FileHandle,
    public bytes: number,
    public messages: number,
  ) {
    this.flushed = bytes;
  }

  /** Goes on after what the manifest counts. Anything beyond that was never finished. */
  static async open(path: string, { bytes, messages } = { bytes: 0, messages: 0 }): Promise<CopyWriter> {
    await writeFile(path, '', { flag: 'a', mode: 0o600 });
    await truncate(path, bytes);
    return new CopyWriter(await open(path, 'a'), bytes, messages);
  }

  async add({ item, queue, raw }: CopiedMessage): Promise<void> {
    const header = Buffer.alloc(headerBytes);
    [item, queue, raw.length, crc32(raw)].forEach((value, at) => header.writeUInt32BE(value, at * 4));
    this.buffered.push(header, raw);
    this.bytes += headerBytes + raw.length;
    this.messages++;
    if (this.bytes - this.flushed > bufferBytes) await this.flush();
  }

  /** Resolves once every message is on disk. */
  async finish(): Promise<void> {
    await this.flush();
    await this.file.datasync();
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private async flush(): Promise<void> {
    await this.file.appendFile(Buffer.concat(this.buffered.splice(0)));
    this.flushed = this.bytes;
  }
}

/** Rejects at the first message that is not as it was written. */
export async function* readCopy(path: string, bytes: number): AsyncGenerator<CopiedMessage> {
  const file = await open(path, 'r');
  try {
    let left = bytes;
    let buffer = Buffer.alloc(0);
    const take = async (length: number) => {
      if (length > buffer.length + left) throw damaged();
      while (buffer.length < length) {
        const more = Buffer.allocUnsafe(Math.min(left, Math.max(bufferBytes, length - buffer.length)));
        const { bytesRead } = await file.read(more, 0, more.length);
        if (bytesRead === 0) throw damaged();
        left -= bytesRead;
        buffer = Buffer.concat([buffer, more.subarray(0, bytesRead)]);
      }
      const taken = buffer.subarray(0, length);
      buffer = buffer.subarray(length);
      return taken;
    };
    while (buffer.length + left > 0) {
      const header = await take(headerBytes);
      const raw = await take(header.readUInt32BE(8));
      if (crc32(raw) !== header.readUInt32BE(12)) throw damaged();
      yield { item: header.readUInt32BE(0), queue: header.readUInt32BE(4), raw };
    }
  } finally {
    await file.close();
  }
}

function damaged(): QueuescopeError {
  return new QueuescopeError('storage', 'The safety copy is damaged, so it cannot be restored.');
}
