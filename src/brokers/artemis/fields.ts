import * as z from 'zod';
import { QueuescopeError, unexpectedReply } from '../../base/errors';
import { parseJson } from '../../transport/json';

/**
 * Reads one row of a list, or a set of attributes. Lists give every value as a string, with "" for null, and
 * attributes keep their types. Whatever is missing or of another kind is unknown.
 */
export class Fields {
  constructor(readonly values: Record<string, unknown>) {}

  text(key: string): string | null {
    const value = this.values[key];
    if (typeof value === 'string') return value === '' ? null : value;
    return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean' ? String(value) : null;
  }

  number(key: string): number | null {
    const value = Number(this.text(key) ?? NaN);
    return Number.isFinite(value) ? value : null;
  }

  /** For times and limits, where the broker writes "none" as 0 or -1. */
  positive(key: string): number | null {
    const value = this.number(key);
    return value !== null && value > 0 ? value : null;
  }

  flag(key: string): boolean | null {
    const value = this.text(key);
    return value === 'true' ? true : value === 'false' ? false : null;
  }

  /** For the name or id without which a row means nothing. */
  required(key: string): string {
    const value = this.text(key);
    if (value === null) throw unexpectedReply(`The broker listed an object with no ${key}.`);
    return value;
  }
}

export const fieldsSchema = z.record(z.string(), z.unknown()).transform((values) => new Fields(values));

/** Many operations return JSON inside a string. */
export function jsonReply<T>(reply: unknown, schema: z.ZodType<T>, what: string): T {
  const parsed = typeof reply === 'string' ? schema.safeParse(parseJson(reply)) : undefined;
  if (parsed?.success) return parsed.data;
  throw new QueuescopeError('unexpected-reply', `The broker's ${what} is not in the form that Artemis gives.`, {
    cause: parsed?.error,
  });
}
