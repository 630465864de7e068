export { askRef } from './messageCommands';
export { fieldsBlock, headerBlock, titleOf } from './pages/message';
export { bodyBlocks, followSchemas } from './pages/messageBody';
export { columnOn, leadColumn, listColumns, messageColumns, producersFirst } from './pages/messageColumns';
export { findFrames, frameLinks, goToLine } from './traceLinks';
export { readWhole } from './wholeMessage';
