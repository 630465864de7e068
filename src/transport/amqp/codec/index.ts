export { decodeInSlices, decodeMessage } from './decode';
export { ValueReader } from './reader';
export { sectionBounds, sectionPayload, type SectionBounds, type SectionName } from './sections';
export { encodeMessage } from './encode';
export { spliceMessage, type Changes } from './splice';
export { encodeValue } from './writer';
