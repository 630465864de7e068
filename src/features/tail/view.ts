import type { BodyReader } from '../../model/body/reader';
import { bodySnippet } from '../../model/body/snippet';
import { mayBeUnspelt } from '../../model/body/unspelt';
import { valueJson } from '../../model/body/value';
import type { Tailing, TailPlan } from '../../model/capabilities/tailing';
import type { ConnectionProfile } from '../../model/connection/profile';
import { toQueuescopeError } from '../../base/errors';
import { type Body, emptyMessage, isBodyCut, type Message, type MessageRow } from '../../model/message/message';
import { idText, valueText } from '../../model/message/valueText';
import { isHiddenBody } from '../../model/masking/hiddenBody';
import { mask } from '../../model/masking/structure';
import { faultOf, treesOf, whyUndecoded } from '../../model/path/fields';
import { excerptAround } from '../../model/view/excerpt';
import { formatBytes } from '../../base/text';
import { Redactor, type ShownMessage, type ShownRow } from '../../engine/reads/shown';
import { type TailedMessage, tailLimits } from './buffer';
import { strictest } from './permission';
import { startOf } from '../bodies';

export interface TailRow {
  number: number;
  time: number;
  row: ShownRow;
  /** Under a filter. */
  found?: TailMatch;
}

/** It has no `match` where masking hides that. */
export interface TailMatch {
  text: string;
  match?: [start: number, end: number];
}

/** A body of bytes can be decoded only where it is whole, so more of it is read than is shown. */
const previewLength = { chars: 256, bytes: 16 * 1024 };

/** `unread`: its body could not be searched. */
type Verdict = TailMatch | 'unread' | null;

/** Arrivals as one profile's rules let them be seen. Each is decoded when it is first drawn, and not as it arrives. */
export class TailView {
  private readonly redactor: Redactor;
  private readonly rows = new WeakMap<TailedMessage, ShownRow>();
  private readonly verdicts = new WeakMap<TailedMessage, { term: string; match: Verdict }>();

  constructor(
    readonly profile: ConnectionProfile,
    readonly reader: BodyReader,
    plan: TailPlan,
    private readonly tailing: Pick<Tailing, 'decode'>,
    private readonly refOf: (arrival: TailedMessage) => string,
  ) {
    this.redactor = new Redactor(profile, strictest(profile, plan.address, plan.queues), reader);
  }

  /** Otherwise a filter sees only the masked start of a body. */
  get searchesWholeBodies(): boolean {
    return this.redactor.visibility === 'exact';
  }

  row(arrival: TailedMessage): TailRow {
    const row =
      this.rows.get(arrival) ?? this.redactor.row(this.read(arrival).row, this.refOf(arrival), previewLength.chars);
    this.rows.set(arrival, row);
    return { number: arrival.number, time: arrival.time, row };
  }

  message(arrival: TailedMessage): ShownMessage {
    return this.redactor.message({ ...this.read(arrival), raw: null, join: 'matched' }, this.refOf(arrival));
  }

  /** `term` is in lower case. `null` where the message does not hold it. */
  match(arrival: TailedMessage, term: string): Verdict {
    const known = this.verdicts.get(arrival);
    if (known?.term === term) return known.match;
    const match = this.find(arrival, term);
    this.verdicts.set(arrival, { term, match });
    return match;
  }

  private find(arrival: TailedMessage, term: string): Verdict {
    const { row } = this.row(arrival);
    const excerptOf = (text: string | null | undefined) => {
      const at = text?.toLowerCase().indexOf(term) ?? -1;
      return text && at >= 0 ? excerptAround(text, [at, at + term.length]) : undefined;
    };
    const listed = [
      row.preview && textOf(row.preview.body),
      ...row.properties.map(({ name, value }) => `${name}=${valueText(value)}`),
      ...[idText(row.correlationId), idText(row.messageId), row.subject, row.groupId],
    ];
    const found = listed.map(excerptOf).find(Boolean);
    if (found) return found;
    if (!row.preview) return 'unread';
    if (!this.searchesWholeBodies) return isHiddenBody(row.preview.body) ? 'unread' : null;
    const { row: plain, message } = this.read(arrival);
    const cut = isBodyCut(message);
    const decoded = this.reader.read(message, { cut });
    const { text, bytes } = decoded;
    const fields = text === null ? treesOf(decoded).map(({ value }) => valueJson(value)) : [];
    // A binary format mostly holds its strings as UTF-8, whether or not its type is known.
    const texts = text === null ? [...fields, bytes && new TextDecoder().decode(bytes)] : [text];
    if (!texts.some(excerptOf)) {
      const mayHide = whyUndecoded(decoded) !== null && mayBeUnspelt(term);
      return cut || faultOf(decoded) || mayHide ? 'unread' : null;
    }
    // An excerpt is masked for everyone, as a preview is.
    const { preview } = this.redactor.row({ ...plain, preview: { body: message.body, cut } }, '', Infinity);
    return excerptOf(preview && textOf(preview.body)) ?? { text: mask };
  }

  private read({ number, bytes, size }: TailedMessage): { row: MessageRow; message: Message; notice: string | null } {
    let decoded: ReturnType<Tailing['decode']>;
    let notice =
      bytes.length < size
        ? `It is ${formatBytes(size)}, and a tail keeps no body of a message over ${formatBytes(tailLimits.messageBytes)}.`
        : null;
    try {
      decoded = this.tailing.decode(bytes, size);
      notice ??= decoded.notice ?? null;
    } catch (error) {
      decoded = { message: { ...emptyMessage(), incomplete: 'cut' }, origin: null };
      notice = toQueuescopeError(error).problem;
    }
    const { message, origin } = decoded;
    const { address, messageId, correlationId, groupId, subject, replyTo, contentType, body } = message;
    const { priority, durable, timestamp, expiration, properties, annotations } = message;
    const row: MessageRow = {
      ...{ address, messageId, correlationId, groupId, subject, replyTo, contentType },
      ...{ priority, durable, timestamp, expiration, properties, annotations, origin, size },
      brokerId: String(number),
      protocol: null,
      redelivered: null,
      bodyKind: notice === null ? body.kind : null,
      preview: notice === null ? startOf(body, 'bytes' in body ? previewLength.bytes : previewLength.chars) : null,
    };
    if (message.incomplete) notice ??= 'The broker delivered only part of this message.';
    return { row, message, notice };
  }
}

/** Of a masked preview. */
function textOf(body: Body): string {
  if (isHiddenBody(body)) return '';
  return body.kind === 'text' ? body.text : bodySnippet(body, tailLimits.messageBytes);
}
