/** The shapes that several commands' results share. The reference prints a `title` in place of the keys. */
import * as z from 'zod';
import { itemIdentitySchema, itemOutcomes, jobSchema } from '../../model/job';
import type { MessageFile } from '../../model/message/messageFile';

export const text = z.string();
/** `null` stands for what is not known. */
export const textOrNull = z.string().nullable();
export const countOrNull = z.number().nullable();
export const routingType = z.enum(['anycast', 'multicast']);

/** `reason` says what a partial result lacks. */
export const completeness = { complete: z.boolean(), reason: text.optional() };

export function listOfRows<Row extends z.ZodType>(row: Row) {
  return z.object({ rows: z.array(row), ...completeness });
}

export const messageRow = z.object({ ref: text, messageId: textOrNull });
export const messageFile = z.custom<MessageFile>().meta({ title: 'message' });

const jobItem = itemIdentitySchema.extend({
  ...messageRow.shape,
  index: z.number(),
  outcome: z.enum(itemOutcomes),
  reason: text.optional(),
});
export const jobReport = jobSchema.extend({ items: z.array(jobItem) }).meta({ title: 'report' });
