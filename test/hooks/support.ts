import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runNode, testGate } from '../support/gate.js';

export const COMMAND = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));

/** A project with a home and a state folder of its own, and a host's events about it. No host runs. */
export function workplace(host = 'claude-code', files = {}) {
  const project = tempFolder({ '.git/HEAD': 'ref: refs/heads/main\n', ...files });
  const [home, state] = [tempFolder(), tempFolder()];
  const env = {
    HOME: home,
    GATELATCH_HOME: state,
    CLAUDE_CONFIG_DIR: '',
    CODEX_HOME: '',
    GEMINI_CLI_HOME: '',
    CLAUDE_PROJECT_DIR: '',
    GATELATCH_DESKTOP: 'off',
  };
  const common = {
    'claude-code': { transcript_path: join(home, 'transcript.jsonl'), prompt_id: 'prompt-1' },
    codex: { transcript_path: null, turn_id: 'turn-1', model: 'scripted' },
  }[host];
  let calls = 0;

  const cli = (args, options = {}) =>
    runNode([COMMAND, ...args], { cwd: project, ...options, env: { ...env, ...options.env } });
  const eventOf = (fields) =>
    JSON.stringify({ session_id: 'one', cwd: project, permission_mode: 'default', ...common, ...fields });
  const raw = (fields, { flags = [], ...options } = {}) =>
    cli(['hook', host, ...flags], { input: eventOf(fields), ...options });

  /** The hook's reply, or `undefined` if it printed nothing. */
  async function send(fields, options?) {
    const { status, stdout, stderr } = await raw(fields, options);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout === '' ? undefined : JSON.parse(stdout);
  }

  function call(tool_name, tool_input, more = {}) {
    const fields = { tool_name, tool_input, tool_use_id: `call-${++calls}`, ...more };
    return {
      event: { hook_event_name: 'PreToolUse', ...fields },
      before: (options?) => send({ hook_event_name: 'PreToolUse', ...fields }, options),
      after: (tool_response, options?) => send({ hook_event_name: 'PostToolUse', ...fields, tool_response }, options),
      fail: (error) => send({ hook_event_name: 'PostToolUseFailure', ...fields, error }),
    };
  }

  return {
    ...{ project, home, state, env, cli, raw, send, call, eventOf },
    bash: (command, more?) => call('Bash', { command }, more),
    prompt: (prompt, more = {}, options?) => send({ hook_event_name: 'UserPromptSubmit', prompt, ...more }, options),
    /** The operator's view of the same store. */
    gate: () => testGate({ home: state, store: join(state, 'gate.db') }),
  };
}

export const verdictOf = (reply) => reply?.hookSpecificOutput.permissionDecision ?? 'nothing';
export const reasonOf = (reply) => reply.hookSpecificOutput.permissionDecisionReason;

/** The log's events, oldest first. */
export async function loggedEvents(gate) {
  const entries = await gate.audit.query({});
  return entries.toSorted((a, b) => a.seq - b.seq).map(({ event }) => event);
}
