// Imports nothing of the SDK, so that a server can start while the SDK loads.

import type { ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { PROXY_VARIABLES } from '../../../base/proxy.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { ignore } from '../protocol.js';

/** Windows has no process groups, and ends a parent's children itself. */
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** What the SDK's own client hands on, and the way out of a network that has a proxy. */
const INHERITED = [
  ...(HAS_PROCESS_GROUPS
    ? 'HOME LOGNAME PATH SHELL TERM USER'
    : `APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES
      PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE WINDIR`
  ).split(/\s+/),
  ...PROXY_VARIABLES,
];

/**
 * Ends the process group `$0` once its own input ends. That also happens when the gateway is killed outright, when no
 * handler of the gateway's could run.
 */
const REAPER = 'read -r _; kill -s TERM -- "-$0" || exit; sleep 1; kill -s KILL -- "-$0"';

/** A server in a process group of its own, so that what `npx` or a script started ends with it. */
export interface Launched {
  /** With no `pid` it did not start, and its `error` event will say why. */
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  endGroup(): void;
}

const ahead = new Map<UpstreamSettings, Launched>();

function launchAnew({ command = '', args = [], cwd, env }: UpstreamSettings): Launched {
  const child = spawn(command, args, {
    cwd,
    env: { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
  }).on('error', ignore) as Launched['child'];
  if (child.pid === undefined) return { child, endGroup: ignore };
  if (!HAS_PROCESS_GROUPS) return { child, endGroup: () => void child.kill() };
  const reaper = spawn('/bin/sh', ['-c', REAPER, String(child.pid)], {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  }).on('error', ignore);
  reaper.unref();
  const endGroup = (): void => void reaper.stdin?.destroy();
  child.once('exit', endGroup);
  return { child, endGroup };
}

/** Takes the process that was started ahead, if there is one. It may have exited since. */
export function launch(settings: UpstreamSettings): Launched {
  const early = ahead.get(settings);
  ahead.delete(settings);
  return early ?? launchAnew(settings);
}

/** Starts the local servers before a client has spoken. Gives the function that ends those which nobody took. */
export function launchAhead(servers: readonly UpstreamSettings[]): () => void {
  for (const settings of servers) {
    if (!settings.command || settings.disabled) continue;
    try {
      const launched = launchAnew(settings);
      if (launched.child.pid !== undefined) ahead.set(settings, launched);
    } catch {
      // The attempt to connect meets the same error, and reports it.
    }
  }
  return () => {
    for (const { child, endGroup } of ahead.values()) {
      endGroup();
      child.stdout.destroy();
    }
    ahead.clear();
  };
}
