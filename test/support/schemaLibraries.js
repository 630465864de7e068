import { download } from '../../src/features/lab/downloads.ts';
import { never } from './javaClasses.js';

const artifacts = [
  'com.google.protobuf:protobuf-java:4.33.0',
  'org.apache.avro:avro:1.12.0',
  'com.fasterxml.jackson.dataformat:jackson-dataformat-cbor:2.17.2',
  'org.msgpack:msgpack-core:0.9.8',
];

/** The folder of jars with which Java programs write and read Protobuf, Avro, CBOR and MessagePack. */
export const schemaLibraries = () => download('schema-libraries', artifacts, never);
