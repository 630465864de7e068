import { constants, gunzipSync } from 'node:zlib';
import type { Dialect } from '../../../model/capabilities/scanning';
import { isKind, tryTo } from '../../../base/errors';
import type { Body, Message, MessageRow } from '../../../model/message/message';
import { type Excerpt, Excerpts } from '../matching/excerpt';
import { type FieldMatch, Matcher } from '../matching/matcher';
import type { Searchable } from '../matching/texts';
import { maxUnpackedBytes } from '../../../model/body/gzip';
import { contentHashNow } from '../../../engine/reads/contentHash';
import { type Visibility, visibilityOf } from '../../../engine/reads/shown';
import type { Flaw, Hit, Item, SearchTask, Step } from '../threadProtocol';
import { wireFormOf } from '../../../transport/wireForm';
import { mayMatchJms } from './jmsPrefilter';
import { SectionOffsets } from './layout';
import { type Prefilter, prefiltersFor } from './prefilter';
import { note, type Work } from './work';

/** About what the objects of one hit take, beside its content. */
const overheadBytes = 2048;
/** The opening line of a hit needs no more of its body than this. */
const openingBytes = 2048;

/** Searches the messages of one queue. */
export class Searching implements Work {
  readonly mayRunAway: boolean;
  private readonly matcher: Matcher;
  private readonly excerpts: Excerpts;
  private readonly prefilters: Prefilter[];
  private readonly layout = new SectionOffsets();
  private readonly visibility: Visibility;
  private readonly readsBodies: boolean;
  /** Why the body of the current message could not be read in full. */
  private flaw: Flaw | undefined;

  constructor(
    private readonly task: SearchTask,
    private readonly dialect: Dialect,
  ) {
    const { criteria, fields, profile, queue, address } = task;
    this.mayRunAway = criteria.mode === 'regex';
    this.matcher = new Matcher(criteria, fields, (bytes) => this.unpack(bytes));
    this.excerpts = new Excerpts(profile.masking);
    this.prefilters = prefiltersFor(criteria, fields, address);
    this.visibility = visibilityOf(profile, queue);
    this.readsBodies = fields.includes('payload') || criteria.payload !== undefined;
  }

  visit(item: Item, step: Step): number {
    if (item instanceof Uint8Array && !this.mayMatch(item as Buffer)) return 0;
    this.flaw = undefined;
    const hit = item instanceof Uint8Array ? this.whole(item) : 'row' in item ? this.listed(item.row) : null;
    if (!hit) return this.flaw ? note(step, this.flaw) : 0;
    step.hits.push(hit);
    return hit.bytes;
  }

  private mayMatch(raw: Buffer): boolean {
    const { layout, prefilters } = this;
    try {
      if (prefilters.length === 0) return true;
      if (wireFormOf(raw) !== 'amqp') return mayMatchJms(raw, prefilters, layout);
      if (!layout.read(raw)) return true;
      const { bodyKind, content } = layout;
      const plain = bodyKind === 'text' || bodyKind === 'bytes';
      if (plain && this.readsBodies && this.dialect.mayBeCut?.(raw, content, bodyKind)) return true;
      for (const prefilter of prefilters) if (!prefilter.passes(raw, layout)) return false;
      return true;
    } catch {
      // The decoder will say what is wrong with it.
      return true;
    }
  }

  private whole(raw: Uint8Array): Hit | null {
    const message = this.decoded(raw);
    if (!message) return null;
    const hasBody = this.flaw === undefined;
    const identity = this.dialect.identityOf?.(raw, message);
    const origin = identity?.origin ?? this.dialect.originOf(message);
    const searchable = this.asSeen(Object.assign(message, { origin, brokerId: '' }));
    const found = this.match(searchable);
    if (!found) {
      if (!hasBody && !this.readsBodies) this.flaw = undefined;
      if (message.incomplete && this.readsBodies) this.flaw ??= 'cut';
      return null;
    }
    const { previewBytes } = this.task;
    const cut = Math.max(raw.length, lengthOf(message.body)) > previewBytes || itemsIn(message.body) > raw.length;
    const kept = cut ? { ...message, body: shortened(message.body, previewBytes) } : message;
    copyBytesWithin(kept);
    const { body, incomplete, contentEncoding, deliveryCount, userId, replyToGroupId, ...envelope } = kept;
    const shows = hasBody && (!cut || body.kind === 'text' || 'bytes' in body);
    const row: MessageRow = {
      ...envelope,
      address: envelope.address ?? this.task.address,
      brokerId: '',
      origin,
      size: raw.length,
      protocol: null,
      redelivered: null,
      bodyKind: hasBody ? body.kind : null,
      preview: shows ? { body, cut: lengthOf(body) < lengthOf(message.body) || incomplete === 'cut' } : null,
      ...identity,
    };
    const bytes =
      overheadBytes + (shows ? Math.max(lengthOf(body), raw.length - lengthOf(message.body) + lengthOf(body)) : 0);
    const searched = identity ? undefined : { message: kept, contentHash: contentHashNow(message) };
    return { row, searched, bytes, excerpt: this.excerpt(found, searchable, row, false) };
  }

