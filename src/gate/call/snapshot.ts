// A call's snapshot in the pipeline: taken before the call, sealed after it, and what people are told of both.
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { distinct } from '../../base/lists.js';
import { visible } from '../../base/visible.js';
import { pathsWith } from '../../decide/compile.js';
import type { OriginCall } from '../../decide/origin/types.js';
import { entryAt, realLocation } from '../../kinds/path/locate.js';
import { within } from '../../kinds/path/patterns.js';
import { checkoutOf } from '../../kinds/path/repository.js';
import { KINDS } from '../../kinds/registry.js';
import { recordKind, type Transaction } from '../../store/types.js';
import type { Change, Coverage, Manifest } from '../../undo/index.js';
import type { CompiledPolicy } from '../compiled-policy.js';
import type { Outcome } from '../session-api.js';
import type { Attempt } from './attempt.js';
import { type CallFacts, undoRecords } from './records.js';

export interface Snapshot {
  readonly manifest?: Manifest;
  readonly maxAgeMs: number;
  /** What the checkpoint does not cover, in words. */
  readonly gaps?: string;
}

export interface Sealed {
  /** Absent if the call changed nothing. */
  readonly manifest?: Manifest;
  /** Files that decide what runs later, and that the call changed without naming them. */
  readonly planted: readonly string[];
}

const NAMED_PATHS = 5;
const QUARANTINED = /\.held-[\da-f]{6}(?:$|\/)/;
const WHY = {
  large: 'too large for `undo.maxCallMegabytes`',
  unreadable: 'cannot be read',
  late: 'not copied yet',
} as const;

