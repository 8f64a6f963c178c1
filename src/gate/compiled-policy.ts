import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Notifier } from '../approvals/notify/index.js';
import { fingerprintOf } from '../base/digest.js';
import { distinct, listOf } from '../base/lists.js';
import { compileGrant, type PolicyGrant } from '../decide/grants.js';
import { Kinds } from '../kinds/index.js';
import type { GatePaths } from '../kinds/types.js';
import { overlayPolicy } from '../policy/overlay.js';
import { compileRules } from '../policy/rules.js';
import type { LoadedPolicy } from '../policy/types.js';
import { createScreen } from '../screen/index.js';
import type { Screen } from '../screen/types.js';
import type { Store } from '../store/types.js';
import type { Snapshots } from '../undo/index.js';
import type { DoorOptions } from './api.js';
import { ToolRegistry } from './tool-registry.js';

const APPROVAL_TIMEOUT_SECONDS = 300;

/** One policy, compiled. A reload makes a new one, and a call that has started keeps the one that it started with. */
export interface CompiledPolicy extends LoadedPolicy {
  readonly gatePaths: GatePaths;
  readonly kinds: Kinds;
  readonly screen: Screen;
  readonly registry: ToolRegistry;
  readonly grants: readonly PolicyGrant[];
  readonly approvalTimeoutMs: number;
  readonly notifier?: Notifier;
  snapshots(): Promise<Snapshots>;
  close(): Promise<void>;
}

export async function compilePolicy(options: DoorOptions, home: string, store: Store): Promise<CompiledPolicy> {
  const policy = policyInForce(options);
  const { document, folder } = policy;
  const gatePaths = gatePathsOf(policy, [home, ...(options.ownFiles ?? []), ...[store.location].filter(isAbsolute)]);
  const kinds = new Kinds(document, gatePaths);
  const screen = createScreen({
    settings: document.screen,
    scan: document.scan ?? 'observe',
    secrets: policy.secrets,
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
  const realPattern = (pattern: string): string => {
    const fixed = pattern.replace(/[^/]*\*.*/s, '');
    const real = kinds.path.read(fixed || '.', 'read').paths?.[0]?.real ?? fixed;
    return fixed === pattern ? real : join(real, pattern.slice(fixed.length));
  };
  let snapshots: Promise<Snapshots> | undefined;

  return {
    ...policy,
    gatePaths,
    kinds,
    screen,
    registry,
    notifier,
    grants: (document.grants ?? []).map((grant) => compileGrant(grant, realPattern, Date.parse)),
    approvalTimeoutMs: Math.ceil((document.approvals?.timeout || APPROVAL_TIMEOUT_SECONDS) * 1000),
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
}

function policyInForce({ policy, defaults }: DoorOptions): LoadedPolicy {
  const given = policy ?? {
    document: {},
    hash: fingerprintOf({}),
    folder: process.cwd(),
    secrets: [],
    credentials: [],
    lines: {},
  };
  return defaults ? { ...given, document: overlayPolicy(defaults, given.document) } : given;
}

function gatePathsOf({ document, folder, file }: LoadedPolicy, ownFiles: readonly string[]): GatePaths {
  const userHome = homedir();
  const absolute = (path: string): string => resolve(folder, path.replace(/^~(?=$|\/)/, userHome));
  return {
    workspace: distinct(listOf(document.workspace).map(absolute)),
    ownFiles: [...ownFiles, ...listOf(file), ...listOf(document.undo?.folder)].map(absolute),
    userHome,
  };
}

function storePassword(location = ''): string[] {
  return URL.canParse(location) ? [new URL(location).password].filter(Boolean) : [];
}
