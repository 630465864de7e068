import * as z from 'zod';
import type { StateStore } from '../host';

/** Its text comes partly from a broker or a user, and must be shown as plain text. */
export interface Confirmation {
  /** One line that names the count, the queue, the connection and its environment. */
  message: string;
  /** Paragraphs, with a blank line between them. */
  detail: string;
  /** The first goes on. The editor adds Cancel. */
  buttons: string[];
}

export interface Question {
  kind: 'reason' | 'changeReference' | 'name';
  title: string;
  prompt: string;
  /** What was given within the last hour, to fill the box with. */
  value?: string;
  /** What is wrong with an answer, or `undefined`. */
  validate(answer: string): string | undefined;
}

export interface OperationSettings {
  /** `queuescope.writes.maxPicked` */
  maxPicked: number;
  /** `queuescope.safetyCopies.maxDays` */
  safetyCopyDays: number;
  /** `queuescope.safetyCopies.maxMegabytes`, for all copies together. */
  safetyCopyMegabytes: number;
}

/** A value that is not a positive number gives way to the default. */
export function operationSettings(setting: (key: string) => unknown): OperationSettings {
  const read = (key: string, otherwise: number) => z.number().positive().catch(otherwise).parse(setting(key));
  return {
    maxPicked: read('writes.maxPicked', 500),
    safetyCopyDays: read('safetyCopies.maxDays', 7),
    safetyCopyMegabytes: read('safetyCopies.maxMegabytes', 1024),
  };
}

/** What writes need of the editor. A prompt resolves to `undefined` where it was dismissed. */
export interface OperationsHost {
  /** Journals go in `jobs` below it, and safety copies in `copies`. */
  storageFolder: string;
  state: StateStore;
  settings(): OperationSettings;
  /** A modal. Resolves to the button that was pressed. */
  confirm(confirmation: Confirmation): Promise<string | undefined>;
  ask(question: Question): Promise<string | undefined>;
}
