import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { Screen } from '../../screen/types.js';
import { redactCommandLine } from './command-line.js';

interface Running {
  readonly pid: number;
  readonly parent: number;
  readonly memoryKb: number;
  readonly argv: readonly string[];
}

const MAX_PROCESSES = 2000;

/** Unlike `ps`, this keeps the bounds of each argument, so a password with a space in it is hidden whole. */
async function fromProc(signal: AbortSignal): Promise<Running[]> {
  const running: Running[] = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    signal.throwIfAborted();
    // It may have ended since the listing.
    const read = (file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
    const [commandLine, status] = await Promise.all([read('cmdline'), read('status')]);
    const field = (name: string) => Number(status.split(`\n${name}:`)[1]?.trim().split(/\s/, 1)[0] ?? 0);
    const argv = commandLine.split('\0').filter(Boolean);
    if (argv.length > 0) running.push({ pid: Number(pid), parent: field('PPid'), memoryKb: field('VmRSS'), argv });
  }
  return running;
}

async function fromPs(signal: AbortSignal): Promise<Running[]> {
  const options = { signal, maxBuffer: 64 * 1024 * 1024 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-Aww', '-o', 'pid=,ppid=,rss=,args='], options);
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [pid, parent, memoryKb, ...argv] = line.trim().split(/\s+/);
      return { pid: Number(pid), parent: Number(parent), memoryKb: Number(memoryKb), argv };
    });
}

/** The host's processes, with secrets taken out of their command lines. `more` counts those that were left out. */
export async function listProcesses(screen: Screen, signal: AbortSignal) {
  const running = await (process.platform === 'linux' ? fromProc : fromPs)(signal);
  const processes = running
    .sort((a, b) => a.pid - b.pid)
    .slice(0, MAX_PROCESSES)
    .map(({ argv, ...facts }) => ({ ...facts, command: screen.forLog(redactCommandLine(argv)) }));
  return running.length > MAX_PROCESSES ? { processes, more: running.length - MAX_PROCESSES } : { processes };
}
