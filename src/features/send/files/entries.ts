/** Cuts what is to be sent into messages, by its kind: message files, a broker's XML export, or plain bodies. */
import path from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { concatBytes, toLatin1 } from '../../../base/bytes';
import { invalid, overLimit, QueuescopeError } from '../../../base/errors';
import { formatBytes } from '../../../base/text';
import { encodeUtf8 } from '../../../base/utf8';
import type { SchemaFormat } from '../../../model/body/schema';
import { JsonSource, located, maxMessageChars, tooLong, type SourceLine } from '../../../model/message/jsonSource';
import { emptyMessage, type Body } from '../../../model/message/message';
import {
  parseMessageObject,
  parseMessageText,
  type ParsedMessage,
  type TemplateValues,
} from '../../../model/message/readMessage';
import { startsXmlExport } from '../../../transport/core/xmlExportStart';
import { compactJson } from '../bodies/bodyTab';
import { chunkReader, firstChunk, textChunks, type Chunks } from './chunks';
import { RecordSplitter } from './recordSplitter';
import { regularFile, workspaceFile } from './workspaceFile';

export const maxBodyFileBytes = 256 * 1024 * 1024;

/** Says that the input holds bodies, and no headers. Without `bytes` they go as text, unless the file is binary. */
export interface AsBodies {
  as?: 'body' | 'lines';
  bytes?: boolean;
  /** Each body is JSON, to be sent as this Protobuf or Avro type. */
  type?: string;
  format?: SchemaFormat;
  schema?: string;
}

/** `picked` says that the user chose the file in a dialog, so it may lie outside the workspace. `shown` is its text in an editor. */
export type MessageInput = AsBodies &
  ({ file: string; picked?: boolean; shown?: string } | { text: string; name?: string } | { message: unknown });

export interface Entry {
  place: SourceLine | null;
  /** What a later reading must find again. */
  content?: string | Uint8Array;
  parse(template: TemplateValues): ParsedMessage;
}

type BodyForm = 'text' | 'bytes' | 'json';

interface Source {
  name: string;
  bytes(signal: AbortSignal): Chunks<Uint8Array>;
  text(signal: AbortSignal, nextStep?: string): Chunks<string>;
}

export interface OpenInput {
  entries: (signal: AbortSignal) => Chunks<Entry>;
  /** The folders from which a `body.file` is looked for. */
  bases: readonly string[];
  /** What its start shows it to be. `text` may be a message file. */
  looksLike: 'text' | 'binary' | 'export';
}

const messageFileName = /\.(message\.json|messages\.jsonl)$/i;
export const isMessageFile = (name: string): boolean => messageFileName.test(name);
export const holdsLines = (name: string): boolean => /\.(jsonl|ndjson)$/i.test(name);

/** `redirected` says that a message is not going to the queues that it names, so one copy of it is enough. */
export async function openInput(
  input: MessageInput,
  { folders, redirected }: { folders: readonly string[]; redirected?: boolean },
  signal: AbortSignal,
): Promise<OpenInput> {
  if ('message' in input) {
    if (input.as) throw invalid('With "as", give a file, or "message" as text.');
    // The caller keeps its object, and could change it between the check and the send.
    const copy: unknown = JSON.parse(JsonSource.of(input.message).text);
    const entries = (): Entry[] => [{ place: null, parse: (template) => parseMessageObject(copy, template) }];
    return { entries, bases: folders, looksLike: 'text' };
  }
  let source: Source;
  let bases = folders;
  if ('file' in input) {
    const name = path.basename(input.file);
    const file = await (input.picked ? regularFile(input.file) : workspaceFile(input.file, folders));
    if (input.as === 'body' && file.size > maxBodyFileBytes)
      throw overLimit(`${name} is over the limit of ${formatBytes(maxBodyFileBytes)} for one body.`);
    bases = [path.dirname(file.path), ...folders];
    source = input.shown === undefined ? fileSource(file.path, name) : textSource(input.shown, name);
  } else source = textSource(input.text, input.name ?? 'The message');
  const looksLike = kindOf((await firstChunk(source.bytes(signal))) ?? new Uint8Array());
  const { as, type, bytes = looksLike === 'binary' && as === 'body' && !type } = input;
  const form: BodyForm = type ? 'json' : bytes ? 'bytes' : 'text';

  function entries(signal: AbortSignal): Chunks<Entry> {
    if (as === 'body') return wholeBody(source, form, signal);
    if (as === 'lines') return lineBodies(source, form, signal);
    if (looksLike === 'export') return exported(source, !redirected, signal);
    if (!('text' in input)) return withAsHint(records(source, signal), source.name);
    const place = { name: source.name, line: 1 };
    return [{ place, parse: (template) => parseMessageText(input.text, place, template) }];
  }
  return { entries, bases, looksLike };
}

function fileSource(file: string, name: string): Source {
  const bytes = chunkReader(file, name);
  return { name, bytes, text: (signal, nextStep) => textChunks(bytes(signal), name, nextStep) };
}

