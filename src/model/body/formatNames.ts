export const formatNames = ['json', 'xml', 'text', 'protobuf', 'avro', 'java', 'cbor', 'msgpack', 'bytes'] as const;
export type FormatName = (typeof formatNames)[number];

export const formatTitles: Record<FormatName, string> = {
  json: 'JSON',
  xml: 'XML',
  text: 'text',
  protobuf: 'Protobuf',
  avro: 'Avro',
  java: 'Java object',
  cbor: 'CBOR',
  msgpack: 'MessagePack',
  bytes: 'bytes',
};
