import { join } from 'node:path';
import { fingerprintOf } from '../../../base/digest.js';
import { asCompleted, callOf, commonOf, type Fields, fieldsIn, type HookEvent, type Reply, textAt } from '../event.js';
import { type Host, homeFolder, type InstalledHandler, QUEUE_STEP, stateTools } from '../host.js';
import { edits, fetches, path, reads, runs } from '../labels.js';
import { filesOfPatch, PATCHED, patchArguments } from '../patch.js';

const REQUIRED = { Bash: 'command', apply_patch: 'command' };
const WAITING_HINT = 'gatelatch (if this waits, run `gatelatch approvals` in another terminal)';
const SCRIPT_STOPPED = 'If a script made this call, its later steps were skipped: go on from the next one.';
/** The longest that Codex allows the hook of an interrupt. */
const INTERRUPT_SECONDS = 3;
const PROFILE = 'gatelatch';

const userFolder = (): string => homeFolder('.codex', process.env.CODEX_HOME);

/** Codex also applies a patch that comes as a shell command. */
function argumentsOf(tool: string, given: unknown): unknown {
  const text = String(fieldsIn(given).command);
  if (tool === 'apply_patch') return patchArguments(text);
  return tool === 'Bash' && /\bapply_?patch\b/.test(text) ? { ...fieldsIn(given), ...filesOfPatch(text) } : given;
}

function read(fields: Fields): HookEvent | undefined {
  const name = textAt(fields, 'hook_event_name');
  if (name === 'Interrupt') return { is: 'interrupt', ...commonOf(fields) };
  if (name === 'UserPromptSubmit') {
    const event = { is: 'prompt', ...commonOf(fields) } as const;
    const text = textAt(fields, 'prompt');
    // A tool's event has the call's `workdir` as its `cwd`, so only the user's prompt tells the project.
    return fields.agent_id ? { ...event, typed: '', foreign: text } : { ...event, typed: text, folders: [event.cwd] };
  }
  if (name !== 'PreToolUse' && name !== 'PostToolUse') return undefined;
  const given = callOf(fields, REQUIRED);
  const call = { ...given, args: argumentsOf(given.tool, given.args) };
  if (name === 'PostToolUse') return { is: 'after', ...call, response: fields.tool_response };
  return { is: 'before', ...call, schedules: call.tool === 'create_goal' ? fieldsIn(call.args).objective : undefined };
}

/** Codex takes a field that it does not know for a failed hook. Only `block` keeps a result from a script. */
function write({ objection, replacement, notice, warning }: Reply, event: HookEvent): object | undefined {
  const told = warning ? { systemMessage: warning } : undefined;
  if (objection && event.is === 'before') {
    const decision = { permissionDecision: 'deny', permissionDecisionReason: objection.reason };
    return { ...told, hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
  }
  if (replacement) return { ...told, decision: 'block', reason: `${asCompleted(replacement.text)}\n${SCRIPT_STOPPED}` };
  return notice ? { ...told, hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: notice } } : told;
}

/** `config.toml` records a digest of each handler that the user trusted. Codex skips any other. */
function isTrusted({ file, event, at, matcher, handler }: InstalledHandler, config: Fields): boolean {
  const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const state = fieldsIn(fieldsIn(fieldsIn(config.hooks).state)[[file, name, ...at].join(':')]);
  const digest = fingerprintOf({ event_name: name, matcher, hooks: [{ async: false, timeout: 600, ...handler }] });
  return state.enabled !== false && state.trusted_hash === `sha256:${digest}`;
}

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  read,
  write,
  tools: {
    Bash: runs(PATCHED),
    apply_patch: edits(PATCHED),
    view_image: reads({ path: path('read') }),
    read_mcp_resource: fetches({}),
    list_mcp_resources: fetches({}),
    list_mcp_resource_templates: fetches({}),
    ...stateTools(`update_plan tool_search wait list_agent_models clocksleep clockcurr_time create_goal get_goal update_goal
      request_user_input request_user_input_async message_userrequest_user_input send_message_to_user_async
      spawn_agent send_input resume_agent wait_agent close_agent collaborationspawn_agent collaborationwait_agent
      collaborationlist_agents collaborationsend_message collaborationfollowup_task collaborationinterrupt_agent`),
  },
  folder: '.codex',
  userFolder,
  settings: ['hooks.json', 'config.toml'],
  managed: ['/etc/codex'],
  instructions: ['AGENTS.md', 'AGENTS.override.md'],
  installsIn: { user: 'hooks.json', project: 'hooks.json' },
  hook: {
    events: ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'Interrupt'],
    handler: (command, seconds, event) => ({
      ...{ type: 'command', command, timeout: event === 'Interrupt' ? INTERRUPT_SECONDS : seconds },
      ...(event === 'PreToolUse' && { statusMessage: WAITING_HINT }),
    }),
    problems(handlers, settingsIn) {
      const file = join(userFolder(), 'config.toml');
      const config = settingsIn(file);
      if (fieldsIn(config.features).hooks === false) return [`\`features.hooks\` in ${file} turns it off`];
      const skipped = handlers.filter((handler) => !isTrusted(handler, config)).map(({ event }) => event);
      const remedy = 'start Codex, run /hooks and trust it';
      return skipped.length > 0 ? [`Codex skips it as untrusted on ${skipped.join(', ')}; ${remedy}`] : [];
    },
  },
  nextStep: `Codex skips a new or changed hook until you trust it: start Codex and run /hooks.\n${QUEUE_STEP}`,
  sandbox: {
    file: 'config.toml',
    does: "Commands could then write only in the project, and could not read the gate's state.",
    settings(state, { default_permissions: chosen = ':workspace', sandbox_mode: mode }) {
      const isOwn = !String(chosen).startsWith(':');
      const denied = [['permissions', isOwn ? String(chosen) : PROFILE, 'filesystem', state], 'deny'] as [
        string[],
        string,
      ];
      if (isOwn) return [denied];
      const base = mode === 'read-only' || chosen === ':read-only' ? ':read-only' : ':workspace';
      return [
        [['sandbox_mode'], undefined],
        [['default_permissions'], PROFILE],
        [['permissions', PROFILE, 'extends'], base],
        denied,
      ];
    },
  },
};
