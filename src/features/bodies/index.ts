export { renderBody, startOf } from './rendering';
