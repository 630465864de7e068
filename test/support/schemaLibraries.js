import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { download } from '../../src/features/lab/downloads.ts';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { compile, java, never } from './javaClasses.js';

const artifacts = [
  'com.google.protobuf:protobuf-java:4.33.0',
  'org.apache.avro:avro:1.12.0',
  'com.fasterxml.jackson.dataformat:jackson-dataformat-cbor:2.17.2',
  'org.msgpack:msgpack-core:0.9.8',
];

/** The folder of jars with which Java programs write and read Protobuf, Avro, CBOR and MessagePack. */
export const schemaLibraries = () => download('schema-libraries', artifacts, never);

/** Runs java/BodyWriter.java, whose header lists its arguments. Gives each body with its name. */
export async function bodiesFromJava(...args) {
  const libraries = await schemaLibraries();
  const classPath = [await compile('BodyWriter', libraries), path.join(libraries, '*')].join(path.delimiter);
  // Avro trusts a length, which under a wrong type may be anything.
  const limits = ['string.maxLength', 'bytes.maxLength', 'collectionItems.maxLength'].map(
    (name) => `-Dorg.apache.avro.limits.${name}=20000`,
  );
  const options = [...smallJvm, '-XX:-StackTraceInThrowable', ...limits, '-cp', classPath];
  const { stdout } = await promisify(execFile)(await java(), [...options, 'BodyWriter', ...args], {
    maxBuffer: 2 ** 26,
  });
  return stdout
    .trim()
    .split(/\r?\n/)
    .map((line) => {
      const [name, body, fits] = line.split(' ');
      return { name, bytes: Buffer.from(body, 'base64'), fits: Number(fits) };
    });
}
