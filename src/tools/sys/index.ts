import { GateError } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { Presenter } from '../../screen/types.js';
import type { ToolEnvironment } from '../environment.js';
import { harmlessVariables } from '../sandbox/host.js';
import { Sandbox, type Sandboxed } from '../sandbox/index.js';
import { runProgram } from '../sandbox/program.js';
import { listProcesses } from './processes.js';

const SHELL_SECONDS = 120;
/** What a service manager needs to find the user's session. */
const SESSION_VARIABLES = ['PATH', 'HOME', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS'];

function transcript({ exitCode, stdout, stderr, notes = [] }: Partial<Sandboxed>): string {
  const ending = typeof exitCode === 'number' ? `exit code ${exitCode}` : 'killed';
  const parts = [stdout, stderr && `stderr:\n${stderr}`, ...notes, ending];
  return parts.flatMap((part) => (part ? [part.replace(/\n$/, '')] : [])).join('\n');
}

/** The model reads output as a terminal would show it, not as escaped JSON. */
const present: Presenter = (result, screener) => {
  const value = screener.value(result);
  return { value, text: screener.wrap(isRecord(value) ? transcript(value) : String(value)) };
};

function shellExec(env: ToolEnvironment, maxOutputBytes: number): ToolDefinition<{ command: string }> {
  const sandbox = new Sandbox(env, maxOutputBytes);
  const seconds = env.policy.document.tools?.shell_exec?.timeout || SHELL_SECONDS;
  // Just ahead of the gate's own time-out, so that the output so far is still reported.
  const milliseconds = Math.ceil(Math.max(seconds * 800, seconds * 1000 - 2000));
  return {
    group: 'sys',
    description:
      'Run a bash command in the workspace, in a sandbox with no network. Only the workspace keeps changes. Secret files cannot be opened, and git hooks and settings are read-only. Each call starts afresh, and background processes end with it.',
    risk: { read: 'low', write: 'medium' },
    timeout: SHELL_SECONDS,
    input: { type: 'object', properties: { command: { type: 'string', minLength: 1 } }, required: ['command'] },
    args: { command: { kind: 'shell' } },
    present,
    async check({ command }) {
      // Bash drops them, and so would run something other than what was judged.
      const reason = command.includes('\0') ? 'The command holds a NUL character.' : await sandbox.obstacle();
      return reason ? { ok: false, reason } : { ok: true };
    },
    async run({ command }, { readings, signal }) {
      signal.throwIfAborted();
      const deadline = AbortSignal.timeout(milliseconds);
      const finished = await sandbox.run(command, readings, AbortSignal.any([signal, deadline]));
      if (finished.exitCode !== null || !(signal.aborted || deadline.aborted)) return finished;
      const why = signal.aborted ? 'was stopped' : `did not finish within its time-out of ${seconds} s`;
      throw new GateError('timeout', `The command ${why}.\n${transcript(finished)}`);
    },
  };
}

function processRestart({ policy }: ToolEnvironment, maxOutputBytes: number): ToolDefinition<{ name: string }> {
  const services = new Map(Object.entries(policy.document.sys?.services ?? {}));
  const names = [...services.keys()];
  const unknown = 'Only a service that the policy names in `sys.services` can be restarted.';
  return {
    group: 'sys',
    description: 'Restart a service by name.',
    effect: 'write',
    input: {
      type: 'object',
      properties: { name: { type: 'string', ...(names.length > 0 && { enum: names }) } },
      required: ['name'],
    },
    present,
    check: ({ name }) => (services.has(name) ? { ok: true } : { ok: false, reason: unknown }),
    preview: ({ name }) => `Runs ${JSON.stringify(services.get(name)?.command)}`,
    async run({ name }, { signal }) {
      const service = services.get(name);
      if (!service) throw new GateError('not_found', unknown);
      const session = Object.fromEntries(SESSION_VARIABLES.map((variable) => [variable, process.env[variable]]));
      const env = { ...harmlessVariables(), ...session, ...service.env };
      const finished = await runProgram({ argv: service.command, env, cwd: policy.folder, maxOutputBytes, signal });
      if (finished.exitCode === 0) return finished;
      throw new GateError('restart_failed', `The restart of \`${name}\` failed.\n${transcript(finished)}`);
    },
  };
}

/** The `sys` group. */
export function sysTools(env: ToolEnvironment): Record<string, ToolDefinition> {
  const maxOutputBytes = env.policy.document.sys?.maxOutputBytes ?? 256 * 1024;
  return {
    shell_exec: shellExec(env, maxOutputBytes),
    process_list: {
      group: 'sys',
      description: "List the host's processes: id, parent, memory and command line.",
      effect: 'read',
      input: { type: 'object', properties: {} },
      run: (_, { signal }) => listProcesses(env.screen, signal),
    },
    process_restart: processRestart(env, maxOutputBytes),
  };
}