function textSource(text: string, name: string): Source {
  return { name, bytes: () => [encodeUtf8(text)], text: () => [text] };
}

const binarySign = /[\0-\x08\x0e-\x1a\x1c-\x1f]/; // eslint-disable-line no-control-regex

function kindOf(chunk: Uint8Array): OpenInput['looksLike'] {
  const start = chunk.subarray(0, 4096);
  const encoding = getBOMEncoding(start);
  if (startsXmlExport(new TextDecoder(encoding ?? 'utf-8').decode(start))) return 'export';
  return !encoding && binarySign.test(toLatin1(start)) ? 'binary' : 'text';
}

async function* records(source: Source, signal: AbortSignal): AsyncGenerator<Entry> {
  const splitter = new RecordSplitter(source.name, holdsLines(source.name));
  const entryOf = ({ text, place }: { text: string; place: SourceLine }): Entry => ({
    place,
    content: text,
    parse: (template) => parseMessageText(text, place, template),
  });
  for await (const chunk of source.text(signal)) for (const record of splitter.push(chunk)) yield entryOf(record);
  for (const record of splitter.end()) yield entryOf(record);
}

/** A file of another name, whose very first message is wrong, more likely holds bodies. */
async function* withAsHint(entries: AsyncGenerator<Entry>, name: string): AsyncGenerator<Entry> {
  const hinted = (cause: unknown) =>
    cause instanceof QueuescopeError && cause.kind === 'invalid-input'
      ? invalid(cause.message, { nextStep: 'If it is no message file, give "as": "body" or "lines".', cause })
      : cause;
  const withHint = (entry: Entry): Entry => ({
    ...entry,
    parse(template) {
      try {
        return entry.parse(template);
      } catch (cause) {
        throw hinted(cause);
      }
    },
  });
  let isFirst = !isMessageFile(name);
  try {
    for await (const entry of entries) {
      const given = isFirst ? withHint(entry) : entry;
      isFirst = false;
      yield given;
    }
  } catch (cause) {
    throw isFirst ? hinted(cause) : cause;
  }
}

function bodyEntry(place: SourceLine, content: string | Uint8Array, form: BodyForm): Entry {
  const bodyOf = (): Body => {
    if (typeof content !== 'string') return { kind: 'bytes', bytes: content };
    if (form === 'bytes') return { kind: 'bytes', bytes: encodeUtf8(content) };
    return { kind: 'text', text: form === 'json' ? compactJson(content, place) : content };
  };
  return { place, content, parse: () => ({ ...emptyMessage(), durable: true, body: bodyOf() }) };
}

async function* wholeBody(source: Source, form: BodyForm, signal: AbortSignal): AsyncGenerator<Entry> {
  const all = async <T>(chunks: Chunks<T>) => {
    const parts: T[] = [];
    for await (const chunk of chunks) parts.push(chunk);
    return parts;
  };
  const content =
    form === 'bytes'
      ? concatBytes(await all(source.bytes(signal)))
      : (await all(source.text(signal, 'Save the file with the encoding UTF-8, or send it as bytes.'))).join('');
  if (content.length > 0) yield bodyEntry({ name: source.name, line: 1 }, content, form);
}

/** A blank line is no message. A broken payload may be meant, but what only wraps the payloads is not. */
async function* lineBodies(source: Source, form: BodyForm, signal: AbortSignal): AsyncGenerator<Entry> {
  let [line, rest, afterReturn] = [1, '', false];
  const isJson = holdsLines(source.name);
  function* ended(): Generator<Entry> {
    // A byte order mark stands in the middle of files that were joined end to end.
    const text = rest.replace(/^\ufeff/, '');
    const place = { name: source.name, line };
    if (isJson && /^\s*(\[\s*$|\/\/|```)/.test(text))
      throw located(place, 'this is no JSON value, and in JSON Lines each line is one. Remove it, or send one body.');
    if (text.trim() !== '') yield bodyEntry(place, text, form);
    [line, rest] = [line + 1, ''];
  }
  for await (const chunk of source.text(signal)) {
    for (const [at, part] of (afterReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n?|\n/).entries()) {
      if (at > 0) yield* ended();
      rest += part;
      if (rest.length > maxMessageChars) throw located({ name: source.name, line }, tooLong, 'limit');
    }
    afterReturn = chunk.endsWith('\r');
  }
  yield* ended();
}

async function* exported(source: Source, toEachQueue: boolean, signal: AbortSignal): AsyncGenerator<Entry> {
  const [{ readXmlExport }, { fromExport }] = await Promise.all([
    import('../../../transport/core/xmlExport'),
    import('../../../transport/core/xmlMessage'),
  ]);
  for await (const element of readXmlExport(source.text(signal), source.name, 1.5 * maxBodyFileBytes)) {
    const { place, addresses } = element;
    const message = fromExport(element);
    for (const address of addresses.length === 0 ? [null] : addresses.slice(0, toEachQueue ? undefined : 1))
      yield { place, content: JSON.stringify([address, element]), parse: () => ({ ...message, address }) };
  }
}
