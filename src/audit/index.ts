import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { join, resolve } from 'node:path';
import { sha256 } from '../base/digest.js';
import { publicKeys, publicPem, signingKey } from '../base/keys.js';
import { DEFAULT_TENANT } from '../base/types.js';
import type { AuditSettings } from '../policy/schema/audit.js';
import { keyedDigest } from '../store/blinding.js';
import type { Store } from '../store/types.js';
import { type Background, startBackground } from './background.js';
import { CheckpointFiles } from './checkpoint-files.js';
import { exportLog } from './export.js';
import { count, search } from './search.js';
import { Signer } from './signer.js';
import type { AuditLog, Checkpoint } from './types.js';
import { type LogKeys, verifyLog } from './verify.js';

export type { AuditLog, Checkpoint, Verification } from './types.js';
export { verifyExport } from './verify-export.js';

export interface AuditOptions {
  /** The state folder. */
  readonly home: string;
  /** The policy's folder. */
  readonly folder: string;
  readonly settings?: AuditSettings | undefined;
  /** The process handles one event and ends, so it signs only when a checkpoint is due. */
  readonly shortLived?: boolean | undefined;
}

export interface OpenAuditLog extends AuditLog {
  /** The checkpoints that this host holds, not yet checked. */
  ownCheckpoints(): Checkpoint[];
  close(): Promise<void>;
}

function keysInMemory(): LogKeys {
  let key: KeyObject | undefined;
  const signing = (): KeyObject => (key ??= generateKeyPairSync('ed25519').privateKey);
  return { signing, trusted: () => [createPublicKey(signing())] };
}

/** Touches no file until it is used. Call `close` before closing the store. */
export function openAuditLog(store: Store, { home, folder, settings, shortLived }: AuditOptions): OpenAuditLog {
  const inMemory = store.location === ':memory:';
  const keys = inMemory
    ? keysInMemory()
    : { signing: () => signingKey(home, 'audit'), trusted: () => publicKeys(home, 'audit') };
  const root = settings?.checkpoints ? resolve(folder, settings.checkpoints) : join(home, 'checkpoints');
  const files = inMemory ? undefined : new CheckpointFiles(root, store.location);
  const signer = files && new Signer(store, files, keys, settings?.webhook);
  const sources = { store, files, keys };
  const checkpoint = async () => signer?.round() ?? { signed: [], problems: [] };

  const prune: Background['prune'] = async (options) => {
    const exportTo = options.exportTo ?? (settings?.exportTo && resolve(folder, settings.exportTo));
    const result = await (await import('./prune.js')).prune(sources, { ...options, exportTo });
    if (options.dryRun || result.entries === 0) return result;
    await checkpoint();
    return { ...result, rebuilt: await store.upkeep.compact() };
  };
  const stop =
    signer &&
    startBackground({ store, signer, settings, shortLived, prune, sinceLastRound: () => files.sinceLastRound() });
  let closing: Promise<void> | undefined;

  return {
    query: (query = {}) => search(store, query),
    count: (filters) => count(store, filters),
    feed: async (options = {}) => (await import('./feed.js')).feed(store, options),
    verify: (options = {}) => verifyLog(sources, options),
    export: (options) => exportLog(sources, options),
    checkpoint,
    prune,
    async erase(options) {
      const result = await (await import('./erase.js')).erase(sources, options);
      if (options.dryRun) return result;
      await checkpoint();
      // Also when nothing was found: a run that was killed may have left only this to do.
      return { ...result, rebuilt: await store.upkeep.compact() };
    },
    async reset({ by }) {
      await store.transact(DEFAULT_TENANT, (transaction) => {
        transaction.append({ category: 'security', event: 'audit.reset', subject: by });
        transaction.flush();
      });
      const movedTo = await signer?.setAside();
      await signer?.round();
      return { movedTo };
    },
    digest: (text, { tenant = DEFAULT_TENANT } = {}) => store.transact(tenant, (tx) => keyedDigest(tx, sha256(text))),
    size: store.upkeep.size,
    publicKey: () => [...new Set([createPublicKey(keys.signing()), ...keys.trusted()].map(publicPem))].join(''),
    ownCheckpoints: () => (files?.read() ?? []).map(({ content }) => content as Checkpoint),
    async close() {
      closing ??= stop?.();
      await closing;
    },
  };
}
