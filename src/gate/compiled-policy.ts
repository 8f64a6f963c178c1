import { isAbsolute } from 'node:path';
import type { Notifier } from '../approvals/notify/index.js';
import { scheduleOf, scheduleProblems } from '../approvals/schedule.js';
import { emptyPolicy } from '../policy/empty.js';
import { overlayPolicy } from '../policy/overlay.js';
import { compileRules, locatedError } from '../policy/rules.js';
import { tenantProblems } from '../policy/tenants.js';
import type { LoadedPolicy } from '../policy/types.js';
import { createScreen } from '../screen/index.js';
import { secretValues } from '../screen/redact/variables.js';
import type { Screen } from '../screen/types.js';
import type { Store } from '../store/types.js';
import type { Snapshots } from '../undo/index.js';
import type { DoorOptions } from './api.js';
import { ToolRegistry } from './tool-registry.js';
import { absoluteIn, compileWorkspace, gatePathsOf, type Workspace } from './workspaces.js';

const MOST_WORKSPACES_KEPT = 1000;

/** One policy, compiled. A reload makes a new one, and a call that has started keeps the one that it started with. */
export interface CompiledPolicy extends LoadedPolicy, Workspace {
  readonly screen: Screen;
  readonly registry: ToolRegistry;
  readonly approvalTimeoutMs: number;
  readonly notifier?: Notifier;
  /** The same policy, confined to one tenant's workspace. Every call is made under such a one. */
  forTenant(tenant: string): CompiledPolicy;
  snapshots(): Promise<Snapshots>;
  close(): Promise<void>;
}

export async function compilePolicy(options: DoorOptions, home: string, store: Store): Promise<CompiledPolicy> {
  const policy = policyInForce(options);
  const { document, folder } = policy;
  const problems = [...tenantProblems(document, (path) => absoluteIn(policy, path)), ...scheduleProblems(document)];
  if (problems.length > 0) throw locatedError(policy, problems);
  const guarded = [
    home,
    ...(options.ownFiles ?? []),
    ...(policy.included ?? []),
    ...[store.location].filter(isAbsolute),
  ];
  const { gatePaths, kinds, grants } = compileWorkspace(policy, gatePathsOf(policy, guarded));
  const screen = createScreen({
    settings: document.screen,
    scan: document.scan ?? 'observe',
    secrets: [...policy.secrets, ...secretValues(Object.entries(process.env), 'process')],
    credentials: [...policy.credentials, ...storePassword(options.store)],
    detectors: options.detectors,
  });

  const releases: (() => void | Promise<void>)[] = [];
  const { path, url } = kinds;
  const env = { policy, home, gatePaths, screen, path, url, onClose: releases.push.bind(releases) };
  const registry = await ToolRegistry.open(env, await compileRules(policy), options.tools ?? {}, options.tokenProvider);
  const notifier =
    document.notify &&
    (await import('../approvals/notify/index.js')).createNotifier(store, {
      consoleUrl: document.server?.url,
      ...document.notify,
    });
  const byWorkspace = new Map<string, CompiledPolicy>();
  let snapshots: Promise<Snapshots> | undefined;

  const compiled: CompiledPolicy = {
    ...policy,
    gatePaths,
    kinds,
    screen,
    registry,
    notifier,
    grants,
    approvalTimeoutMs: scheduleOf(document.approvals, {}, []).timeoutMs,
    forTenant(tenant) {
      const paths = gatePathsOf(policy, guarded, tenant);
      const key = JSON.stringify(paths.workspace);
      if (key === JSON.stringify(gatePaths.workspace)) return compiled;
      const kept = byWorkspace.get(key);
      if (kept) return kept;
      const own = compileWorkspace(policy, paths);
      const made = { ...compiled, ...own, registry: registry.inWorkspace({ ...env, ...own, path: own.kinds.path }) };
      if (byWorkspace.size >= MOST_WORKSPACES_KEPT) byWorkspace.clear();
      byWorkspace.set(key, made);
      return made;
    },
    snapshots() {
      // A checkpoint does cover the policy files, so that a command's change to one is seen.
      const ownFiles = gatePaths.ownFiles
        .filter((file) => !/\.(?:ya?ml|json)$/.test(file))
        .flatMap((file) => ['', '-wal', '-shm', '-journal'].map((ending) => file + ending));
      snapshots ??= import('../undo/index.js').then((undo) =>
        undo.openSnapshots(document.undo, { home, folder, ownFiles }),
      );
      return snapshots;
    },
    async close() {
      await Promise.allSettled([notifier?.close(), ...releases.map(async (release) => release())]);
    },
  };
  return compiled;
}

function policyInForce({ policy, defaults }: DoorOptions): LoadedPolicy {
  const given = policy ?? emptyPolicy(process.cwd());
  return defaults ? { ...given, document: overlayPolicy(defaults, given.document) } : given;
}

function storePassword(location = ''): string[] {
  return URL.canParse(location) ? [new URL(location).password].filter(Boolean) : [];
}
