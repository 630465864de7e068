import { createHash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { cancelled, invalid, overLimit, type QueuescopeError, toQueuescopeError, unsafe } from '../../../base/errors';
import type { BodyReader } from '../../../model/body/reader';
import type { BodyEncoding } from '../../../model/message/bodyEncoding';
import { located } from '../../../model/message/jsonSource';
import { bytesBody, requireWhole, type Body, type Message, type OutgoingMessage } from '../../../model/message/message';
import { toMessageFile } from '../../../model/message/messageFile';
import { maskedBodyRefusal, type ParsedMessage } from '../../../model/message/readMessage';
import { yielder } from '../../../base/yielding';
import { formatBytes } from '../../../base/text';
import { changedSinceCheck } from './chunks';
import { maxBodyFileBytes, openInput, type Entry, type MessageInput } from './entries';
import { regularFile, unreadable, workspaceFile, type FoundFile } from './workspaceFile';

const mostKept = 10;

export interface CheckOptions {
  /** The workspace's folders. */
  folders: readonly string[];
  /** For a body that is to be encoded. */
  reader: () => Promise<BodyReader>;
  /** Overrides the address of every message. */
  address?: string;
  /** Gives a message the address that it is to go to, where `address` does not. */
  addressOf?: (message: OutgoingMessage) => string | null;
  /** How many times the whole input is sent. */
  repeat?: number;
  /** Sees each message of the first round as it is checked, without a `file` body. What it throws gets the line. */
  inspect?: (message: OutgoingMessage) => void;
}

export interface CheckedMessages {
  /** With repeats. */
  count: number;
  repeat: number;
  /** A hash of the text of a file's messages, to detect a later change. */
  contentHash: string;
  /** How many go to each address in one round, with `null` for those that name none. */
  addresses: Map<string | null, number>;
  /** Reads them again, in order and one at a time, and stops if a file has changed since the check. */
  messages(signal: AbortSignal): AsyncGenerator<OutgoingMessage>;
  /** The same for the first `rounds`, without reading `file` bodies, and with the line that each stands on. */
  envelopes(rounds: number, signal: AbortSignal): AsyncGenerator<{ message: ParsedMessage; label: string }>;
}

/** One line of a `.messages.jsonl` file. */
export function messageLine(message: Message): string {
  return `${JSON.stringify(toMessageFile(message))}\n`;
}

/** The file that a message's `body.file` names, if it may be sent. */
export async function findBodyFile(name: string, folders: readonly string[], bases: readonly string[]) {
  const file = await workspaceFile(name, folders, bases);
  if (file.size <= maxBodyFileBytes) return file;
  throw overLimit(`The body file ${name} is over the limit of ${formatBytes(maxBodyFileBytes)}.`);
}

/** Reads all of the input before anything is sent, in memory that does not grow with its length. */
export async function checkMessages(
  input: MessageInput,
  options: CheckOptions,
  signal: AbortSignal,
): Promise<CheckedMessages> {
  const { folders, address, repeat = 1, inspect } = options;
  const redirected = (address ?? options.addressOf) !== undefined;
  const { entries, bases } = await openInput(input, { folders, redirected }, signal);
  const bodyFiles = new Map<string, FoundFile>();
  const findBody = async (name: string) => {
    const file = bodyFiles.get(name) ?? (await findBodyFile(name, folders, bases));
    bodyFiles.set(name, file);
    return file;
  };
  const seed = randomBytes(16).toString('hex');
  const parse = (entry: Entry, index: number): ParsedMessage => {
    const message = entry.parse({ index, uuid: uuidOf(seed, index), now: Date.now() });
    const { type, format, schema } = input;
    if (type) message.bodyEncoding = { packing: message.bodyEncoding?.packing, type, format, schema };
    return { ...message, address: address ?? options.addressOf?.(message) ?? message.address };
  };
  // One reading of the schemas serves the check and the send.
  let encoder: ReturnType<typeof loadEncoder> | undefined;
  const encoded = async (body: Body, encoding: BodyEncoding) =>
    (await (encoder ??= loadEncoder(options)))(body, encoding);

  const addresses = new Map<string | null, number>();
  const hash = createHash('sha256');
  let count = 0;
  for await (const entry of entries(signal)) {
    hash.update(entry.content ?? '').update('\n');
    const { bodyFile, bodyEncoding, ...message } = parse(entry, count++);
    try {
      const refusal = maskedBodyRefusal({ ...message, bodyEncoding });
      if (refusal) throw refusal;
      requireWhole(message);
      if (bodyFile !== undefined) await findBody(bodyFile);
      if (bodyEncoding) message.body = await encoded(message.body, bodyEncoding);
      inspect?.(message);
    } catch (cause) {
      const error = toQueuescopeError(cause);
      throw entry.place ? located(entry.place, error.message, error.kind) : error;
    }
    addresses.set(message.address, (addresses.get(message.address) ?? 0) + 1);
  }
  if (count === 0) throw invalid(`${'file' in input ? input.file : 'The text'} holds no message.`);

  async function* envelopes(rounds: number, signal: AbortSignal) {
    // A short input is not read from disk again for each repeat.
    const kept: Entry[] | undefined = count <= mostKept && rounds > 1 ? [] : undefined;
    const yieldIfDue = yielder(signal);
    for (let round = 0, index = 0; round < rounds; round++) {
      for await (const entry of round > 0 && kept ? kept : entries(signal)) {
        if (round === 0) kept?.push(entry);
        await yieldIfDue();
        if (signal.aborted) throw cancelled();
        const message = parse(entry, index++);
        if (!addresses.has(message.address)) throw addressVaries();
        const line = ('file' in input || count > 1) && entry.place ? `line ${entry.place.line}` : 'the message';
        yield { message, label: repeat > 1 ? `${line}, round ${round + 1}` : line };
      }
    }
  }

  async function* messages(signal: AbortSignal): AsyncGenerator<OutgoingMessage> {
    for await (const envelope of envelopes(repeat, signal)) {
      const { bodyFile, bodyEncoding, ...message } = envelope.message;
      if (bodyEncoding) message.body = await encoded(message.body, bodyEncoding);
      if (bodyFile !== undefined)
        message.body = bytesBody(await readBody(await findBody(bodyFile), bodyFile), message.contentType);
      yield message;
    }
  }
  return { count: count * repeat, repeat, contentHash: hash.digest('hex'), addresses, messages, envelopes };
}

async function loadEncoder(options: CheckOptions) {
  const [{ encodeBody }, reader] = await Promise.all([import('../bodies/encodedBody'), options.reader()]);
  return (body: Body, encoding: BodyEncoding): Body => ({ kind: 'bytes', bytes: encodeBody(reader, body, encoding) });
}

/** Random, yet the same at each reading, so that what is sent has the ids that were previewed. */
function uuidOf(seed: string, index: number): string {
  const hex = createHash('sha256').update(`${seed} ${index}`).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** An address that the confirmation did not name must get nothing. */
function addressVaries(): QueuescopeError {
  return unsafe('The template gives another address than it did when it was checked.', 'Use a fixed address.');
}

async function readBody(file: FoundFile, name: string): Promise<Uint8Array> {
  const unchanged = async () => {
    const now = await regularFile(file.path, name);
    if (now.path !== file.path || now.stamp !== file.stamp) throw changedSinceCheck(name);
  };
  await unchanged();
  const bytes = await readFile(file.path).catch((cause: unknown) => Promise.reject(unreadable(name, cause)));
  await unchanged();
  return bytes;
}
