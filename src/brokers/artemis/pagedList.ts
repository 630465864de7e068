import * as z from 'zod';
import { Fields, jsonReply } from './fields';
import { broker, type Management } from './management';
import { yielder } from '../../base/yielding';

/** The broker sorts everything anew for each page, and pages shift on a live broker, so one page takes all. */
const wholeList = 1_000_000_000;

const isRecord = (value: unknown) => typeof value === 'object' && value !== null;
const pageSchema = z.object({ data: z.array(z.custom<Record<string, unknown>>(isRecord)) });

export async function readList(
  management: Management,
  list: 'Queues' | 'Addresses' | 'Consumers' | 'Producers' | 'Connections',
  where: { field: string; value: string } | undefined,
  signal: AbortSignal,
): Promise<Fields[]> {
  const options = where ? { ...where, operation: 'EQUALS' } : { field: '', operation: '', value: '' };
  const args = [JSON.stringify(options), 1, wholeList];
  const yieldIfDue = yielder(signal);
  const reply = await management.call(broker, `list${list}(java.lang.String,int,int)`, args, signal);
  // For thousands of rows, each step from the reply to the model takes tens of milliseconds.
  await yieldIfDue();
  const rows = jsonReply(reply, pageSchema, `list of ${list.toLowerCase()}`).data.map((row) => new Fields(row));
  await yieldIfDue();
  // The broker counts a condition that throws as a match.
  return where ? rows.filter((row) => row.text(where.field) === where.value) : rows;
}
