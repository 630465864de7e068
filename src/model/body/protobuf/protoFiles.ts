/** Makes types of `.proto` files. protobufjs parses each by itself, so that a broken one stops no other. */
import protobufjs, { type IEnum, type IField, type IMapField, type INamespace, type IType } from 'protobufjs';
import { toQueuescopeError } from '../../../base/errors';
import { groupBy } from '../../../base/groupBy';
import {
  type EnumShape,
  nearestTo,
  type RecordShape,
  type ScalarShape,
  type SchemaFile,
  type SchemaParser,
  type Schemas,
  type Shape,
  type ShapeField,
} from '../schema';

type Options = Record<string, unknown>;
type Node = Partial<INamespace & IType & IEnum & IField> & { edition?: string; extend?: string };

interface Parsed extends SchemaFile {
  package: string;
  imports: string[];
  root: Node;
  lines: Map<string, number>;
}

/** A file with the shapes that it declares, which are filled in once every file's are known. */
interface Declared extends Parsed {
  shapes: Map<string, RecordShape | EnumShape>;
  groups: Set<string>;
  fields: {
    owner: string;
    scope: string;
    name: string;
    node: IField & Partial<IMapField> & { extend?: string };
    features: Options;
    oneof?: string;
  }[];
}

const scalars = /^(double|float|bool|string|bytes|([us]?int|s?fixed)(32|64))$/;
const legacyFeatures: Record<string, Options> = {
  proto2: { field_presence: 'EXPLICIT', repeated_field_encoding: 'EXPANDED' },
  proto3: { field_presence: 'IMPLICIT' },
};
const parsedFiles = new WeakMap<SchemaFile, Parsed>();

const qualified = (scope: string, name: string) => (scope ? `${scope}.${name}` : name);
const baseName = (file: string) => file.replace(/^.*[\\/]/, '');
const featuresOf = ({ options }: { options?: Options }) => options?.features as Options | undefined;

