export { askRef } from './messageCommands';
export { fieldsBlock, headerBlock, titleOf } from './pages/message';
export { bodyBlocks, followSchemas } from './pages/messageBody';
export { columnOn, leadColumn, messageColumns, producersFirst } from './pages/messageColumns';
export { readWhole } from './wholeMessage';
