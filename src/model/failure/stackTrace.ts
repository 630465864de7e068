/** One line of a stack trace that names a place in a source file. */
export interface StackFrame {
  /** Where the file's name and line stand in the text. */
  start: number;
  end: number;
  /** Folders and then the file's name. */
  path: string[];
  /** How many of the path's last segments a file must share to be the one meant. */
  least: number;
  /** From 1. */
  line: number;
  column?: number;
}

const mostFrames = 500;
/** A frame inside one of these is a library's, whatever the workspace has of the same name. */
const libraryFolders = ['node_modules', 'site-packages', 'dist-packages'];

/**
 * None is anchored to a line, since a trace inside JSON has its line ends escaped. Each repeat is bounded, so that
 * a body without a trace costs time in proportion to its length.
 */
const patterns = [
  // Java and Kotlin: at com.shop.Gateway.post(Gateway.java:88)
  /at (?:[\w.@-]{0,100}\/){0,2}(?<method>[\p{L}\d_$.<>-]{1,300})\((?<link>(?<file>[\p{L}\d_$-]{1,100}\.(?:java|kts?|scala|groovy)):(?<line>\d{1,7}))\)/dgu,
  // Node: at post (/app/src/gateway.js:88:11)
  /at [^\n()]{0,200}\((?<link>(?<file>[^\n()]{1,300}?\.[cm]?[jt]sx?):(?<line>\d{1,7}):(?<column>\d{1,7}))\)/dg,
  /at (?:async )?(?<link>(?<file>[^\s()]{1,300}?\.[cm]?[jt]sx?):(?<line>\d{1,7}):(?<column>\d{1,7}))/dg,
  // Python: File "/app/gateway.py", line 88
  /File \\?"(?<link>(?<file>[^\n"]{1,300}?\.py)\\?", line (?<line>\d{1,7}))/dg,
  // .NET: at Shop.Gateway.Post() in C:\src\Gateway.cs:line 88
  /\) in (?<link>(?<file>[^\n()]{1,300}?\.(?:cs|fs|vb|cshtml|razor)):line (?<line>\d{1,7}))/dg,
];

/** In order, and none overlapping another. */
export function framesIn(text: string): StackFrame[] {
  const frames = patterns.flatMap((pattern) => [...text.matchAll(pattern)].flatMap(frameOf));
  let end = 0;
  const apart = frames.sort((a, b) => a.start - b.start).filter((frame) => frame.start >= end && (end = frame.end));
  return apart.slice(0, mostFrames);
}

function frameOf({ groups = {}, indices }: RegExpExecArray): StackFrame[] {
  const { method, file = '', line, column } = groups;
  const [start = 0, end = 0] = indices?.groups?.link ?? [];
  const path = method === undefined ? segmentsOf(file) : [...method.split('.').slice(0, -2), file];
  if (file.startsWith('node:') || path.some((segment) => libraryFolders.includes(segment))) return [];
  // Only Java ties a file's folders to its package. Elsewhere the longest match wins.
  const least = file.endsWith('.java') || /[\\/]lib[\\/]python\d/i.test(file) ? path.length : 1;
  return [{ start, end, path, least, line: Number(line), ...(column !== undefined && { column: Number(column) }) }];
}

function segmentsOf(file: string): string[] {
  const plain = file.startsWith('file:') ? file.replaceAll('%20', ' ') : file;
  return plain.split(/[\\/]+/).filter((segment) => segment !== '' && segment !== '.');
}

/** Those of the files, given as paths with `/`, that share the longest ending with the frame's. */
export function filesOf(frame: StackFrame, files: readonly string[]): string[] {
  const shared = (file: string) => {
    const segments = file.split('/');
    let count = 0;
    while (count < frame.path.length && segments.at(-1 - count) === frame.path.at(-1 - count)) count++;
    return count;
  };
  const best = files.reduce((most, file) => Math.max(most, shared(file)), frame.least);
  return files.filter((file) => shared(file) === best);
}
