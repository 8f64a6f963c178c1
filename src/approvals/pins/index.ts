export type { PinChange } from './changes.js';
export type { Change } from './records.js';
export type { Offered } from './review.js';
