export { sharedBodyTabs, type BodyTabs } from './bodyTabs';
export { marksOf, segment } from './marks';
export { saveBody } from './saveBody';
