import { join } from 'node:path';
import { openGate } from '../../gate/open.js';
import { PolicyCache } from '../../policy/cache.js';
import { projectPolicy } from '../../policy/project/file.js';
import { policyFor } from '../../policy/project/index.js';
import { onAfter } from './after.js';
import { onBefore, type StartWait } from './before.js';
import type { HookEvent } from './event.js';
import type { Host } from './hosts.js';
import { hookPreset } from './preset.js';
import { projectOf } from './project.js';
import { onPrompt, policyNotice } from './prompt.js';
import { labelsOf } from './tools.js';

/** Where the hook runs from. */
export interface Installation {
  /** The state folder. */
  readonly home: string;
  /** The folder of the built code. */
  readonly program: string;
  /** Changes whenever that code does. */
  readonly build: string;
}

type HookOptions = Installation & { readonly policy?: string; readonly store?: string; readonly startWait: StartWait };

/** Takes one event through the gate, and gives the reply for the host, if there is one. */
export async function handle(host: Host, event: HookEvent, options: HookOptions): Promise<object | undefined> {
  const { home, program, policy: named } = options;
  // Claude Code's `cwd` follows the model's `cd`, which must not move the workspace.
  const project = projectOf((host.name === 'claude-code' && process.env.CLAUDE_PROJECT_DIR) || event.cwd);
  const preset = hookPreset(project, program);
  const ofProject = projectPolicy(project, home);
  const cache = new PolicyCache(join(home, 'cache'), options.build);
  const { policy, leftOut } = await policyFor(cache, { project, ofProject, named, preset });
  const gate = await openGate({
    home,
    store: options.store,
    policy,
    defaults: preset,
    tools: event.is === 'prompt' ? {} : { [event.tool]: labelsOf(event.tool, event.args) },
    ownFiles: ofProject.file ? [ofProject.file] : [],
    shortLived: true,
  });
  try {
    const session = await gate.session({ id: event.session, agent: host.name });
    if (event.is === 'before') return await onBefore(session, event, options.startWait);
    if (event.is === 'after') return await onAfter(session, event, host);
    await onPrompt(session, event, host, project);
    return await policyNotice(session, policy.hash, ofProject.awaitsAcceptance && !named, leftOut);
  } finally {
    await gate.close();
  }
}
