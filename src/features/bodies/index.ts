export { basisOf, formatWords } from './describing';
export { renderBody, renderStart, startOf } from './rendering';
