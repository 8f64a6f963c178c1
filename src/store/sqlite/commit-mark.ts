import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';

/** Both copies of the header of the wal-index, which every commit rewrites: https://sqlite.org/walformat.html */
const HEADER_BYTES = 96;

/** Closing any descriptor of a file drops all the process's locks on it, so each stays open until its file is deleted. */
const descriptors = new Set<number>();

function descriptorOf(file: string): number {
  const wanted = statSync(file, { bigint: true });
  for (const descriptor of descriptors) {
    const { dev, ino, nlink } = fstatSync(descriptor, { bigint: true });
    if (dev === wanted.dev && ino === wanted.ino) return descriptor;
    if (nlink === 0n && descriptors.delete(descriptor)) closeSync(descriptor);
  }
  const descriptor = openSync(file, 'r');
  descriptors.add(descriptor);
  return descriptor;
}

/**
 * Gives a function that says whether anything may have been committed since it was last called. It costs one system
 * call, where asking SQLite costs a lock, an unlock and a statement. Call it only while a connection that has read
 * the file is open.
 */
export function commitMark(location: string): () => boolean {
  const { isMainThread } = process.getBuiltinModule('node:worker_threads');
  // A worker closes its descriptors when it ends, and Windows does not keep reads in step with mapped memory.
  if (!isMainThread || process.platform === 'win32') return () => true;
  let descriptor: number | undefined;
  let [seen, current] = [Buffer.alloc(HEADER_BYTES), Buffer.alloc(HEADER_BYTES)];
  return () => {
    descriptor ??= descriptorOf(`${location}-shm`);
    if (readSync(descriptor, current, 0, HEADER_BYTES, 0) === HEADER_BYTES && current.equals(seen)) return false;
    [seen, current] = [current, seen];
    return true;
  };
}
