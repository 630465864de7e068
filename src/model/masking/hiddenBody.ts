import { bodyLabel } from '../body/snippet';
import { type QueuescopeError, unsafe } from '../../base/errors';
import type { Body } from '../message/message';
import { mask } from './structure';

const needsType = 'masking needs its type named in the connection file';

/** What is shown in the place of a body that is neither text nor fields. */
export function hiddenBody(body: Body, needsItsType = false): Body {
  const why = needsItsType ? needsType : 'masking cannot read it';
  return { kind: 'text', text: `${mask} ${bodyLabel(body)}: hidden, because ${why}` };
}

/** Checks the text, since a file's `incomplete` mark can be removed. */
export function isHiddenBody(body: Body): boolean {
  return body.kind === 'text' && body.text.length < 150 && /^•••• .*: hidden, because [a-z ]+$/.test(body.text);
}

export const isHiddenForItsType = (body: Body): boolean =>
  isHiddenBody(body) && body.kind === 'text' && body.text.endsWith(needsType);

export function hiddenBodyRefusal(): QueuescopeError {
  return unsafe(
    'Masking hid the whole body, and the note in its place cannot be sent.',
    'Write a body, or read the message again with "content" access.',
  );
}
