import { skip } from '../../../transport/amqp/frameSplitter';

const [properties, applicationProperties, data, sequence, value] = [0x73, 0x74, 0x75, 0x76, 0x77];

/** Where the parts of an encoded message lie. One is used for a whole scan, so that a message allocates nothing. */
export class SectionOffsets {
  /** These are at the format code of each section's value, or -1 where there is no such section. */
  properties = -1;
  applicationProperties = -1;
  body = -1;
  /** Where the content of a string or binary body starts. */
  content = -1;
  bodyEnd = -1;
  bodyKind: 'none' | 'text' | 'bytes' | 'values' = 'none';

  /** False for anything unusual, which is then left to the full decoder. */
  read(raw: Buffer): boolean {
    this.properties = this.applicationProperties = this.body = this.content = this.bodyEnd = -1;
    this.bodyKind = 'none';
    let [at, last] = [0, 0x6f];
    while (at + 3 < raw.length) {
      const section = raw[at + 2] ?? 0;
      if (raw[at] !== 0 || raw[at + 1] !== 0x53 || section <= last || section > value || this.body >= 0) return false;
      const start = at + 3;
      at = skip(raw, start);
      last = section;
      if (section === properties) this.properties = start;
      else if (section === applicationProperties) this.applicationProperties = start;
      else if (section >= data) this.setBody(raw, section, start, at);
    }
    return at === raw.length;
  }

  private setBody(raw: Buffer, section: number, start: number, end: number): void {
    const code = raw[start] ?? 0;
    const kind = section === sequence ? 0 : code & 0xef;
    this.bodyKind = kind === 0xa0 ? 'bytes' : kind === 0xa1 ? 'text' : 'values';
    this.body = start;
    this.content = start + (code & 0x10 ? 5 : 2);
    this.bodyEnd = end;
  }
}
