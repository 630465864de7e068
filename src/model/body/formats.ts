import { avro } from './avro/avro';
import type { BinaryFormat, TextFormat } from './format';
import { formatJson } from './formatJson';
import { cbor } from './items/cbor';
import { msgpack } from './items/msgpack';
import { java } from './java/java';
import { protobuf } from './protobuf/protobuf';
import { formatXml } from './text/formatXml';
import { parseJson, rewriteJson } from './text/json';
import { parseXml } from './text/xml';

export const binaryFormats: BinaryFormat[] = [protobuf, avro, java, cbor, msgpack];

export const plainText: TextFormat = { name: 'text', extension: 'txt' };

/** The first that fits is taken. */
export const textFormats: TextFormat[] = [
  {
    name: 'json',
    extension: 'json',
    starts: /^(\{\s*("|\}|$)|\[\s*([[{"\]]|(-?\d[\d.eE+-]*|true|false|null)\s*(,|\]\s*$)|$))/,
    declaredAs: /[/+](x-)?json$/,
    format: formatJson,
    parse: parseJson,
    write: rewriteJson,
  },
  { name: 'text', extension: 'html', starts: /^<(!doctype html|html[\s>])/i, declaredAs: /[/+](x-)?html$/ },
  {
    name: 'xml',
    extension: 'xml',
    starts: /^<([?!]|[\p{L}_][\p{L}\p{N}_:.-]*[\s/>])/u,
    declaredAs: /[/+](x-)?xml$/,
    format: formatXml,
    parse: parseXml,
  },
  { name: 'text', extension: 'yaml', declaredAs: /[/+](x-)?yaml$/ },
];
