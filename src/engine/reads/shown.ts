import type { Decoded } from '../../model/body/decoded';
import type { BodyReader } from '../../model/body/reader';
import type { OpenedMessage } from '../../model/capabilities/browsing';
import { allows } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { createMasker } from '../../model/masking/masker';
import { keysFor, maskingFor } from '../../model/message/businessKeys';
import type { Message, MessageRow } from '../../model/message/message';
import type { RawSection } from '../../model/message/rawMetadata';
import type { FieldTree } from '../../model/path/select';

declare const throughReadAccess: unique symbol;

/** Content as this user may see it. Only this file creates values of this type. */
export type Shown<T> = T & { readonly [throughReadAccess]: true };

export type ShownRow = Shown<MessageRow & { ref: string }>;

export type ShownMessage = Shown<
  Pick<OpenedMessage, 'message' | 'join' | 'notice'> & {
    ref: string;
    /** The connection's name. */
    connection: string;
    queue: string;
    row: MessageRow;
    /** Whether this user sees masked values. */
    masked: boolean;
  }
>;

/** `ids`: ids, times and sizes alone. */
export type Visibility = 'ids' | 'masked' | 'exact';

export function visibilityOf(profile: ConnectionProfile, queue: string): Visibility {
  return allows(profile, queue, 'content') ? 'exact' : allows(profile, queue, 'payload') ? 'masked' : 'ids';
}

/** Applies one connection's access and masking rules to the messages of one queue. Bodies of bytes need the reader. */
export class Redactor {
  readonly visibility: Visibility;
  private readonly masker;
  /** By origin. */
  private readonly keys = new Map<string, string[]>();

  constructor(
    private readonly profile: ConnectionProfile,
    private readonly queue: string,
    private readonly reader?: BodyReader,
  ) {
    this.visibility = visibilityOf(profile, queue);
    this.masker = createMasker(maskingFor(profile, queue), reader);
  }

  /** A row's preview is masked for everyone: it is on screen without anyone having asked to read it. */
  row(row: MessageRow, ref: string, mostChars?: number): ShownRow {
    const masked = this.masker.row(row, mostChars);
    const hidden = { properties: [], annotations: [], preview: null, subject: null, replyTo: null };
    const shown: MessageRow = {
      exact: { ...row, preview: masked.preview },
      masked: { ...masked, groupId: null },
      ids: { ...masked, groupId: null, ...hidden },
    }[this.visibility];
    const keys = this.keysFrom(row.origin?.queue ?? '');
    return { ...shown, ref, ...(keys.length > 0 && { keys }) } as ShownRow;
  }

  private keysFrom(origin: string): string[] {
    // A tail's reader follows the rule of any queue on its address.
    const keys = this.keys.get(origin) ?? this.reader?.rule?.keys ?? keysFor(this.profile, this.queue, origin);
    this.keys.set(origin, keys);
    return keys;
  }

  message({ row, message, join, notice }: OpenedMessage, ref: string): ShownMessage {
    const masked = this.visibility !== 'exact';
    const shown = this.whole(message);
    const { profile, queue } = this;
    const result = { ref, connection: profile.name, queue, row: this.row(row, ref), message: shown, join, notice };
    return { ...result, masked } as typeof result & ShownMessage;
  }

  rawMetadata(sections: RawSection[]): Shown<RawSection[]> {
    const masked = ({ title, fields }: RawSection) => ({
      title,
      fields: fields.map((field) => this.masker.raw(field)),
    });
    return (this.visibility === 'exact' ? sections : sections.map(masked)) as Shown<RawSection[]>;
  }

  /** One of a body's trees as this user may have it, or `null` where none of it may show. */
  fields(decoded: Decoded, tree: FieldTree): FieldTree | null {
    return this.visibility === 'exact' ? tree : this.masker.fields(decoded, tree);
  }

  /** A whole message as this user may have it, on screen or in a file. */
  whole(message: Message): Message {
    if (this.visibility === 'exact') return message;
    const masked = this.masker.message(message);
    return masked.groupId === null ? masked : { ...masked, groupId: null, incomplete: 'masked' };
  }
}
