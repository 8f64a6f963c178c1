import { join } from 'node:path';
import type { OpenGate } from '../../gate/api.js';
import { openGate } from '../../gate/open.js';
import type { Session } from '../../gate/session-api.js';
import { PolicyCache } from '../../policy/cache.js';
import { projectPolicy } from '../../policy/project/file.js';
import { policyFor } from '../../policy/project/index.js';
import { onAfter } from './after.js';
import { onBefore, type StartWait } from './before.js';
import type { Fields, HookEvent, Reply } from './event.js';
import type { Host } from './host.js';
import { noteEvent } from './last-event.js';
import { hookPreset } from './preset.js';
import { onPrompt, policyNotice } from './prompt.js';
import { noteScheduled } from './scheduled.js';
import { sessionFolders } from './session-folders.js';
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

/** The host has killed the hooks that waited, so nothing would run on a late answer. */
async function onInterrupt(gate: OpenGate, { id, principal }: Session): Promise<Reply> {
  const waiting = await gate.approvals.list({ session: id, status: 'pending' });
  await Promise.allSettled(waiting.map((request) => gate.approvals.withdraw(request.id, { by: principal })));
  return {};
}

/** Takes one event through the gate. */
export async function handle(host: Host, event: HookEvent, fields: Fields, options: HookOptions): Promise<Reply> {
  const { home, program, policy: named } = options;
  const [project, ...added] = sessionFolders(home, host, event, fields);
  noteEvent(home, host.name);
  if (event.is === 'before' && typeof event.schedules === 'string') noteScheduled(home, event.schedules);
  const preset = hookPreset(project, program, added);
  const ofProject = projectPolicy(project, home);
  const cache = new PolicyCache(join(home, 'cache'), options.build);
  const { policy, leftOut } = await policyFor(cache, { project, ofProject, named, preset });
  const gate = await openGate({
    home,
    store: options.store,
    policy,
    defaults: preset,
    tools: 'tool' in event ? { [event.tool]: labelsOf(event.tool, event.args, host) } : {},
    ownFiles: ofProject.file ? [ofProject.file] : [],
    shortLived: true,
  });
  try {
    const session = await gate.session({ id: `${host.name}:${event.session}`, agent: host.name });
    if (event.is === 'before') return await onBefore(session, event, gate.screen, options.startWait);
    if (event.is === 'after') return await onAfter(session, event, gate.screen);
    if (event.is === 'interrupt') return await onInterrupt(gate, session);
    const reply = await onPrompt(session, event, { host, project, home });
    return {
      ...reply,
      warning: await policyNotice(session, policy.hash, ofProject.awaitsAcceptance && !named, leftOut),
    };
  } finally {
    await gate.close();
  }
}
