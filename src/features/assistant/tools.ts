import * as z from 'zod';
import { matchesGlob } from '../../base/wildcards';
import { formatCount } from '../../base/text';
import { completeness } from '../../engine/commands/results';
import type { ToolDeclaration } from '../../engine/manifest';

/** A model's context is small, and a broker may have thousands of queues. */
export const mostToolRows = 200;

/** A read command as an assistant gets it: with fewer arguments, and with only the part of its result named here. */
export interface Tool extends ToolDeclaration {
  /** The command's name. */
  name: string;
  progress: string;
  /** The command's own arguments, where they differ from what the assistant gave. */
  arguments?(input: Record<string, unknown>): object;
  answer(result: unknown, input: Record<string, unknown>): object;
}

const optional = (description: string) => z.string().optional().describe(description);
const place = {
  connection: optional('The name of a Queuescope connection. Leave it out for the usual one.'),
  node: optional('One node of a connection that has several. Leave it out for the active one.'),
};
const scope = optional('Where the queue lives, if its name is not unique. listQueues gives it.');
const terms =
  'It only reads, and returns no message body or property value. When the result has "complete": false, it is partial: say so. A null figure is unknown, not zero.';
const rows = z.array(z.looseObject({ name: z.string() }));

export const tools: Tool[] = [
  {
    name: 'listQueues',
    referenceName: 'listQueues',
    title: 'List Queues',
    description: "List a broker's queues with their depths and consumers.",
    modelDescription: `Lists the queues of a message broker, each with its address, depth, messages in flight and scheduled, number of consumers, and whether it is paused. ${terms}`,
    progress: 'Listing queues',
    input: z.strictObject({ match: optional('A glob of queue names, such as "orders.*".'), ...place }),
    arguments: ({ match, ...rest }) => rest,
    answer(result, { match }) {
      const all = z.object({ rows, ...completeness }).parse(result);
      const matching = all.rows.filter(({ name }) => typeof match !== 'string' || matchesGlob(match, name));
      if (matching.length <= mostToolRows) return { ...all, rows: matching };
      const reason = `${mostToolRows} of ${formatCount(matching.length)} queues are listed. Narrow them down with "match".`;
      return { rows: matching.slice(0, mostToolRows), complete: false, reason };
    },
  },
  {
    name: 'diagnose',
    referenceName: 'diagnoseQueue',
    title: 'Diagnose a Queue',
    description: 'Find out why messages wait or do not arrive.',
    modelDescription: `Explains why messages wait in a queue, are not consumed or never arrive. Give either "queue" or "address". Findings come likeliest first. ${terms}`,
    progress: 'Diagnosing',
    input: z.strictObject({
      queue: optional('The queue that a consumer listens on.'),
      address: optional('The address that a producer sends to.'),
      scope,
      ...place,
    }),
    answer: (result) => {
      const finding = z.object({ code: z.string(), severity: z.string(), subject: z.string(), message: z.string() });
      const texts = z.array(z.string());
      return z
        .object({ summary: z.string(), findings: z.array(finding), unchecked: texts, caveats: texts, ...completeness })
        .parse(result);
    },
  },
  {
    // A selector would let an assistant find a value out by guessing, and a grouping would list the values.
    name: 'count',
    referenceName: 'countByOrigin',
    title: 'Count Messages by Origin',
    description: 'Count dead letters by where they failed.',
    modelDescription: `Counts the waiting messages of a queue, such as a dead-letter or expiry queue, grouped by where they came from. ${terms}`,
    progress: 'Counting messages by origin',
    input: z.strictObject({
      queue: z.string().describe('The queue whose messages are counted.'),
      groupBy: z.enum(['origin']).optional().describe('Always origin.'),
      scope,
      ...place,
    }),
    arguments: (input) => ({ ...input, groupBy: 'origin' }),
    answer: (result) => {
      const groups = z.array(z.object({ value: z.unknown(), count: z.number().nullable() }));
      return z.object({ count: z.number().nullable(), groups, ...completeness }).parse(result);
    },
  },
  {
    name: 'previewRoute',
    referenceName: 'previewRoute',
    title: 'Preview a Route',
    description: 'See which queues a message would reach.',
    modelDescription: `Predicts which queues would receive a message, through diverts and filters. Nothing is sent. ${terms}`,
    progress: 'Previewing a route',
    input: z.strictObject({
      message: z
        .looseObject({
          address: z.string().describe('Where it would be sent.'),
          properties: z.looseObject({}).optional().describe('Its properties by name, which filters test.'),
        })
        .describe('The message, as in a .message.json file.'),
      ...place,
    }),
    answer: (result) => z.object({ queues: z.array(z.string()), summary: z.string(), ...completeness }).parse(result),
  },
];
