import type { Program } from '../types.js';

/** Shows the files that it is given. */
export const READS: Program = { is: 'read' };
/** Changes nothing, and its operands are no files. */
export const SHOWS: Program = { is: 'read', operands: 'text' };
export const LOOKS: Program = { is: 'read', operands: 'look' };
export const WRITES: Program = {};
export const DESTROYS: Program = { is: 'destructive' };
export const FETCHES: Program = { network: 'fetch', operands: 'source' };
export const SENDS: Program = { network: 'send', operands: 'source' };
/** Asks a service about something that it names. */
export const QUERIES: Program = { network: 'fetch', operands: 'text' };
export const DESTROYS_REMOTE: Program = { is: 'destructive', network: 'send', operands: 'text' };
/** Runs the command that follows, and does nothing itself. */
export const WRAPS: Program = { is: 'read', wraps: 0 };
/** Runs the command that follows, after setting something up. */
export const LAUNCHES: Program = { wraps: 0 };
/** Prints the variables and functions that its users `eval`. */
export const SETS_UP: Program = { operands: 'text', prints: 'setup' };
