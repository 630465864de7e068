import { matchesGlob } from '../../base/wildcards';
import type { Envelope } from '../message/message';
import type { Charset } from './charset';
import type { FormatName } from './formatNames';

/** How to read a body. A `type` of `null` asks for Protobuf's field numbers. */
export interface BodyChoice {
  format?: FormatName;
  type?: string | null;
  /** Picks among the schema files that declare that type. */
  file?: string;
  charset?: Charset;
}

/** An entry of `bodies` in the connection file. */
export interface BodyRule extends Omit<BodyChoice, 'file'> {
  queues: string;
  type?: string;
  /** The properties or JSON paths that identify a message. */
  keys?: string[];
}

export function bodyRuleFor({ bodies }: { bodies?: readonly BodyRule[] }, queue: string): BodyRule | undefined {
  return bodies?.find(({ queues }) => matchesGlob(queues, queue));
}

export type HintSource = Partial<Pick<Envelope, 'contentType' | 'properties' | 'subject'>>;

/** `_type`, `__TypeId__`, `messageType`, `ce_dataschema`, `proto.name` and their like. */
const typeProperty =
  /^_*(?:x[-_])?(?:(?:ce|cloudevents|message|msg|proto|protobuf|avro|payload|body|event|record|java)[-_.:]?(?:name$)?)?(?:(?:data|message)?[-_.]?(?:type|class|schema)[-_.]?(?:id|name|url)?)?_*$/i;

/** JMS has no header for a content type, so Spring and others send a property. Qpid JMS sets the header to "any bytes". */
export function contentTypeOf({ contentType, properties = [] }: HintSource): string | null {
  const isTelling = contentType && contentType !== 'application/octet-stream';
  const value = isTelling ? undefined : properties.find(({ name }) => /^content[-_]?type$/i.test(name))?.value;
  return (value?.type === 'string' ? value.value : contentType)?.slice(0, 300) ?? null;
}

/** In lower case and without parameters. */
export const mediaType = (contentType: string | null): string => contentType?.split(';')[0]?.trim().toLowerCase() ?? '';

/** What may be the name of the body's type, each with the header or property that gives it. */
export function typeHints(source: HintSource): { name: string; from: string }[] {
  const parameter = /;\s*(?:message-?type|proto|type|schema|class)="?([^";]+)/i.exec(contentTypeOf(source) ?? '')?.[1];
  const hints = parameter ? [{ name: parameter, from: 'the content type' }] : [];
  for (const { name, value } of source.properties ?? []) {
    const isText = value.type === 'string' || value.type === 'symbol';
    if (isText && name.length < 40 && typeProperty.test(name))
      hints.push({ name: value.value, from: `the property ${name}` });
  }
  if (source.subject) hints.push({ name: source.subject, from: 'JMSType' });
  return hints;
}
