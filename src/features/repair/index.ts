export { keepCopy } from './copying';
export { resumption } from './declaration';
export { entryOf, howMany, isLive, itemsOf, nameOf } from './entry';
export { select, selectionArguments } from './selection';
export { wasTaken } from './missing';
export { reconcileDeparture } from './reconcile';
export { noUndoNote, offerUndo, safetyCopyArgument } from './undo';
