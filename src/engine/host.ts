import type { Endpoint } from '../model/connection/endpoint';
import type { Folder } from '../model/connection/merge';
import type { Variables } from '../model/connection/variables';
import type { StateStore } from '../base/storedState';

export interface Log {
  info(line: string): void;
  warn(line: string): void;
}

/** Reads that have been made, by what was asked. */
export type Readings = Map<string, Promise<unknown>>;

/** The context of one request to a broker. */
export interface Caller {
  signal: AbortSignal;
  /** Whether a missing password may be asked for. Polls and quiet commands never ask. */
  interactive: boolean;
  /** Set for a command that opens a page, and for that page's first drawing: see `once`. Never set for a write. */
  readings?: Readings;
  /** Hears how many messages a long read has gone through. */
  onProgress?: (read: number, total: number | null) => void;
}

/** Its text comes partly from a broker or a user, and must be shown as plain text. */
export interface Confirmation {
  /** One line that names the count, the queue, the connection and its environment. */
  message: string;
  /** Paragraphs, with a blank line between them. */
  detail: string;
  /** The first button confirms. The editor adds Cancel. */
  buttons: string[];
  /** It confirms the write that was asked for, where others ask something on the way. */
  ofWrite?: boolean;
}

export interface Question {
  kind: 'reason' | 'changeReference' | 'name';
  title: string;
  prompt: string;
  /** The answer given within the last hour, to prefill the box. */
  value?: string;
  /** What is wrong with an answer, or `undefined`. */
  validate: (answer: string) => string | undefined;
}

/** What the engine needs of the program that runs it: the editor, a command line or a test. */
export interface Host {
  log: Log;
  /** Must be out of a workspace's reach, since it holds what the user has allowed. */
  state: StateStore;
  secrets: {
    get(key: string): PromiseLike<string | undefined>;
    store(key: string, value: string): PromiseLike<void>;
    delete(key: string): PromiseLike<void>;
  };
  variables: Variables;
  /** A folder for files that only this user may read. */
  storage: string;
  /** The folder that holds the built bundles. */
  bundles: string;
  /** Who the audit trail says is acting. */
  actor: string;
  /** The setting `queuescope.KEY` as it is now. */
  settings: (key: string) => unknown;
  /** The user's own value of that setting, whatever a workspace says. */
  userSetting(key: string): unknown;
  /** The folders whose connection files may be read. */
  trustedFolders(): Folder[];
  /** The paths of the workspace folders. */
  folders(): string[];
  /** Read at each dial. */
  network(): Pick<Endpoint, 'timeoutMs' | 'proxy' | 'dialledFrom'>;
  /** For a login. */
  prompts: {
    /** Rejects with `cancelled` when it is dismissed. */
    ask(question: { title: string; prompt: string; value?: string; password?: boolean }): Promise<string>;
    allow(question: string, detail: string): Promise<boolean>;
  };
  /** A modal. Resolves to the button that was pressed, or to `undefined` where it was dismissed. */
  confirm(confirmation: Confirmation): Promise<string | undefined>;
  ask(question: Question): Promise<string | undefined>;
  /** In place of each folder's own. */
  connectionFile?: string;
  /** The hosts that may be sent the user's secrets without a question. */
  allowedHosts?: readonly string[];
  /** The program ends after one command, so it runs no scheduled job or watch. */
  isBrief?: boolean;
  /** With these, every write has a confirmation, and one on messages keeps to `mostMessages`. */
  writeTerms?: { confirmedInAdvance: boolean; mostMessages: number | undefined };
}
