import { nearest } from '../../../base/suggest';
import { settle, toQueuescopeError } from '../../../base/errors';
import { compact } from '../../../base/compact';
import { maskedBodyRefusal } from '../../../model/message/readMessage';
import type { BodyReader } from '../../../model/body/reader';
import { FieldError } from '../../../model/body/value';
import { splitAddress } from '../../../model/routing/bindings';
import type { Topology } from '../../../model/routing/route';
import { Routes, type SendRules } from '../../../model/routing/sendRoutes';
import type { OutgoingMessage } from '../../../model/message/message';
import { findBodyFile } from './messageInput';
import { fieldSpan, memberSpan, valueSpan, type Outline, type OutlinedMessage, type JsonRange } from './outline';

export type Fix = { title: string } & ({ edits: (JsonRange & { text: string })[] } | { createQueue: string });

export interface FileProblem extends JsonRange {
  code: 'invalid' | 'masked' | 'cut' | 'hidden' | 'body-file' | 'encoding' | 'no-address' | 'unrouted';
  text: string;
  fixes: Fix[];
}

/** The broker that the file would be sent to, as last read. */
export interface FileDestination {
  name: string;
  topology: Topology;
}

const plainRules: SendRules = { targetProblem: () => null, routingTypeOf: ({ routingType }) => routingType ?? null };

const sentence = (clause: string) => clause.charAt(0).toUpperCase() + clause.slice(1);

/** What would keep a send of this file from delivering. It asks no broker. */
export function problemsOf(outline: Outline, text: string, destination?: FileDestination): FileProblem[] {
  const routes = destination && new Routes(destination.topology, plainRules, false);
  const masked = outline.messages.filter(
    ({ message }) => message?.incomplete === 'masked' && !maskedBodyRefusal(message),
  );
  return [
    ...outline.mistakes.map((mistake) => mistakeProblem(mistake, text)),
    ...masked.map((record) => maskedProblem(record, masked)),
    ...outline.messages.flatMap((record): FileProblem[] => {
      const { message } = record;
      if (message?.incomplete === 'cut') {
        const text = 'This is only the start of a message, so it cannot be sent. Read it again over AMQP.';
        return [{ ...valueSpan(record, 'incomplete'), code: 'cut', text, fixes: [] }];
      }
      const refusal = message && maskedBodyRefusal(message);
      if (refusal) {
        return [{ ...valueSpan(record, 'body'), code: 'hidden', text: refusal.message, fixes: [] }];
      }
      return message?.address && routes ? routeProblems(record, message, routes, destination.name) : [];
    }),
  ];
}

/** Each `body.file` that a send would refuse. `beside` is the folder of the message file, where it has one. */
export async function bodyFileProblems(
  { messages }: Outline,
  folders: readonly string[],
  beside?: string,
): Promise<FileProblem[]> {
  const bases = compact(beside, ...folders);
  const refusals = new Map<string, string | null>();
  const problems: FileProblem[] = [];
  for (const record of messages) {
    const name = record.message?.bodyFile;
    if (name === undefined) continue;
    const span = valueSpan(record, 'body', 'file');
    // Only a send knows what a placeholder stands for.
    if (
      record.text
        .substring(span.offset - record.offset)
        .slice(0, span.length)
        .includes('${')
    )
      continue;
    if (!refusals.has(name)) {
      const found = await settle(findBodyFile(name, folders, bases));
      refusals.set(name, found.ok ? null : found.error.message);
    }
    const text = refusals.get(name);
    if (text) problems.push({ ...span, code: 'body-file', text, fixes: [] });
  }
  return problems;
}

/** Each body that its `bodyEncoding` cannot take. The schemas are read only where there is one. */
export async function encodingProblems(
  { messages }: Outline,
  loadReader: () => Promise<BodyReader>,
): Promise<FileProblem[]> {
  if (!messages.some(({ message }) => message?.bodyEncoding)) return [];
  const [{ encodeBody }, reader] = await Promise.all([import('../bodies/encodedBody'), loadReader()]);
  return messages.flatMap((record): FileProblem[] => {
    const { body, bodyEncoding } = record.message ?? {};
    try {
      if (body && bodyEncoding) encodeBody(reader, body, bodyEncoding);
      return [];
    } catch (cause) {
      const path = cause instanceof FieldError ? ['body', 'json', ...cause.path] : ['bodyEncoding', 'type'];
      return [{ ...fieldSpan(record, path), code: 'encoding', text: toQueuescopeError(cause).message, fixes: [] }];
    }
  });
}

function mistakeProblem({ problem, meant, ...span }: Outline['mistakes'][number], text: string): FileProblem {
  const written = /^"([^"]*)"$/.exec(text.slice(span.offset, span.offset + span.length))?.[1];
  const fits = meant !== undefined && written !== undefined && nearest(written, [meant]) === meant;
  return { ...span, code: 'invalid', text: sentence(problem), fixes: fits ? [changeTo(meant, span)] : [] };
}

function changeTo(name: string, span: JsonRange): Fix {
  return { title: `Change to "${name}"`, edits: [{ ...span, text: JSON.stringify(name) }] };
}

function maskedProblem(record: OutlinedMessage, all: OutlinedMessage[]): FileProblem {
  const accept = (title: string, records: OutlinedMessage[]): Fix => ({
    title,
    get edits() {
      return records.flatMap((each) => memberSpan(each, 'incomplete') ?? []).map((span) => ({ ...span, text: '' }));
    },
  });
  return {
    ...valueSpan(record, 'incomplete'),
    code: 'masked',
    text: 'Some values are masked, so Send refuses this message until you accept them as stand-ins.',
    fixes: [
      accept('Accept the stand-in values', [record]),
      ...(all.length > 1 ? [accept('Accept the stand-in values of every message', all)] : []),
    ],
  };
}

function routeProblems(record: OutlinedMessage, message: OutgoingMessage, routes: Routes, on: string): FileProblem[] {
  const { addresses, queues, diverts } = routes.topology;
  const written = message.address ?? '';
  const { address, queue } = splitAddress(written);
  const exists = addresses.some(({ name }) => name === address);
  let why: string;
  try {
    const { nowhere } = exists ? routes.of(message) : { nowhere: '' };
    if (nowhere === null) return [];
    why = `${sentence(nowhere)}.`;
  } catch (error) {
    why = toQueuescopeError(error).problem;
  }
  const span = valueSpan(record, 'address');
  const live = [...new Set([...queues, ...diverts].flatMap((binding) => binding.address ?? []))];
  const bound = live.includes(address);
  const home = queues.find(({ name }) => name === written)?.address;
  const qualified = () => queues.map((each) => `${each.address}::${each.name}`).filter((each) => each !== written);
  const meant = () => {
    if (queue !== null && exists) return nearest(written, qualified());
    if (bound) return undefined;
    return home ? `${home}::${written}` : nearest(address, live);
  };
  const near = meant();
  const fixes = compact<Fix>(
    near !== undefined && changeTo(near, span),
    !bound && !home && queue === null && { title: `Create the queue ${address} on ${on}`, createQueue: address },
  );
  if (exists) return [{ ...span, code: 'unrouted', text: `On ${on}, this message would go nowhere. ${why}`, fixes }];
  const hint = home ? ` It is a queue on the address ${home}.` : '';
  return [{ ...span, code: 'no-address', text: `The address ${address} does not exist on ${on}.${hint}`, fixes }];
}
