export { acceptPinChange, listPinChanges, type PinChange } from './changes.js';
export type { Change } from './records.js';
export { anyAccepted, type Offered, reviewTools } from './review.js';
