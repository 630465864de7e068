import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import type { Dialect, RowIdentity } from '../../../model/capabilities/scanning';
import { tryTo } from '../../../base/errors';
import { type Body, isBodyCut, type Message, type MessageRow } from '../../../model/message/message';
import { maskingFor } from '../../../model/message/businessKeys';
import { mayBeUnspelt } from '../../../model/body/unspelt';
import { faultOf, whyUndecoded } from '../../../model/path/fields';
import { type Excerpt, Excerpts } from '../matching/excerpt';
import { type FieldMatch, Matcher } from '../matching/matcher';
import type { Searchable } from '../matching/texts';
import { contentHashNow } from '../../../engine/reads/contentHash';
import { type Visibility, visibilityOf } from '../../../engine/reads/shown';
import type { Flaw, Hit, Item, SearchTask, Step } from '../threadProtocol';
import { wireFormOf } from '../../../transport/wireForm';
import { mayMatchJms, plainJmsBody } from './jmsPrefilter';
import { SectionOffsets } from './layout';
import { Linking } from './linking';
import { pathPrefilter, type PlainBody } from './pathPrefilter';
import { type Prefilter, prefiltersFor } from './prefilter';
import { decodingFlaw, note, type Work } from './work';

/** About what the objects of one hit take, beside its content. */
const overheadBytes = 2048;
/** The opening line of a hit needs no more of its body than this. */
const openingBytes = 8192;

/** Searches the messages of one queue. */
export class Searching implements Work {
  readonly mayRunAway: boolean;
  private readonly matcher: Matcher;
  private readonly excerpts: Excerpts;
  private readonly linking: Linking | undefined;
  private readonly prefilters: Prefilter[];
  private readonly mayMeetPath: ((body: PlainBody) => boolean) | undefined;
  private readonly layout = new SectionOffsets();
  private readonly visibility: Visibility;
  private readonly readsBodies: boolean;
  /** Whether a body that was not decoded could hold what is looked for, though its bytes do not spell it. */
  private readonly needsDecoding: boolean;
  /** Why the body of the current message could not be read in full. */
  private flaw: Flaw | undefined;
  /** That body, once something has had to read it. */
  private body: Decoded | undefined;
  private isCut = false;
  private sought: SearchTask['sought'];

  constructor(
    private readonly task: SearchTask,
    private readonly dialect: Dialect,
    private readonly reader: BodyReader,
  ) {
    const { criteria, fields, profile, queue, address, links } = task;
    this.sought = task.sought;
    this.mayRunAway = criteria.mode === 'regex';
    this.matcher = new Matcher(criteria, fields, (message) => this.read(message));
    this.excerpts = new Excerpts(maskingFor(profile, queue), reader);
    this.linking = links && new Linking(task, links, reader, this.excerpts, (message) => this.read(message));
    this.prefilters = links ? [] : prefiltersFor(criteria, fields, address, reader);
    this.mayMeetPath = this.matcher.condition && pathPrefilter(this.matcher.condition, reader);
    this.visibility = visibilityOf(profile, queue);
    this.readsBodies = fields.includes('payload') || criteria.payload !== undefined;
    const { term, mode, payload } = criteria;
    const isUnspelt = (text?: string) => text !== undefined && mayBeUnspelt(text);
    this.needsDecoding = (fields.includes('payload') && (mode === 'regex' || isUnspelt(term))) || isUnspelt(payload);
  }

  visit(item: Item, step: Step): number {
    const known = item instanceof Uint8Array ? this.rowOfSought(item) : undefined;
    if (item instanceof Uint8Array && !known && !this.mayMatch(item as Buffer)) return 0;
    this.flaw = this.body = undefined;
    const hit = item instanceof Uint8Array ? this.whole(item, known) : 'row' in item ? this.listed(item.row) : null;
    const links = this.linking?.report(step);
    if (!hit) return this.flaw ? note(step, this.flaw) : 0;
    step.hits.push(links ? { ...hit, links } : hit);
    return hit.bytes;
  }

  /** Of several messages with the same bytes, the first stands for it. */
  private rowOfSought(raw: Uint8Array): MessageRow | undefined {
    const { sought } = this;
    if (sought?.raw.length !== raw.length || Buffer.compare(sought.raw, raw) !== 0) return undefined;
    this.sought = undefined;
    return sought.row;
  }

