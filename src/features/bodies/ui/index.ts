export { sharedBodyTabs, type BodyTabs } from './bodyTabs';
export { marksOf, segment } from './marks';
export { canChooseType, type OpenBody } from './openBody';
export { saveBody } from './saveBody';
export { openSchema } from './schemaFiles';
export { chooseType } from './typeChoice';
