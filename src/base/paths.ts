import path from 'node:path';

/** On Windows neither case nor the kind of slash counts, and another drive is outside. */
export function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** For a file that a team shares: relative and with forward slashes, or `undefined` where it is outside the folder. */
export function pathWithin(folder: string, file: string): string | undefined {
  return contains(folder, file) ? path.relative(folder, file).replaceAll(path.sep, '/') : undefined;
}
