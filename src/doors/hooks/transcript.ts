import { closeSync, openSync, readSync, statSync } from 'node:fs';

const MOST_BYTES = 32 * 1024 * 1024;

/** The last whole line that holds `mark`, from the byte `from` of a growing file, and where to go on next time. */
export function lastLineWith(file: string, mark: string, from: number): { line?: string; end: number } {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === from) return { end: from };
  const start = Math.max(from > stats.size ? 0 : from, stats.size - MOST_BYTES);
  const buffer = Buffer.allocUnsafe(stats.size - start);
  const descriptor = openSync(file, 'r');
  const read = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
  closeSync(descriptor);
  const lines = read.subarray(0, read.lastIndexOf('\n') + 1);
  const at = lines.lastIndexOf(mark);
  const line = at < 0 ? undefined : lines.toString('utf8', lines.lastIndexOf('\n', at) + 1, lines.indexOf('\n', at));
  return { line, end: start + lines.length };
}
