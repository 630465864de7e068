export { askRef } from './messageCommands';
export { bodyBlock, fieldFacts, headerFacts } from './pages/message';
export { messageColumns, producersFirst } from './pages/messageColumns';
export { readWhole } from './wholeMessage';
