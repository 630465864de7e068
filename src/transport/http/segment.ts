import { invalid } from '../../base/errors';

/** A name as one segment of a path. Refuses those that a URL would fold away, which would address the parent. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name) || /\p{Surrogate}/u.test(name)) {
    throw invalid(`The name "${name}" cannot be put in a request.`, 'In a URL it would stand for something else.');
  }
  return encodeURIComponent(name);
}
