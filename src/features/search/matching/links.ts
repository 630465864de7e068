/** The values by which one message is tied to others. A value that masking would hide is none, for any user. */
import { createHash } from 'node:crypto';
import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { createMasker, type Masker } from '../../../model/masking/masker';
import { mask } from '../../../model/masking/structure';
import { keyName, keysFor, maskingFor } from '../../../model/message/businessKeys';
import { type Field, formerIdProperty } from '../../../model/message/message';
import { idText } from '../../../model/message/valueText';
import { textsAt, type Unread } from '../../../model/path/fields';
import { isPath, type JsonPath, parsePath } from '../../../model/path/jsonPath';
import { type Visibility, visibilityOf } from '../../../engine/reads/shown';
import type { Searchable } from './texts';

export interface Link {
  /** `id` is the message's own, or that of the one it is a copy of. */
  kind: 'id' | 'correlation' | 'trace' | 'key' | 'term';
  /** Of a key. */
  name?: string;
  /** Stands for the value, of which a scan meets too many to keep. */
  hash: number;
}

const traceName = /traceparent$|^diagnostic.id$/i;
const traceparent = /^[\da-f]{2}-(?!0{32})([\da-f]{32})-[\da-f]{16}-[\da-f]{2}/i;
/** Of one key of one message. */
const mostValues = 20;
const unlisted = { size: null, protocol: null, redelivered: null, bodyKind: null, preview: null };

const hashOf = (space: string, value: string) =>
  createHash('sha1').update(`${space} ${value}`).digest().readUIntBE(0, 6);

/** Ids, correlation ids and keys are compared with one another. Clients and brokers prefix an id as they see fit. */
const hashOfId = (id: string) => hashOf('id', id.replace(/^(ID:|AMQP_[A-Z_]+:)+/, ''));

/** Those that have the term in a property or their body share the first, and those that have it for an id the second. */
export function linksOfTerm(term: string): [Link, Link] {
  return [
    { kind: 'term', hash: hashOf('term', '') },
    { kind: 'term', hash: hashOfId(term) },
  ];
}

/** Reads the links of the messages of one queue. */
export class LinkReader {
  /** Why a key could not be read from the body of the last message. */
  unread: Unread | null = null;
  private readonly masker: Masker;
  private readonly visibility: Visibility;
  private readonly keys = new Map<string, { key: string; name: string; path: JsonPath | null }[]>();

  constructor(
    private readonly profile: ConnectionProfile,
    private readonly queue: string,
    reader: BodyReader,
  ) {
    this.masker = createMasker(maskingFor(profile, queue), reader);
    this.visibility = visibilityOf(profile, queue);
  }

  /** `decode` is called only where a key is in the body. */
  read(message: Searchable, decode: () => Decoded): Link[] {
    this.unread = null;
    const keys = this.visibility === 'exact' ? this.keysOf(message) : [];
    const isLink = ({ name, cut }: Field) =>
      !cut && (name === formerIdProperty || traceName.test(name) || keys.some(({ key }) => key === name));
    const fields = this.visibility === 'ids' ? [] : [...message.properties, ...message.annotations].filter(isLink);
    const seen = this.masker.row({ ...message, ...unlisted, properties: fields, annotations: [] });
    const links: Link[] = [];
    const add = (link: Omit<Link, 'hash'>, value: string | null | undefined, hash = hashOfId) => {
      if (value?.trim() && !value.includes(mask)) links.push({ ...link, hash: hash(value) });
    };
    const valueOf = (name: string) => idText(seen.properties.find((field) => field.name === name)?.value ?? null);

    add({ kind: 'id' }, idText(seen.messageId));
    add({ kind: 'id' }, valueOf(formerIdProperty));
    // A broker's ids are its own, so the time keeps another broker's apart.
    for (const id of message.messageId ? [] : [seen.brokerId, seen.origin?.brokerId])
      add({ kind: 'id' }, id, (each) => hashOf('stored', `${each} ${message.timestamp || 0}`));
    add({ kind: 'correlation' }, idText(seen.correlationId));
    for (const { name, value } of seen.properties) {
      const id = traceName.test(name) ? traceparent.exec(idText(value) ?? '')?.[1] : undefined;
      add({ kind: 'trace' }, id, (each) => hashOf('trace', each.toLowerCase()));
    }
    for (const { key, name, path } of keys) {
      // A small number is as likely a customer's as an order's, so it links only under one name.
      const hash = (value: string) => (/^\d{1,3}$/.test(value) ? hashOf(name.toLowerCase(), value) : hashOfId(value));
      for (const value of path ? this.valuesAt(decode(), path) : [valueOf(key)])
        add({ kind: 'key', name }, value, hash);
    }
    return links;
  }

  private valuesAt(decoded: Decoded, path: JsonPath): (string | null)[] {
    const texts = textsAt(decoded, path, (tree) => this.masker.fields(decoded, tree));
    if (typeof texts !== 'string') return texts.slice(0, mostValues);
    this.unread ??= texts;
    return [];
  }

  private keysOf({ origin }: Searchable) {
    const from = origin?.queue ?? '';
    let keys = this.keys.get(from);
    if (!keys) {
      const given = keysFor(this.profile, this.queue, from);
      keys = given.map((key) => ({ key, name: keyName(key) ?? key, path: isPath(key) ? parsePath(key) : null }));
      this.keys.set(from, keys);
    }
    return keys;
  }
}