/** The parser keeps no positions. The names are in the order of the file, and lack its package. */
function linesOf(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const tokens = protobufjs.tokenize(text, false);
  const open: string[] = [];
  let [previous, name] = ['', ''];
  for (let token; (token = tokens.next()) !== null; previous = token) {
    if (token === '"' || token === "'") [name] = ['', tokens.next(), tokens.next()];
    else if (token === '{') [name] = ['', open.push(name)];
    else if (token === '}') open.pop();
    else if (token === ';') name = '';
    else if (/^(message|group)$/.test(previous) && /^\w+$/.test(token) && /^[{=]$/.test(tokens.peek() ?? '')) {
      name = token;
      if (previous === 'group' || tokens.peek() === '{')
        lines.set([...open, name].filter(Boolean).join('.'), tokens.line);
    }
  }
  return lines;
}

function parse(source: SchemaFile): Parsed {
  let parsed = parsedFiles.get(source);
  if (parsed) return parsed;
  const result = protobufjs.parse(source.text, { keepCase: true, alternateCommentMode: true });
  const imports = [...(result.imports ?? []), ...(result.weakImports ?? [])];
  const root = result.root.toJSON({ keepComments: true });
  parsed = { ...source, package: result.package ?? '', imports, root, lines: linesOf(source.text) };
  parsedFiles.set(source, parsed);
  return parsed;
}

function declare(parsed: Parsed): Declared {
  const declared: Declared = { ...parsed, shapes: new Map(), groups: new Set(), fields: [] };
  const visit = (node: Node, scope: string, inherited?: Options) => {
    for (const [name, child] of Object.entries<Node>((node.nested ?? {}) as Record<string, Node>)) {
      const full = qualified(scope, name);
      const features = { ...(inherited ?? legacyFeatures[child.edition ?? 'proto3']), ...featuresOf(child) };
      if (child.values) {
        const numbers = new Map(Object.entries(child.values));
        const symbols = new Map<number, string>();
        for (const [symbol, number] of numbers) if (!symbols.has(number)) symbols.set(number, symbol);
        declared.shapes.set(full, { kind: 'enum', name: full, symbols, numbers });
      } else if (child.extend !== undefined) {
        const extension = { ...features, field_presence: 'EXPLICIT' };
        declared.fields.push({
          owner: child.extend,
          scope,
          name: `[${full}]`,
          node: child as IField,
          features: extension,
        });
      } else if (child.fields) {
        declared.shapes.set(full, { kind: 'record', name: full, fields: [], places: new Map() });
        if (child.group) declared.groups.add(full);
        for (const [field, own] of Object.entries(child.fields)) {
          const oneof = Object.entries(child.oneofs ?? {}).find(([, each]) => each.oneof.includes(field))?.[0];
          declared.fields.push({
            owner: `.${full}`,
            scope: full,
            name: field,
            node: own,
            features: { ...features, ...featuresOf(own) },
            oneof,
          });
        }
      }
      visit(child, full, child.fields ? features : undefined);
    }
  };
  visit(parsed.root, '');
  return declared;
}

/** Gives each field its shape, and returns the names that no file in `visible` declares. */
function link(file: Declared, visible: Declared[]): string[] {
  const missing = new Set<string>();
  const find = (name: string, scope: string): Shape | undefined => {
    if (scalars.test(name))
      return { kind: 'scalar', type: (name === 'bool' ? 'boolean' : name) as ScalarShape['type'] };
    const parts = name.startsWith('.') ? [] : scope.split('.');
    for (let length = parts.length; length >= 0; length--) {
      const full = qualified(parts.slice(0, length).join('.'), name.replace(/^\./, ''));
      for (const { shapes } of visible) if (shapes.has(full)) return shapes.get(full);
    }
    return undefined;
  };
  for (const { owner, scope, name, node, features, oneof } of file.fields) {
    const record = find(owner, scope);
    // A custom option extends a type of protoc's own, which no body holds.
    if (record?.kind !== 'record') continue;
    const of = find(node.type, scope);
    if (!of) missing.add(node.type);
    if (!of || record.places.has(node.id)) continue;
    const key = node.keyType === undefined ? undefined : find(node.keyType, scope);
    const shape: Shape =
      key?.kind === 'scalar' ? { kind: 'map', key, of } : node.rule === 'repeated' ? { kind: 'list', of } : of;
    const field: ShapeField = {
      name,
      shape,
      number: node.id,
      doc: (node as { comment?: string | null }).comment ?? undefined,
      required: node.rule === 'required' || features.field_presence === 'LEGACY_REQUIRED',
      implicit:
        shape !== of
          ? node.extend === undefined
          : features.field_presence === 'IMPLICIT' && of.kind !== 'record' && !oneof,
      packed: Boolean(node.options?.packed ?? features.repeated_field_encoding !== 'EXPANDED'),
      group: of.kind === 'record' && !key && (file.groups.has(of.name) || features.message_encoding === 'DELIMITED'),
      oneof: node.options?.proto3_optional ? undefined : oneof,
    };
    record.places.set(node.id, record.fields.push(field) - 1);
  }
  return [...missing];
}

function javaNamesOf({ text, file, package: own }: Parsed, name: string): string[] {
  const option = (key: string) => new RegExp(`\\boption\\s+${key}\\s*=\\s*["']([^"']*)`).exec(text)?.[1];
  const javaPackage = option('java_package') ?? own;
  const derived = baseName(file)
    .replace(/\.proto$/i, '')
    .replace(/(?:^|[^a-z\d]+|(?<=\d))([a-z])/gi, (_, letter: string) => letter.toUpperCase());
  const outer = option('java_outer_classname');
  return ['', ...(outer ? [outer] : [derived, `${derived}OuterClass`])].map((each) =>
    qualified(javaPackage, qualified(each, name)),
  );
}

export function* readProtoFiles(sources: readonly SchemaFile[]): ReturnType<SchemaParser> {
  const schemas: Schemas = { types: [], problems: [] };
  const files: Declared[] = [];
  for (const source of sources) {
    yield;
    try {
      files.push(declare(parse(source)));
    } catch (error) {
      const reason = error instanceof RangeError ? 'it is nested too deep' : toQueuescopeError(error).message;
      const line = Number(/line (\d+)\)$/.exec(reason)?.[1] ?? 1);
      schemas.problems.push({
        file: source.file,
        line,
        message: `This is not valid Protobuf: ${reason.replace(/ \([^(]*line \d+\)$/, '')}.`,
      });
    }
  }

  const byName = groupBy(files, ({ file }) => baseName(file));
  const wellKnown = new Map<string, Declared>();
  /** An import is relative to a root that only the build knows, so it is matched by the end of a path. */
  const imported = (path: string, from: Declared): Declared | undefined => {
    const root = path.startsWith('google/protobuf/') ? protobufjs.common.get(path) : null;
    if (root && !wellKnown.has(path)) {
      const file = declare({ file: path, text: '', package: '', imports: [], root, lines: new Map() });
      link(file, [file]);
      wellKnown.set(path, file);
    }
    const named = (byName.get(baseName(path)) ?? []).filter((each) => each !== from).sort(nearestTo(from.file));
    const tail = `/${path.replace(/^(\.\.?\/)+/, '')}`;
    return wellKnown.get(path) ?? named.find(({ file }) => file.replaceAll('\\', '/').endsWith(tail)) ?? named[0];
  };
  const importsOf = new Map(files.map((file) => [file, file.imports.map((path) => imported(path, file))]));

  // Modules often hold copies of a file, whose types are offered once.
  const textIds = new Map(files.map(({ text }, at) => [text, at]));
  const offered = new Set<string>();
  for (const file of files) {
    yield;
    const visible = new Set([file]);
    for (const each of visible) for (const other of importsOf.get(each) ?? []) if (other) visible.add(other);
    const [missing] = link(file, [...visible]);
    if (missing) {
      const lost = file.imports.find((_, at) => !importsOf.get(file)?.[at]);
      const line = file.text.split('\n').findIndex((each) => each.includes(lost ?? `${missing} `)) + 1 || 1;
      const cause = lost ? `, and the import "${lost}" is missing or broken` : '';
      schemas.problems.push({
        file: file.file,
        line,
        message: `The type ${missing} is not declared${cause}. Fields of that type are not read.`,
      });
    }
    const key = [...visible].map(({ text }) => textIds.get(text)).join();
    if (offered.has(key)) continue;
    offered.add(key);
    const places = new Map<string, number[]>([['', []]]);
    const counts = new Map<string, number>();
    for (const [name, line] of file.lines) {
      const parent = name.replace(/\.?\w+$/, '');
      const indexes = [...(places.get(parent) ?? []), counts.get(parent) ?? 0];
      places.set(name, indexes);
      counts.set(parent, (counts.get(parent) ?? 0) + 1);
      const shape = file.shapes.get(qualified(file.package, name));
      if (shape?.kind !== 'record' || file.groups.has(shape.name)) continue;
      schemas.types.push({
        format: 'protobuf',
        name: shape.name,
        file: file.file,
        line,
        shape,
        indexes,
        javaNames: javaNamesOf(file, name),
      });
    }
  }
  return schemas;
}
