export { renderBody } from './rendering';
