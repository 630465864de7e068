export { decodeMessage } from './decode';
export { ValueReader } from './reader';
export { sectionBounds, sectionPayload, type SectionBounds, type SectionName } from './sections';
