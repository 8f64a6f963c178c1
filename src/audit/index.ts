import { createPublicKey } from 'node:crypto';
import { signingKey } from '../base/keys.js';
import type { AuditSettings } from '../policy/schema/audit.js';
import { EMPTY_LOG, nextHash } from '../store/chain.js';
import type { AuditEntry, AuditQuery, Store } from '../store/types.js';

export interface AuditOptions {
  readonly home: string;
  readonly folder: string;
  readonly settings?: AuditSettings | undefined;
  readonly brief?: boolean | undefined;
}

export interface Verification {
  readonly ok: boolean;
  readonly entries: number;
  readonly brokenAt?: number;
  readonly tenant?: string;
  readonly problem?: string;
  readonly checkpoints: number;
}

export interface AuditLog {
  query(query?: AuditQuery): Promise<AuditEntry[]>;
  verify(options?: { readonly tenant?: string }): Promise<Verification>;
  publicKey(): string;
}

export function openAuditLog(store: Store, options: AuditOptions): AuditLog & { close(): Promise<void> } {
  return {
    query: (query = {}) => store.entries(query),
    async verify({ tenant: only } = {}) {
      let entries = 0;
      for (const tenant of only === undefined ? (await store.heads()).map((head) => head.tenant) : [only]) {
        let head = EMPTY_LOG;
        for await (const row of store.chain(tenant)) {
          if (row.seq !== head.seq + 1 || row.hash !== nextHash(head, tenant, row.at, row)) {
            return { ok: false, entries, brokenAt: head.seq + 1, tenant, checkpoints: 0 };
          }
          head = row;
          entries++;
        }
      }
      return { ok: true, entries, checkpoints: 0 };
    },
    publicKey: () =>
      createPublicKey(signingKey(options.home, 'audit')).export({ type: 'spki', format: 'pem' }).toString(),
    close: async () => {},
  };
}
