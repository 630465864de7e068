/** The structures of OpenWire version 12, in loose encoding and without its cache. One table reads and writes them. */
import { overLimit } from '../../base/errors';
import { maxValueDepth } from '../../model/message/typedValue';
import { ByteReader, ByteWriter, toJavaUtf8 } from '../binary';

export interface Struct {
  type: number;
  fields: Wire[];
}
export type Wire = null | boolean | number | bigint | string | Uint8Array | Struct | Wire[];

export const types = {
  wireFormat: 1,
  brokerInfo: 2,
  connectionInfo: 3,
  sessionInfo: 4,
  consumerInfo: 5,
  producerInfo: 6,
  transactionInfo: 7,
  destinationInfo: 8,
  keepAlive: 10,
  shutdown: 11,
  remove: 12,
  connectionError: 16,
  dispatch: 21,
  ack: 22,
  response: 30,
  exception: 31,
  queue: 100,
  topic: 101,
  temporaryQueue: 102,
  temporaryTopic: 103,
  messageId: 110,
  transactionId: 111,
  connectionId: 120,
  sessionId: 121,
  consumerId: 122,
  producerId: 123,
} as const;

const message = 'izoooooosiszlbolsyyoozialszzallz';

/**
 * A letter for each field: `z` boolean, `b` byte, `i` int, `l` long, and the ones that may be null: `s` text,
 * `y` bytes, `o` structure, `a` list of structures, `t` error. A command starts with its id and whether it wants a reply.
 */
const layouts: Record<number, string> = {
  2: 'izosaszzzzzlss',
  3: 'izosssazzzzzs',
  4: 'izo',
  5: 'izozoiizssszzzbaozzza',
  6: 'izooazi',
  7: 'izoob',
  8: 'izoobla',
  9: 'izoss',
  10: 'iz',
  11: 'iz',
  12: 'izol',
  16: 'izto',
  22: 'izooobooit',
  ...Object.fromEntries([23, 24, 25, 26, 27, 28].map((type) => [type, message])),
  29: `${message}ssz`,
  30: 'izi',
  31: 'izit',
  ...Object.fromEntries([100, 101, 102, 103, 120, 124].map((type) => [type, 's'])),
  110: 'soll',
  111: 'lo',
  112: 'iyy',
  121: 'sl',
  122: 'sll',
  123: 'sll',
};

export const struct = (type: number, ...fields: Wire[]): Struct => ({ type, fields });

export function asStruct(wire: Wire | undefined): Struct | null {
  return typeof wire === 'object' && wire !== null && 'fields' in wire ? wire : null;
}

export class WireReader extends ByteReader {
  constructor(bytes: Uint8Array, at = 0) {
    super(bytes, 'OpenWire', at);
  }

  struct(depth = 0): Struct {
    const type = this.byte();
    const layout = layouts[type];
    if (layout === undefined) throw this.fail(`a structure has the unknown type ${type}`);
    if (depth > maxValueDepth) throw this.fail('its structures are nested too deeply');
    const fields: Wire[] = [];
    for (let at = 0; at < layout.length; at++) fields.push(this.field(layout.charAt(at), depth));
    return { type, fields };
  }

  /** Passes over the fields of a structure from `from` to before `to`, and builds nothing. */
  pass(type: number, from = 0, to = Infinity, depth = 0): void {
    const layout = layouts[type];
    if (layout === undefined || depth > maxValueDepth) throw this.fail('a structure cannot be read');
    for (let at = from; at < Math.min(to, layout.length); at++) {
      const kind = layout.charAt(at);
      if (kind === 'z' || kind === 'b') this.skip(1);
      else if (kind === 'i' || kind === 'l') this.skip(kind === 'i' ? 4 : 8);
      else if (kind !== 'o' && kind !== 's') this.field(kind, depth);
      else if (!this.boolean()) continue;
      else if (kind === 's') this.skip(this.unsignedShort());
      else this.pass(this.byte(), 0, Infinity, depth + 1);
    }
  }

  field(kind: string, depth = 0): Wire {
    if (kind === 'z') return this.boolean();
    if (kind === 'i') return this.int();
    if (kind === 'l') return this.long();
    if (kind === 'b') return this.byte();
    if (!this.boolean()) return null;
    if (kind === 'o') return this.struct(depth + 1);
    if (kind === 's') return this.javaUtf8(this.unsignedShort());
    if (kind === 'y') return this.bytes(this.int());
    if (kind === 't') return [this.field('s'), this.field('s')];
    return Array.from({ length: this.count(this.short()) }, () => this.field('o', depth));
  }
}

export class WireWriter extends ByteWriter {
  /** Fields that are left out are null, 0 or false. */
  struct({ type, fields }: Struct): this {
    const layout = layouts[type] ?? '';
    this.byte(type);
    for (let at = 0; at < layout.length; at++) this.field(layout.charAt(at), fields[at] ?? null);
    return this;
  }

  shortText(text: string): this {
    const bytes = toJavaUtf8(text);
    if (bytes.length <= 0xffff) return this.short(bytes.length).bytes(bytes);
    throw overLimit('A name, header or selector takes more than the 65,535 bytes that OpenWire allows.');
  }

  private field(kind: string, value: Wire): this {
    if (kind === 'z') return this.boolean(value === true);
    if (kind === 'i') return this.int(Number(value));
    if (kind === 'l') return this.long(typeof value === 'bigint' ? value : Number(value));
    if (kind === 'b') return this.byte(Number(value));
    this.boolean(value !== null);
    if (typeof value === 'string') return this.shortText(value);
    if (value instanceof Uint8Array) return this.int(value.length).bytes(value);
    if (Array.isArray(value)) {
      if (kind === 'a') this.short(value.length);
      for (const item of value) this.field(kind === 'a' ? 'o' : 's', item);
    }
    const inner = asStruct(value);
    return inner ? this.struct(inner) : this;
  }
}

export const encodeStruct = (value: Struct): Buffer => new WireWriter().struct(value).done();
