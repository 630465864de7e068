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

/** Takes a path inside the workspace. Below `src`, a folder named `out` or `build` is a package like any other. */
export function isGenerated(path: string): boolean {
  const top = `/${path}`.replace(/\/src\/.*/, '/');
  return /\/(node_modules|\.venv|target|build|dist|out|obj|bin\/(main|test|Debug|Release))\//.test(top);
}
