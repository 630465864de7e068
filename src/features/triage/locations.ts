import { sep } from 'node:path';
import { findFiles } from '../../base/findFiles';
import { pathWithin } from '../../base/paths';
import { filesOf } from '../../model/failure/stackTrace';
import type { Call } from '../../model/failure/trace';
import { groupBy } from '../../base/groupBy';

export interface Location {
  /** From its workspace folder, with forward slashes. */
  file: string;
  /** From 1. */
  line: number;
  column?: number;
  /** Every file that fits the frame as well as any other, in full. */
  paths: string[];
}

const most = { folders: 50_000, files: 5000 };
const isTest = (path: string) => /\/(tests?|__tests__)\//i.test(path);

/** Looks through the workspace once, and gives the way to find the line of any of these calls. */
export async function locator(
  folders: readonly string[],
  calls: readonly Call[],
): Promise<(call: Call) => Location | null> {
  const names = new Set(calls.flatMap(({ frame }) => frame?.path.slice(-1) ?? []));
  const { files } = names.size > 0 ? await findFiles(folders, (name) => names.has(name), most) : { files: [] };
  const paths = [...new Set(files)].map((file) => file.replaceAll(sep, '/')).sort();
  const byName = groupBy(paths, (path) => path.slice(path.lastIndexOf('/') + 1));
  return ({ frame }) => {
    const fitting = frame ? filesOf(frame, byName.get(frame.path.at(-1) ?? '') ?? []) : [];
    const likeliest = fitting.find((path) => !isTest(path)) ?? fitting[0];
    if (!frame || likeliest === undefined) return null;
    const [file = likeliest] = folders.flatMap((folder) => pathWithin(folder, likeliest) ?? []);
    return { file, line: frame.line, column: frame.column, paths: fitting };
  };
}
