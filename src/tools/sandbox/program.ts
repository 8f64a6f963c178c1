import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { Output } from './output.js';

export interface Launch {
  readonly argv: readonly [string, ...string[]];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** Descriptors 3 and up: a number is passed on, and a text can be read from. */
  readonly descriptors?: readonly (number | string)[];
  readonly maxOutputBytes: number;
  readonly signal: AbortSignal;
}

export interface Finished {
  /** Null if it was killed. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A service that the program started may hold its streams open for good. */
const DRAIN_MILLISECONDS = 1000;

/** Runs a program with no shell and no input. When the signal aborts, its process group is killed. */
export async function runProgram(launch: Launch): Promise<Finished> {
  const { argv, env, cwd, descriptors = [], maxOutputBytes, signal } = launch;
  signal.throwIfAborted();
  const extra = descriptors.map((entry) => (typeof entry === 'string' ? 'pipe' : entry));
  const child = spawn(argv[0], argv.slice(1), {
    env,
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', ...extra],
  });
  await once(child, 'spawn');
  const streams = child.stdio as unknown as (Socket | null)[];
  const [stdout, stderr] = [new Output(maxOutputBytes), new Output(maxOutputBytes)];
  child.stdout?.on('data', (chunk) => stdout.add(chunk));
  child.stderr?.on('data', (chunk) => stderr.add(chunk));
  for (const [index, entry] of descriptors.entries()) {
    // A program that exits unread says why in its own output.
    if (typeof entry === 'string') streams[index + 3]?.on('error', () => {}).end(entry);
  }

  const kill = () => {
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      child.kill('SIGKILL');
    }
  };
  if (signal.aborted) kill();
  signal.addEventListener('abort', kill);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const [exitCode] = await once(child, 'exit').finally(() => signal.removeEventListener('abort', kill));
  await Promise.race([closed, pause(DRAIN_MILLISECONDS, undefined, { ref: false })]);
  for (const stream of streams) stream?.unref();
  return { exitCode, stdout: stdout.text(), stderr: stderr.text() };
}
