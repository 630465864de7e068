import type { Event } from '../../../base/emitter';

/** The files of the workspace. A path is absolute, with forward slashes. */
export interface WorkspaceFiles {
  /** Leaves out what was fetched or built. `complete` is false where there are more than `most`. */
  find(glob: string, most: number): Promise<{ files: string[]; complete: boolean }>;
  /** It rejects for a file that is too large. */
  read(file: string): Promise<Uint8Array>;
  /** As the user knows it. */
  label(file: string): string;
  /** `listed` says that the file came or went. Events start with the first `find`. */
  onDidChange: Event<{ file: string; listed: boolean }>;
}