/** The gaps that a session has been told of. */
const toldGaps = recordKind<{ session: string }>('undo-gaps', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

function listed(paths: readonly string[]): string {
  const named = paths.slice(0, NAMED_PATHS).map((path) => `\`${visible(path)}\``);
  return named.join(', ') + (paths.length > named.length ? ` and ${paths.length - named.length} more` : '');
}

function inWords({ gaps, failures }: Coverage): string | undefined {
  const ofGaps = Object.entries(WHY).flatMap(([reason, words]) => {
    const paths = gaps.flatMap(({ path, why }) => (why === reason ? path : [])).sort();
    return paths.length > 0 ? `${listed(paths)} (${words})` : [];
  });
  const all = [...failures.map((why) => `the workspace (${visible(why)})`), ...ofGaps];
  return all.length > 0 ? `no checkpoint covers ${all.join('; ')}` : undefined;
}

/** The first workspace root, and each other root or worktree that a command works in. Never the temporary folder. */
function rootsOf({ call, policy, options }: Attempt): string[] {
  const commands = call.readings.filter(({ kind, effect }) => KINDS[kind].code === 'command' && effect !== 'read');
  if (commands.length === 0) return [];
  const temporary = [tmpdir(), '/tmp'].map((folder) => realLocation(folder));
  const workspace = policy.gatePaths.workspace.map((root) => realLocation(root));
  const lasting = workspace.filter((root) => !temporary.includes(root) && entryAt(root));
  const places = [...(options.cwd ? [realLocation(options.cwd)] : []), ...pathsWith(commands, ['write', 'delete'])];
  const holders = places
    .flatMap((place) => lasting.find((root) => within(root, place)) ?? checkoutOf(place) ?? [])
    .filter((root) => policy.kinds.path.inside(root) && !temporary.includes(root));
  const roots = distinct([...lasting.filter((root) => root === workspace[0]), ...holders]);
  return roots.filter((root) => !roots.some((outer) => outer !== root && within(outer, root)));
}

/** `obstacle` says why the call must not run unless a person knows that it cannot be undone. */
export async function takeSnapshot(attempt: Attempt): Promise<{ snapshot?: Snapshot; obstacle?: string }> {
  const { call, policy } = attempt;
  const roots = rootsOf(attempt);
  if (call.changes.length + roots.length === 0) return {};
  const snapshots = await policy.snapshots();
  const home = realLocation(policy.gatePaths.userHome);
  const tooWide = roots.filter((root) => root === home || root === dirname(root));
  const links = call.readings.flatMap(({ paths = [] }) => paths.flatMap(({ link }) => link ?? []));
  const captured = await snapshots.capture(
    [...call.changes, ...links],
    roots.filter((root) => !tooWide.includes(root)),
  );
  const failures = [...captured.coverage.failures, ...tooWide.map((root) => `\`${root}\` is no project's folder`)];
  const gaps = inWords({ ...captured.coverage, failures });
  // Such a command passed only because it can be taken back.
  const dependsOnIt = call.readings.some(({ unnamed }) => unnamed === 'delete' || (unnamed && failures.length > 0));
  const isWanted = policy.document.undo?.enabled !== false;
  return {
    snapshot: { manifest: captured.manifest, maxAgeMs: snapshots.maxAgeMs, gaps: isWanted ? gaps : undefined },
    obstacle: captured.obstacle ?? (dependsOnIt ? gaps : undefined),
  };
}

/** Stores the snapshot with the call's intent. Returns a warning, the first time that the session has these gaps. */
export function recordSnapshot(
  tx: Transaction,
  { policy, facts: { callId, session, tool, subject } }: Attempt,
  { manifest, maxAgeMs, gaps }: Snapshot,
  mayDrop: boolean | undefined,
): string | undefined {
  const kept = { session, tool, at: tx.now, keepUntil: tx.now + maxAgeMs, unreported: mayDrop || undefined };
  if (manifest) tx.put(undoRecords, callId, { ...kept, manifest });
  const key = sha256(`${session} ${gaps}`);
  if (!gaps || tx.get(toldGaps, key)) return undefined;
  tx.put(toldGaps, key, { session });
  const message = policy.screen.forLog(gaps);
  tx.append({ category: 'data', event: 'checkpoint.incomplete', session, tool, subject, callId, message });
  return `Undo is incomplete here: ${gaps}. What a command changes there without naming it cannot be taken back.`;
}

function plantedBy(changes: readonly Change[], call: OriginCall, { kinds }: CompiledPolicy): string[] {
  const named = new Set(pathsWith(call.readings, ['write']));
  const written = changes.filter(({ path, after }) => after && after.type !== 'folder' && !named.has(path));
  return written
    .map(({ path }) => path)
    .filter((path) => ['own', 'runsLater'].includes(kinds.path.classify(path) ?? '') && !QUARANTINED.test(path));
}

/** `running`: the host says that the call goes on in the background. */
export async function sealSnapshot(
  policy: CompiledPolicy,
  { manifest, call, running }: { manifest?: Manifest; call: OriginCall; running?: boolean },
): Promise<Sealed | undefined> {
  if (!manifest) return undefined;
  const sealed = await (await policy.snapshots()).seal(manifest, running);
  const isCommand = call.readings.some(({ kind }) => KINDS[kind].code === 'command');
  return { manifest: sealed.manifest, planted: isCommand ? plantedBy(sealed.changes, call, policy) : [] };
}

export function recordSeal(tx: Transaction, policy: CompiledPolicy, facts: CallFacts, sealed: Sealed): void {
  const { callId, session, tool, subject } = facts;
  const record = tx.get(undoRecords, callId);
  if (record && sealed.manifest)
    tx.put(undoRecords, callId, { ...record, manifest: sealed.manifest, unreported: undefined });
  else if (record) tx.delete(undoRecords, callId);
  if (sealed.planted.length === 0) return;
  const paths = policy.screen.forLog(sealed.planted);
  tx.append({ category: 'security', event: 'files.planted', session, tool, subject, callId, paths });
}

/** Adds what the person must know. The model is told of planted files too, but never how to undo. */
export function withWarnings(outcome: Outcome, earlier: string | undefined, sealed: Sealed | undefined): Outcome {
  if (!sealed?.planted.length) return earlier ? { ...outcome, warning: earlier } : outcome;
  const planted = `While this command ran, files that decide what runs later were written: ${listed(sealed.planted)}.`;
  const warning = [earlier, planted, `To take the command back: gatelatch undo ${outcome.callId}`];
  // A command chooses the names of its files, so they stay out of words that the model takes for the gate's.
  const notice =
    'This command wrote files that decide what runs later, such as git hooks or agent settings. Tell the user.';
  return {
    ...outcome,
    warning: warning.filter(Boolean).join(' '),
    notice: [notice, outcome.notice].filter(Boolean).join('\n'),
    text: `${notice}\n${outcome.text}`,
  };
}
