import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { join, resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { signingKey } from '../base/keys.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { visible } from '../base/visible.js';
import type { AuditSettings } from '../policy/schema/audit.js';
import type { Store } from '../store/types.js';
import { CheckpointFiles } from './checkpoint-files.js';
import { exportLog } from './export.js';
import { Signer } from './signer.js';
import type { AuditLog, CheckpointRound } from './types.js';
import { verifyLog } from './verify.js';

export type { AuditLog, Checkpoint, Verification } from './types.js';
export { verifyExport } from './verify-export.js';

const DEFAULT_INTERVAL = 60;
/** Milliseconds that closing may spend on a backlog of entries or on the webhook. */
const CLOSING_TIME = { shortLived: 1000, ordinary: 5000 };

export interface AuditOptions {
  /** The state folder. */
  readonly home: string;
  /** The policy's folder. */
  readonly folder: string;
  readonly settings?: AuditSettings | undefined;
  /** The process handles one event and ends, so it signs only when a checkpoint is due. */
  readonly shortLived?: boolean | undefined;
}

const firstProblem = ({ problems: [first] }: CheckpointRound): string =>
  first ? `tenant \`${first.tenant}\`: ${first.problem}; see \`gatelatch audit verify\`` : '';

/** Signs at intervals. Returns the function that stops it and signs a last time. */
function keepSigning(
  signer: Signer,
  files: CheckpointFiles,
  { settings, shortLived }: AuditOptions,
): () => Promise<void> {
  const interval = (settings?.interval || DEFAULT_INTERVAL) * 1000;
  let lastWarning = '';
  let running = false;
  // Nobody awaits a round on a timer, so its problems become warnings, each once until it changes.
  const round = async (): Promise<void> => {
    running = true;
    const problem = await signer.round().then(firstProblem, messageOf);
    running = false;
    if (problem && problem !== lastWarning) process.emitWarning(visible(`audit log: ${problem}`), 'GatelatchWarning');
    lastWarning = problem;
  };
  const timer = shortLived ? undefined : setInterval(() => running || round(), interval).unref();
  return async () => {
    clearInterval(timer);
    if (shortLived && files.sinceLastRound() < interval) return;
    signer.deadline = performance.now() + CLOSING_TIME[shortLived ? 'shortLived' : 'ordinary'];
    await round();
  };
}

/** Touches no file until it is used. Call `close` before closing the store. */
export function openAuditLog(store: Store, options: AuditOptions): AuditLog & { close(): Promise<void> } {
  const { home, folder, settings } = options;
  const inMemory = store.location === ':memory:';
  let loadedKey: KeyObject | undefined;
  const key = (): KeyObject => {
    loadedKey ??= inMemory ? generateKeyPairSync('ed25519').privateKey : signingKey(home, 'audit');
    return loadedKey;
  };
  const root = settings?.checkpoints ? resolve(folder, settings.checkpoints) : join(home, 'checkpoints');
  const files = inMemory ? undefined : new CheckpointFiles(root, store.location);
  const signer = files && new Signer(store, files, key, settings?.webhook);
  const stopSigning = signer && keepSigning(signer, files, options);
  const sources = { store, files, key };
  let closing: Promise<void> | undefined;

  return {
    query: (query = {}) => store.entries(query),
    verify: (verifyOptions = {}) => verifyLog(sources, verifyOptions),
    export: (exportOptions) => exportLog(sources, exportOptions),
    checkpoint: async () => signer?.round() ?? { signed: [], problems: [] },
    async reset({ by }) {
      await store.transact(DEFAULT_TENANT, (transaction) => {
        transaction.append({ category: 'security', event: 'audit.reset', subject: by });
        transaction.flush();
      });
      const movedTo = await signer?.setAside();
      await signer?.round();
      return { movedTo };
    },
    publicKey: () => createPublicKey(key()).export({ type: 'spki', format: 'pem' }).toString(),
    async close() {
      closing ??= stopSigning?.();
      await closing;
    },
  };
}
