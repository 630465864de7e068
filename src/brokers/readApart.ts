import type { Outcome } from '../base/errors';
import { objectSchema } from './native';

/**
 * One attribute that an MBean lacks fails a whole read, so each is then asked for alone. `readEach` sends one read for
 * each list of names. `undefined` where none of them could be read.
 */
export async function readApart(
  names: readonly string[],
  readEach: (lists: string[][]) => Promise<Outcome<unknown>[]>,
): Promise<Outcome<Record<string, unknown>> | undefined> {
  const answers = names.length < 2 ? [] : await readEach(names.map((name) => [name]));
  const found = answers.flatMap((each) => Object.entries((each.ok && objectSchema.safeParse(each.value).data) || {}));
  return found.length > 0 ? { ok: true, value: Object.fromEntries(found) } : undefined;
}
