import { readFileSync, statSync } from 'node:fs';
import { policyError } from './problems.js';

export const MOST_BYTES = 2 * 1024 * 1024;

/** Checks the size first: a cloned file may be a link to a device or to a huge file. */
export function policyBytes(file: string): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size <= MOST_BYTES) return readFileSync(file);
  const fault = stats?.isFile() ? `is larger than ${MOST_BYTES} bytes` : 'is not a file';
  throw policyError(file, [{ path: [], message: stats ? fault : 'there is no such file' }]);
}
