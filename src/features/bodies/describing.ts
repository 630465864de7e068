/** What a body was read as, and how sure that is, in words. */
import { basename } from 'node:path';
import { compact } from '../../base/compact';
import { listOf } from '../../base/text';
import type { Decoded } from '../../model/body/decoded';
import type { Reading } from '../../model/body/format';
import { formatTitles } from '../../model/body/formatNames';
import { unreadPacking } from '../../model/body/packing';
import type { Schemas } from '../../model/body/schema';
import { bodyLabel } from '../../model/body/snippet';

/** "Protobuf, gzip" or "Bytes, JSON": a binary format speaks for itself, and text needs the class of its message. */
export function formatWords({ body, format, textFormat, bytes, packing, charset, reading }: Decoded): string {
  const isBinary = reading !== undefined || (body.kind === 'text' && body.decodedFrom !== undefined);
  const kind = isBinary ? formatTitles[format] : packing ? 'Bytes' : bodyLabel(body);
  const content = bytes && textFormat && bytes.length > 0 && formatTitles[format];
  return compact<string>(kind, reading?.framing, packing, content, charset !== 'utf-8' && charset).join(', ');
}

/** Why its type is taken to be the one, where that needs saying. */
export function basisOf({ certain, hint, inferred, reading }: Decoded): string | undefined {
  if (!certain) return 'a guess';
  if (inferred) return 'inferred: no other type in the workspace fits';
  return hint && !reading?.selfNamed ? `named by ${hint}` : undefined;
}

export const readingName = ({ type, format }: Pick<Reading, 'type' | 'format'>): string => type ?? formatTitles[format];

/** Whether the bytes are whole and unpacked, so that a schema could explain them. */
export function mayHaveType({ body, bytes, cut, fault }: Decoded): boolean {
  return body.kind === 'bytes' && !cut && bytes !== null && !unreadPacking(bytes) && fault?.kind !== 'limit';
}

/** What the user must know before trusting what is shown. It does not parse JSON or XML. */
export function cautionsOf(decoded: Decoded, { problems }: Schemas): string[] {
  const { certain, readings, reading, candidates, format, type, fault, cut } = decoded;
  const others =
    readings.length > 0 ? readings.filter((each) => each !== reading).map(readingName) : candidates.slice(1);
  const names = [...new Set(others.map((name) => (name === type ? `another version of ${name}` : name)))];
  const isUntyped = format === 'protobuf' && type === null;
  const doubt = () => {
    if (isUntyped)
      return 'No type in the workspace fits this body. It reads as Protobuf, so its field numbers are shown.';
    if (decoded.disputedBy && !fault) return `This body fits ${type}, but ${decoded.disputedBy} names another type.`;
    if (names.length > 0) return `This body is shown as ${readingName(decoded)}, but it also fits ${listOf(names, 3)}.`;
    return `This body fits ${readingName(decoded)}, but that may be chance.`;
  };
  const lacksType = mayHaveType(decoded) && (!certain || format === 'bytes');
  const broken = lacksType ? problems.map(({ file, line }) => `${basename(file)}:${line}`) : [];
  return compact<string>(
    !cut && fault?.message,
    !certain && decoded.hint !== 'your choice' && doubt(),
    reading?.partial && `It has fields that ${type} does not declare, which are shown by number.`,
    broken.length > 0 && `Its type may be in a schema that has a problem: ${listOf(broken, 3)}.`,
  );
}
