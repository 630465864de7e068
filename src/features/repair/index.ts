export { keepCopy } from './copying';
export { resumption } from './declaration';
export { entryOf } from './entry';
export { wasTaken } from './missing';
export { reconcileDeparture } from './reconcile';
export { noUndoNote, offerUndo, safetyCopyArgument } from './undo';
