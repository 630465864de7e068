import { Emitter } from '../../base/emitter';
import { overLimit, toQueuescopeError } from '../../base/errors';
import { readFile, stat } from '../../base/patientFiles';
import { formatBytes } from '../../base/text';
import { decodeTextFile } from '../../base/textFile';
import { yielder } from '../../base/yielding';
import { bodyRuleFor } from '../../model/body/hints';
import type { BodyReader } from '../../model/body/reader';
import {
  noSchemas,
  type SchemaFile,
  type SchemaParser,
  type SchemaProblem,
  type Schemas,
} from '../../model/body/schema';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Body } from '../../model/message/message';
import type { Host } from '../host';
import { type Listing, listSchemaFiles, schemaLimits } from './schemaFiles';

/** A workspace of so few folders is listed at every use. A larger one is listed again in the background. */
const fewFolders = 300;
const relistMs = 30_000;

const parsers = [
  { extension: /\.proto$/i, load: async () => (await import('../../model/body/protobuf/protoFiles')).readProtoFiles },
  { extension: /\.avsc$/i, load: async () => (await import('../../model/body/avro/avscFiles')).readAvscFiles },
];

/** The Protobuf and Avro types of the trusted folders. It watches nothing: each use checks the files for changes. */
export class SchemaCatalogue {
  private readonly didLoad = new Emitter<Schemas>();
  /** The first load, and each that found a change. */
  readonly onDidLoad = this.didLoad.event;
  private readonly didChange = new Emitter();
  readonly onDidChange = this.didChange.event;
  /** What the last load found. */
  loaded: Schemas | undefined;
  private listed: { roots: string; at: number; listing: Listing } | undefined;
  private files = new Map<string, { stamp: string; content: SchemaFile | SchemaProblem }>();
  private stamps = '';
  private running: Promise<unknown> = Promise.resolve();
  private waiting: Promise<Schemas> | undefined;

  constructor(private readonly host: Pick<Host, 'trustedFolders'>) {}

  /** The same object for as long as no schema changes. Callers that come while one load runs share the next. */
  current(): Promise<Schemas> {
    this.waiting ??= this.running.then(() => {
      this.waiting = undefined;
      return this.load();
    });
    const { waiting } = this;
    this.running = waiting.catch(() => undefined);
    return waiting;
  }

  /** For the bodies of one queue. Given those, it looks for no schema unless one of them is bytes. */
  async reader(profile?: ConnectionProfile, queue = '', bodies?: readonly (Body | undefined)[]): Promise<BodyReader> {
    const needsSchemas = bodies?.some((body) => body?.kind === 'bytes') ?? true;
    const [{ BodyReader }, schemas] = await Promise.all([
      import('../../model/body/reader'),
      needsSchemas ? this.current() : noSchemas,
    ]);
    return new BodyReader(schemas, profile && bodyRuleFor(profile, queue));
  }

  /** For a host that knows that a schema file has come or gone. */
  relist(): void {
    this.listed = undefined;
  }

  private async list(): Promise<Listing> {
    const folders = this.host.trustedFolders().map(({ path }) => path);
    const roots = folders.join('\0');
    const last = this.listed;
    const list = async () => (this.listed = { roots, listing: await listSchemaFiles(folders), at: Date.now() }).listing;
    if (last?.roots !== roots || last.listing.folders <= fewFolders) return list();
    if (Date.now() - last.at > relistMs) {
      last.at = Infinity;
      void list();
    }
    return last.listing;
  }

  private async load(): Promise<Schemas> {
    const listing = await this.list();
    const found = await Promise.all(
      listing.files.map(async (file) => ({ file, stats: await stat(file).catch(() => null) })),
    );
    const files: typeof this.files = new Map();
    let room = schemaLimits.bytes;
    for (const { file, stats } of found) {
      if (!stats?.isFile()) continue;
      const fits = stats.size <= schemaLimits.fileBytes && (room -= stats.size) >= 0;
      const stamp = [stats.mtimeMs, stats.ctimeMs, stats.size, fits].join();
      const known = this.files.get(file);
      files.set(file, known?.stamp === stamp ? known : { stamp, content: await readSchemaFile(file, fits) });
    }
    const stamps = JSON.stringify([listing.problems, [...files].map(([file, { stamp }]) => file + stamp)]);
    if (this.loaded && stamps === this.stamps) return this.loaded;

    const contents = [...files.values()].map(({ content }) => content);
    const schemas: Schemas = {
      types: [],
      problems: [...listing.problems, ...contents.filter((each) => 'message' in each)],
    };
    for (const { extension, load } of parsers) {
      const own = contents.filter((each) => 'text' in each).filter(({ file }) => extension.test(file));
      const { types, problems } = own.length > 0 ? await parse(await load(), own) : noSchemas;
      schemas.types = schemas.types.concat(types);
      schemas.problems.push(...problems);
    }
    const isFirst = !this.loaded;
    [this.files, this.stamps, this.loaded] = [files, stamps, schemas];
    this.didLoad.fire(schemas);
    if (!isFirst) this.didChange.fire();
    return schemas;
  }
}

async function parse(parser: SchemaParser, files: SchemaFile[]): Promise<Schemas> {
  const [steps, yieldIfDue] = [parser(files), yielder()];
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await yieldIfDue();
  }
}

async function readSchemaFile(file: string, fits: boolean): Promise<SchemaFile | SchemaProblem> {
  try {
    const { fileBytes, bytes } = schemaLimits;
    if (!fits)
      throw overLimit(
        `This schema is not read: one may have ${formatBytes(fileBytes)}, and all together ${formatBytes(bytes)}.`,
      );
    return { file, text: decodeTextFile(await readFile(file)).replace(/\r\n?/g, '\n') };
  } catch (error) {
    return { file, line: 1, message: toQueuescopeError(error).message };
  }
}