  private mayMatch(raw: Buffer): boolean {
    const { layout, prefilters, mayMeetPath } = this;
    try {
      if (prefilters.length === 0 && !mayMeetPath) return true;
      if (wireFormOf(raw) !== 'amqp') {
        const body = mayMeetPath && plainJmsBody(raw);
        return (!body || mayMeetPath(body)) && (prefilters.length === 0 || mayMatchJms(raw, prefilters, layout));
      }
      if (!layout.read(raw)) return true;
      const { bodyKind, content } = layout;
      const plain = bodyKind === 'text' || bodyKind === 'bytes';
      if (plain && this.readsBodies && this.dialect.mayBeCut?.(raw, content, bodyKind)) return true;
      for (const prefilter of prefilters) if (!prefilter.passes(raw, layout)) return false;
      if (!plain || !mayMeetPath) return true;
      return mayMeetPath(
        bodyKind === 'text' ? { text: raw.toString('latin1', content) } : { bytes: raw.subarray(content) },
      );
    } catch {
      // The decoder will say what is wrong with it.
      return true;
    }
  }

  private whole(raw: Uint8Array, known?: MessageRow): Hit | null {
    const message = this.decoded(raw);
    if (!message) return null;
    const hasBody = this.flaw === undefined;
    this.isCut = isBodyCut(message);
    const identity = known ?? this.dialect.identityOf?.(raw, message);
    const origin = identity?.origin ?? this.dialect.originOf(message);
    const { brokerId = '', secondId, timestamp = message.timestamp }: Partial<RowIdentity> = identity ?? {};
    const searchable = this.asSeen(Object.assign(message, { origin, brokerId, secondId, timestamp }));
    const found = this.match(searchable);
    if (!found) {
      // Follow reads a body only where a key is in it.
      const isRead = this.readsBodies || this.body !== undefined;
      if (!hasBody && !isRead) this.flaw = undefined;
      if (message.incomplete && isRead) this.flaw ??= 'cut';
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
    return { row, searched, bytes, excerpt: this.excerpt(found, searchable, row) };
  }

  /** A message with an unreadable body is still to be found by its id or a property, since it is one to repair. */
  private decoded(raw: Uint8Array): Message | null {
    try {
      return this.dialect.decode(raw);
    } catch (error) {
      this.flaw = decodingFlaw(error);
    }
    return tryTo(() => this.dialect.decodeHead?.(raw)) ?? null;
  }

  private listed(row: MessageRow): Hit | null {
    this.isCut = row.preview?.cut === true;
    const searchable = this.asSeen({ ...row, body: row.preview?.body ?? { kind: 'none' } });
    const found = this.match(searchable);
    if (!found) {
      const readsProperties = this.task.fields.includes('properties') || this.task.criteria.property !== undefined;
      // The walk has already said that a listing shows only the start of a body.
      if (this.isCut) this.flaw = undefined;
      if (readsProperties && row.properties.some(({ cut }) => cut)) this.flaw = 'cut';
      return null;
    }
    const bytes = overheadBytes + lengthOf(searchable.body);
    return { row, bytes, excerpt: this.excerpt(found, searchable, row) };
  }

  /** Without `content`, the search sees masked values only, so that hits cannot reveal a hidden one. */
  private asSeen(message: Searchable): Searchable {
    message.address ??= this.task.address;
    return this.visibility === 'exact' ? message : this.excerpts.masked(message);
  }

  private match(message: Searchable): FieldMatch | boolean {
    try {
      const found = (this.linking ?? this.matcher).match(message);
      if (!found && this.body) this.flaw ??= this.whyMissed(this.body) ?? undefined;
      return found;
    } catch (error) {
      // A regular expression can overflow the stack on a long text.
      if (!(error instanceof RangeError)) throw error;
      this.flaw = 'too-large';
      return false;
    }
  }

  /** Why it proves nothing that a body did not match. */
  private whyMissed(body: Decoded): Flaw | null {
    return this.matcher.whyUnread(body) ?? this.linking?.unread ?? (this.needsDecoding ? whyUndecoded(body) : null);
  }

  /** Gzip that ends early is searched as far as it goes. */
  private read(message: Searchable): Decoded {
    if (this.body) return this.body;
    this.body = this.reader.read(message, { cut: this.isCut });
    if (this.isCut || faultOf(this.body) !== 'gzip-broken') return this.body;
    this.flaw = 'gzip-broken';
    return (this.body = this.reader.read(message, { cut: true }));
  }

  private excerpt(found: FieldMatch | true, message: Searchable, row: MessageRow): Excerpt {
    if (found !== true) return this.excerpts.around(found, message, () => this.read(message));
    const { preview } = row;
    if (!preview || this.visibility === 'ids') return { field: null, text: '', match: null };
    const long = lengthOf(preview.body) > openingBytes;
    return this.excerpts.opening(
      long ? { ...row, preview: { body: shortened(preview.body, openingBytes), cut: true } } : row,
    );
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
