import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { UncertainError } from '../../base/errors.js';
import type { Job, Reply } from './sqlite-runner.worker.js';
import type { Caps, Database } from './types.js';

const MAX_RUNNERS = 4;

function startRunner(): ChildProcess {
  const runner = fork(new URL('./sqlite-runner.worker.js', import.meta.url), {
    execArgv: ['--max-old-space-size=512'],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  // An error between jobs has no caller. The failed runner is disconnected, so the next job starts a new one.
  runner.on('error', () => {});
  // An idle runner must not keep the program alive. During a job, the job's timer does.
  runner.unref();
  runner.channel?.unref();
  return runner;
}

async function ask(runner: ChildProcess, job: Job, signal: AbortSignal): Promise<Reply> {
  const ended = new AbortController();
  const cancelled = (): void => ended.abort('was cancelled');
  const crashed = (): void => ended.abort('ended the process that ran it');
  const timer = setTimeout(() => ended.abort('ran past `db.timeout`'), job.caps.timeoutMs);
  signal.addEventListener('abort', cancelled);
  runner.once('exit', crashed);
  try {
    runner.send(job);
    const [reply] = await once(runner, 'message', { signal: ended.signal });
    return reply;
  } catch (cause) {
    runner.kill('SIGKILL');
    const problem = `The statement ${ended.signal.reason ?? 'could not be run'}`;
    throw job.readOnly
      ? new Error(`${problem}.`, { cause })
      : new UncertainError(`${problem}, and may have committed.`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', cancelled);
    runner.off('exit', crashed);
  }
}

export function openSqlite(caps: Caps): Database {
  // Each lane has one runner, and takes its jobs in turn.
  const lanes = Array.from({ length: MAX_RUNNERS }, () => ({
    runner: undefined as ChildProcess | undefined,
    waiting: 0,
    last: Promise.resolve() as Promise<unknown>,
  }));
  let closed = false;

  return {
    async run(statement, signal) {
      const lane = lanes.reduce((best, other) => (other.waiting < best.waiting ? other : best));
      lane.waiting++;
      const turn = lane.last.then(() => {
        signal.throwIfAborted();
        if (closed) throw new Error('The gate has closed.');
        if (!lane.runner?.connected || lane.runner.killed) lane.runner = startRunner();
        return ask(lane.runner, { ...statement, caps }, signal);
      });
      lane.last = turn.catch(() => {}).then(() => lane.waiting--);
      const reply = await turn;
      if ('error' in reply) throw new Error(reply.error);
      return reply.result;
    },
    async close() {
      closed = true;
      for (const { runner } of lanes) runner?.kill('SIGKILL');
    },
  };
}
