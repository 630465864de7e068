/** The values at JSON paths in the bodies of listed messages, for pinned columns. */
import { isKind, toQueuescopeError } from '../../base/errors';
import { formatBytes } from '../../base/text';
import { yielder } from '../../base/yielding';
import type { BodyReader, BodySource } from '../../model/body/reader';
import type { Browsing } from '../../model/capabilities/browsing';
import type { Masker } from '../../model/masking/masker';
import { isBodyCut, type MessageRow } from '../../model/message/message';
import { restsOnGuess, textsAt, unreadReasons } from '../../model/path/fields';
import type { FieldTree } from '../../model/path/select';
import type { JsonPath } from '../../model/path/jsonPath';
import type { Queue } from '../../model/topology';

/** `unread` says why there is no answer, and `guessed` that the answer rests on a guess at the body's type. */
export type PathValue = { texts: (string | null)[]; guessed?: true } | { unread: string };

/** A page of larger bodies would take long to fetch and to decode. */
const mostBytes = 1024 * 1024;

interface Source {
  browsing: Browsing;
  queue: Queue;
  reader: BodyReader;
  masker: Masker;
  signal: AbortSignal;
}

/** For each row, a value for each path. They are masked for everyone, as previews are. */
export async function pathValues(
  { browsing, queue, reader, masker, signal }: Source,
  rows: readonly MessageRow[],
  paths: readonly JsonPath[],
): Promise<PathValue[][]> {
  const values = new Map<string, PathValue[]>();
  const unread = (why: string) => paths.map(() => ({ unread: why }));
  const yieldIfDue = yielder(signal);
  const read = async (row: MessageRow, source: BodySource, cut: boolean) => {
    const decoded = reader.read(source, { cut });
    const masked = (tree: FieldTree) => masker.fields(decoded, tree);
    const found = paths.map((path) => textsAt(decoded, path, masked));
    const why = (reason: keyof typeof unreadReasons) => ({ unread: `Not read: ${unreadReasons[reason]}.` });
    values.set(
      row.brokerId,
      found.map((texts) =>
        typeof texts === 'string'
          ? why(texts)
          : { texts, ...(restsOnGuess(decoded, texts) && { guessed: true as const }) },
      ),
    );
    await yieldIfDue();
  };
  for (const row of rows) {
    if (row.preview?.cut === false) await read(row, { ...row, body: row.preview.body }, false);
    else if ((row.size ?? 0) > mostBytes)
      values.set(row.brokerId, unread(`It is over ${formatBytes(mostBytes)}: open it.`));
  }
  const toOpen = rows.filter(({ brokerId }) => !values.has(brokerId));
  let failure = 'It has left the queue.';
  try {
    for await (const opened of toOpen.length > 0 ? browsing.openMany(queue, toOpen, signal) : []) {
      if (opened.join === 'gone') continue;
      const { row, message, join, notice } = opened;
      if (join === 'position' || (notice && isBodyCut(message))) values.set(row.brokerId, unread(notice ?? ''));
      else await read(row, message, isBodyCut(message));
    }
  } catch (error) {
    if (isKind(error, 'cancelled')) throw error;
    failure = toQueuescopeError(error).message;
  }
  return rows.map(({ brokerId }) => values.get(brokerId) ?? unread(failure));
}
