import type { Configuration, Filled } from '../discovery/configuration';
import type { Names } from './names';
import type { Reading } from './readings';
import type { SourceFile, SourceRange } from './source';

/** What lies around a file. `module` gives another file of the project, where that has been read. */
export interface Surroundings {
  configuration: Configuration;
  module(name: string): SourceFile | undefined;
  /** The other files that mention a class or module. */
  users(name: string): SourceFile[];
  /** What another file defines under a key such as `bean:orders`. */
  defined: (key: string) => Reading | undefined;
  /** Whether a number is a value. In a name it is not, since it is mostly a loop's counter. */
  numbers?: boolean;
}

/** The values of one file's expressions. `depth` counts the names that were followed to get there. */
export interface FileValues {
  source: SourceFile;
  around: Surroundings;
  names: Names;
  of(span: SourceRange, depth: number): Filled | undefined;
  variable(name: string, depth: number): Filled | undefined;
  in(source: SourceFile): FileValues;
  declaring(type: string): FileValues | undefined;
}
