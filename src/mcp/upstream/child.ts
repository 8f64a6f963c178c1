import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { UpstreamSettings } from '../../policy/schema/servers.js';
import { LineTransport } from '../lines.js';
import { atMost, ignore, MAX_MESSAGE_BYTES } from '../protocol.js';

/** Time to exit by itself once its input has ended. */
const PARTING_MS = 500;
const KILLED_MS = 2000;

/**
 * Ends the process group `$0` once its own input ends. That also happens when the gateway is killed outright, when no
 * handler of the gateway's could run.
 */
const REAPER = 'read -r _; kill -s TERM -- "-$0" || exit; sleep 1; kill -s KILL -- "-$0"';

/** A server in a process group of its own, so that what `npx` or a script started ends with it. */
class ChildTransport extends LineTransport {
  /** With `pid`, this tells the SDK that silence after its probe means a legacy server. */
  readonly stderr = null;
  pid?: number;

  #child?: ChildProcess;
  #reaper?: ChildProcess;
  #closed?: Promise<unknown>;

  constructor(
    private readonly settings: UpstreamSettings,
    private readonly onEnd: (cause: string) => void,
  ) {
    super();
  }

  async start(): Promise<void> {
    const { command = '', args = [], cwd, env } = this.settings;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
      detached: true,
    });
    await once(child, 'spawn');
    this.#child = child;
    this.pid = child.pid;
    this.#reaper = spawn('/bin/sh', ['-c', REAPER, String(child.pid)], {
      env: { PATH: process.env.PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    }).on('error', ignore);
    this.#reaper.unref();
    this.attach(child.stdout, child.stdin);
    child.once('exit', (code, signal) => {
      this.onEnd(signal ? `was ended by ${signal}` : `exited with status ${code}`);
      this.#reaper?.stdin?.destroy();
      // Something that it started may hold the pipe open.
      setTimeout(() => child.stdout.destroy(), PARTING_MS).unref();
    });
    this.#closed = new Promise((resolve) => child.once('close', resolve)).then(() => this.onclose?.());
  }

  async close(): Promise<void> {
    if (!this.#closed) return;
    this.#child?.stdin?.end();
    await atMost(PARTING_MS, this.#closed);
    this.#reaper?.stdin?.destroy();
    await atMost(KILLED_MS, this.#closed);
  }

  protected overrun(problem: string): void {
    this.onEnd(problem);
    void this.close();
  }
}

export function childTransport(settings: UpstreamSettings, onEnd: (cause: string) => void): Transport {
  if (process.platform !== 'win32') return new ChildTransport(settings, onEnd);
  // Windows has no process groups, and ends a parent's children itself.
  const { command = '', args, cwd, env } = settings;
  return new StdioClientTransport({ command, args, cwd, env, maxBufferSize: MAX_MESSAGE_BYTES });
}
