import { isKind } from '../../../base/errors';
import type { BodyReader } from '../../../model/body/reader';
import type { Dialect } from '../../../model/capabilities/scanning';
import { type Body, type Envelope, isBodyCut } from '../../../model/message/message';
import type { FeatureTask, Flaw, Item, Step } from '../threadProtocol';

/** What is done with each message of one queue. */
export interface Work {
  /** Whether one message could take for ever, so that it needs a deadline. */
  readonly mayRunAway: boolean;
  /** Adds what it finds to the step, and gives how many bytes of memory that takes. */
  visit(item: Item, step: Step): number;
  /** Called before each step is reported. */
  flush?(step: Step): void;
}

/** Makes the work of another feature's task, by its name. */
export type FeatureWorks = Record<string, (task: FeatureTask, dialect: Dialect, reader: BodyReader) => Work>;

/** An item's envelope with as much of its body as there is, or why there is none. */
export function contentOf(item: Item, dialect: Dialect): { source: Envelope & { body: Body }; cut: boolean } | Flaw {
  if ('row' in item) {
    const { preview } = item.row;
    return preview ? { source: { ...item.row, body: preview.body }, cut: preview.cut } : 'cut';
  }
  try {
    const message = 'message' in item ? item.message : dialect.decode(item);
    return message.body.kind === 'none' && isBodyCut(message) ? 'cut' : { source: message, cut: isBodyCut(message) };
  } catch (error) {
    return decodingFlaw(error);
  }
}

export const decodingFlaw = (error: unknown): Flaw => (isKind(error, 'limit') ? 'too-large' : 'undecodable');

export function note(step: Step, flaw: Flaw): 0 {
  step.flaws[flaw] = (step.flaws[flaw] ?? 0) + 1;
  return 0;
}
