import { createWriteStream, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GateError } from '../base/errors.js';
import { privateFolder } from '../base/state-folder.js';
import { PRUNED_EVENT } from '../store/chain.js';
import type { ChainRow } from '../store/types.js';
import { exportLog } from './export.js';
import { announce, baseAt, checkOperator, checkPermitted, isBase } from './replaced-rows.js';
import type { PruneOptions, Pruning } from './types.js';
import { type LogSources, type Plan, planChecks } from './verify.js';

const STEP = 1000;

export interface PruneLimits {
  /** The most entries to drop from one tenant. */
  readonly most?: number;
  readonly signal?: AbortSignal;
}

type Options = PruneOptions & PruneLimits;

/** The entries to drop. They are checked first, since a base over a broken log would hide the break. */
async function oldEntries({ store }: LogSources, { tenant, check }: Plan['tenants'][number], options: Options) {
  const { before, most = Number.POSITIVE_INFINITY, signal, onProgress } = options;
  let last: ChainRow | undefined;
  let count = 0;
  for await (const row of store.chain(tenant)) {
    signal?.throwIfAborted();
    if (row.at >= before || count === most || !check.add(row)) break;
    if (isBase(row)) continue;
    last = row;
    if (++count % STEP === 0) onProgress?.('checking', count);
  }
  // A rewrite with new hashes shows only at a checkpoint, and an export must not get a seal over it.
  if (last && options.exportTo && !check.broken && !check.isPastCheckpoints) {
    for await (const row of store.chain(tenant, check.head.seq)) {
      signal?.throwIfAborted();
      if (!check.add(row) || check.isPastCheckpoints) break;
    }
    check.end();
  }
  return last && { first: last.seq - count + 1, last };
}

/** The file is whole and on the disk before anything is dropped. */
async function saveExport(sources: LogSources, given: string, first: number, last: ChainRow, signal?: AbortSignal) {
  const { tenant, seq, hash } = last;
  const folder = privateFolder(given);
  const name = `${tenant.replace(/[^\w-]/g, '_').slice(0, 64)}-${first}-${seq}-${hash.slice(0, 8)}.jsonl`;
  const [file, draft] = [join(folder, name), join(folder, `.${name}.tmp`)];
  try {
    const lines = exportLog(sources, { format: 'jsonl', tenant }, seq);
    await pipeline(lines, createWriteStream(draft, { mode: 0o600, flush: true }), { signal });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  if (process.platform !== 'win32') {
    const handle = await open(folder);
    await handle.sync().finally(() => handle.close());
  }
  return file;
}

/** Each step moves the base and deletes what lies before it in one commit, so the log verifies at every moment. */
export async function prune(sources: LogSources, options: Options): Promise<Pruning> {
  const { store, keys } = sources;
  const { by, before, exportTo, dryRun, signal, onProgress } = options;
  if (!Number.isFinite(before)) throw new GateError('invalid_input', '`before` must be a time in milliseconds');
  checkOperator(by);
  await checkPermitted(store, 'prune the log');
  const plan = await planChecks(sources, { tenant: options.tenant });
  if (plan.problem) throw new GateError('audit_broken', `nothing was dropped, because ${plan.problem}`);
  const result = { entries: 0, files: [] as string[], problems: [] as Pruning['problems'][number][] };

  for (const planned of plan.tenants) {
    const { tenant, check } = planned;
    const old = await oldEntries(sources, planned, options);
    if (check.broken) result.problems.push({ tenant, problem: `nothing was dropped, because ${check.broken.problem}` });
    if (!old || check.broken) continue;
    const { first, last } = old;
    if (!dryRun) {
      if (exportTo) result.files.push(await saveExport(sources, exportTo, first, last, signal));
      const details = { subject: by, store: store.location, from: first, through: last.seq, before };
      const announced = await announce(sources, tenant, PRUNED_EVENT, details);
      for (let from = first - 1; from < last.seq; from += STEP) {
        signal?.throwIfAborted();
        const seq = from + STEP;
        const [row] = seq < last.seq ? await store.entries({ tenant, before: seq + 1, limit: 1 }) : [last];
        // Another process may have pruned further meanwhile.
        if (row) await store.upkeep.dropEntries(tenant, announced, baseAt(row, keys.signing()), from);
        if (seq < last.seq) onProgress?.('dropping', result.entries + seq - first + 1);
      }
    }
    result.entries += last.seq - first + 1;
  }
  return result;
}
