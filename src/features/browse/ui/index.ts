export { askRef } from './messageCommands';
export { fieldsBlock, headerBlock } from './pages/message';
export { bodyBlock } from './pages/messageBody';
export { messageColumns, producersFirst } from './pages/messageColumns';
export { readWhole } from './wholeMessage';
