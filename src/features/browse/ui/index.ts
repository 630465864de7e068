export { askRef } from './messageCommands';
export { bodyBlock, fieldsBlock, headerBlock } from './pages/message';
export { messageColumns, producersFirst } from './pages/messageColumns';
export { readWhole } from './wholeMessage';
