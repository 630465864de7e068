import * as z from 'zod';
import { matchesGlob } from '../../base/wildcards';
import { formatCount } from '../../base/text';

/** A model's context is small, and a broker may have thousands of queues. */
export const mostToolRows = 200;

/** A read command as an assistant gets it: with fewer arguments, and with only the part of its result named here. */
export interface Tool {
  /** The command's name. */
  name: string;
  progress: string;
  input: z.ZodObject;
  /** The command's own arguments, from what the assistant gave. */
  arguments(input: Record<string, unknown>): object;
  answer(result: unknown, input: Record<string, unknown>): object;
}

const place = { connection: z.string().optional(), node: z.string().optional(), scope: z.string().optional() };
const partial = { complete: z.boolean(), reason: z.string().optional() };
const rows = z.array(z.looseObject({ name: z.string() }));

export const tools: Tool[] = [
  {
    name: 'listQueues',
    progress: 'Listing queues',
    input: z.strictObject({ ...place, match: z.string().optional() }),
    arguments: ({ match, ...rest }) => rest,
    answer(result, { match }) {
      const all = z.object({ rows, ...partial }).parse(result);
      const matching = all.rows.filter(({ name }) => typeof match !== 'string' || matchesGlob(match, name));
      if (matching.length <= mostToolRows) return { ...all, rows: matching };
      const reason = `${mostToolRows} of ${formatCount(matching.length)} queues are listed. Narrow them down with "match".`;
      return { rows: matching.slice(0, mostToolRows), complete: false, reason };
    },
  },
  {
    name: 'diagnose',
    progress: 'Diagnosing',
    input: z.strictObject({ ...place, queue: z.string().optional(), address: z.string().optional() }),
    arguments: (input) => input,
    answer: (result) => {
      const finding = z.object({ code: z.string(), severity: z.string(), subject: z.string(), message: z.string() });
      const texts = z.array(z.string());
      return z
        .object({ summary: z.string(), findings: z.array(finding), unchecked: texts, caveats: texts, ...partial })
        .parse(result);
    },
  },
  {
    // A selector would let an assistant find a value out by guessing, and a grouping would list the values.
    name: 'count',
    progress: 'Counting messages by origin',
    input: z.strictObject({ ...place, queue: z.string(), groupBy: z.literal('origin').optional() }),
    arguments: (input) => ({ ...input, groupBy: 'origin' }),
    answer: (result) => {
      const groups = z.array(z.object({ value: z.unknown(), count: z.number().nullable() }));
      return z.object({ count: z.number().nullable(), groups, ...partial }).parse(result);
    },
  },
  {
    name: 'previewRoute',
    progress: 'Previewing a route',
    input: z.strictObject({ ...place, message: z.looseObject({}) }),
    arguments: (input) => input,
    answer: (result) => z.object({ queues: z.array(z.string()), summary: z.string(), ...partial }).parse(result),
  },
];
