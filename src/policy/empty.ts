import { sha256 } from '../base/digest.js';
import type { LoadedPolicy } from './types.js';

/** What is in force where the user has no policy. */
export const emptyPolicy = (folder: string): LoadedPolicy => ({
  document: {},
  hash: sha256('{}'),
  folder,
  secrets: [],
  credentials: [],
  lines: {},
});
