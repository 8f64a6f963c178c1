import type { KeyObject } from 'node:crypto';
import { groupBy } from '../base/group-by.js';
import type { Store } from '../store/types.js';
import { ChainCheck } from './chain-check.js';
import type { CheckpointFiles } from './checkpoint-files.js';
import { isBase } from './replaced-rows.js';
import { isSigned, readPublicKeys } from './signature.js';
import type { Checkpoint, Verification, VerifyOptions } from './types.js';

const PROGRESS_STEP = 10_000;

export interface LogKeys {
  readonly signing: () => KeyObject;
  /** The public halves of the signing key and of those before and after it. */
  readonly trusted: () => readonly KeyObject[];
}

/** A log, and what it is checked against. */
export interface LogSources {
  readonly store: Store;
  readonly files: CheckpointFiles | undefined;
  readonly keys: LogKeys;
}

export interface Plan {
  /** Says which checkpoint could not be used. */
  readonly problem: string | undefined;
  readonly tenants: readonly { readonly tenant: string; readonly check: ChainCheck; readonly reaches: number }[];
}

/** Covers each tenant that has entries or checkpoints, so one whose whole log was removed is not overlooked. */
export async function planChecks({ store, files, keys }: LogSources, options: VerifyOptions): Promise<Plan> {
  const ownKeys = keys.trusted();
  const theirKeys = options.publicKey === undefined ? undefined : readPublicKeys(options.publicKey);
  const given = (options.checkpoints ?? []).map((content, index) => ({ file: `checkpoints[${index}]`, content }));
  // Checkpoints are read first, so that none is newer than the log.
  const own = files?.read(options.tenant) ?? [];
  const valid: Checkpoint[] = [];
  let problem: string | undefined;
  for (const [index, { file, content }] of [...own, ...given].entries()) {
    if (isSigned('checkpoint', content, (index >= own.length && theirKeys) || ownKeys))
      valid.push(content as Checkpoint);
    else problem ??= `the checkpoint \`${file}\` is damaged, or was signed with another key`;
  }
  const byTenant = groupBy(valid, ({ tenant }) => tenant);
  const heads = new Map((options.tenant === undefined ? await store.heads() : []).map((row) => [row.tenant, row.seq]));
  const names = options.tenant === undefined ? new Set([...heads.keys(), ...byTenant.keys()]) : [options.tenant];
  const tenants = [...names].map((tenant) => ({
    tenant,
    check: new ChainCheck(tenant, byTenant.get(tenant) ?? [], () => theirKeys ?? keys.trusted()),
    reaches: heads.get(tenant) ?? 0,
  }));
  return { problem, tenants };
}

export async function verifyLog(sources: LogSources, options: VerifyOptions): Promise<Verification> {
  const { problem, tenants } = await planChecks(sources, options);
  const counts: { entries: number; checkpoints: number; erased?: number; pruned?: number } = {
    entries: 0,
    checkpoints: 0,
  };
  for (const { tenant, check, reaches } of tenants) {
    for await (const row of sources.store.chain(tenant)) {
      const { seq: previous } = check.head;
      if (!check.add(row)) break;
      if (isBase(row)) {
        counts.pruned = (counts.pruned ?? 0) + row.seq - previous;
        continue;
      }
      if (row.replaced) counts.erased = (counts.erased ?? 0) + 1;
      if (++counts.entries % PROGRESS_STEP === 0) options.onProgress?.(counts.entries);
    }
    counts.checkpoints += check.matched;
    const broken = check.end(reaches);
    if (broken) return { ok: false, ...counts, ...broken };
  }
  return problem ? { ok: false, ...counts, problem } : { ok: true, ...counts };
}