  /** A message with an unreadable body is still to be found by its id or a property, since it is one to repair. */
  private decoded(raw: Uint8Array): Message | null {
    try {
      return this.dialect.decode(raw);
    } catch (error) {
      this.flaw = isKind(error, 'limit') ? 'unpacks-too-far' : 'undecodable';
    }
    return tryTo(() => this.dialect.decodeHead?.(raw)) ?? null;
  }

  private listed(row: MessageRow): Hit | null {
    const searchable = this.asSeen({ ...row, body: row.preview?.body ?? { kind: 'none' } });
    const found = this.match(searchable);
    if (!found) {
      const readsProperties = this.task.fields.includes('properties') || this.task.criteria.property !== undefined;
      this.flaw = readsProperties && row.properties.some(({ cut }) => cut) ? 'cut' : undefined;
      return null;
    }
    const bytes = overheadBytes + lengthOf(searchable.body);
    return { row, bytes, excerpt: this.excerpt(found, searchable, row, row.preview?.cut === true) };
  }

  /** Without `content`, the search sees masked values only, so that hits cannot reveal a hidden one. */
  private asSeen(message: Searchable): Searchable {
    message.address ??= this.task.address;
    return this.visibility === 'exact' ? message : this.excerpts.masked(message);
  }

  private match(message: Searchable): FieldMatch | boolean {
    try {
      return this.matcher.match(message);
    } catch (error) {
      // Deep JSON overflows the stack, and so can a regular expression on a long text.
      if (!(error instanceof RangeError)) throw error;
      this.flaw = 'too-deep';
      return false;
    }
  }

  private excerpt(found: FieldMatch | true, message: Searchable, row: MessageRow, isCut: boolean): Excerpt {
    if (found !== true) return this.excerpts.around(found, message, this.matcher, isCut);
    const { preview } = row;
    if (!preview || this.visibility === 'ids') return { field: null, text: '', match: null };
    const long = lengthOf(preview.body) > openingBytes;
    return this.excerpts.opening(
      long ? { ...row, preview: { body: shortened(preview.body, openingBytes), cut: true } } : row,
    );
  }

  /** Gives what there is of a body that is cut short, and the bytes themselves where they do not unpack. */
  private unpack(bytes: Uint8Array): Uint8Array {
    try {
      return gunzipSync(bytes, { maxOutputLength: maxUnpackedBytes, finishFlush: constants.Z_SYNC_FLUSH });
    } catch (error) {
      this.flaw = error instanceof RangeError ? 'gzip-limit' : 'gzip-broken';
      return bytes;
    }
  }
}

function lengthOf(body: Body): number {
  return body.kind === 'text' ? body.text.length : 'bytes' in body ? body.bytes.length : 0;
}

/** More than the message has bytes means that it came compressed. */
function itemsIn(body: Body): number {
  return body.kind === 'map' ? body.entries.length : body.kind === 'list' ? body.items.length : 0;
}

function shortened(body: Body, length: number): Body {
  if (body.kind === 'text') return { ...body, text: body.text.slice(0, length).replace(/[\ud800-\udbff]$/, '') };
  if ('bytes' in body) return { ...body, bytes: body.bytes.subarray(0, length) };
  if (body.kind === 'map') return { ...body, entries: [] };
  if (body.kind === 'list') return { ...body, items: [] };
  return body.kind === 'value' ? { ...body, value: { type: 'null' } } : body;
}

/** Decoded bytes are views of the socket's buffer, all of which would cross to the host with them. */
function copyBytesWithin(holder: object): void {
  const parts = holder as Record<string, unknown>;
  for (const key in parts) {
    const part = parts[key];
    if (part instanceof Uint8Array) parts[key] = new Uint8Array(part);
    else if (typeof part === 'object' && part !== null) copyBytesWithin(part);
  }
}
