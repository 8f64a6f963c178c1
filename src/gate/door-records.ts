import { sha256 } from '../base/digest.js';
import type { Principal } from '../base/types.js';
import { recordKind, type Store, type Transaction } from '../store/types.js';
import { sessions } from './session-record.js';

/** JSON that a door keeps by name between requests, to find a session again. The gate never reads it. */
export interface DoorRecords {
  /** The store's clock. */
  readonly now: number;
  get<T>(name: string): T | undefined;
  /** The record lasts as long as this session does. */
  set(name: string, value: unknown, session: string): void;
  delete(name: string): void;
}

/** Runs `work` in one transaction. It may be run again, so it must have no other effect. */
export type WithDoorRecords = <T>(work: (records: DoorRecords) => T) => Promise<T>;

const doorRecords = recordKind<{ session: string; since: number; data: unknown }>('door-record', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

/** When the session's present life began. One that starts afresh has forgotten its exposure, and so loses its records. */
function lifeOf(tx: Transaction, id: string): number | undefined {
  const session = tx.get(sessions, id);
  return session && tx.now - session.lastAt <= session.idleMs ? session.createdAt : undefined;
}

/** The records of one principal and agent. */
export function doorRecordsOf(store: Store, { tenant, subject }: Required<Principal>, agent?: string): WithDoorRecords {
  const owner = JSON.stringify([subject, agent]);
  const keyOf = (name: string): string => sha256(owner + name);
  return (work) =>
    store.transact(tenant, (tx) =>
      work({
        now: tx.now,
        get<T>(name: string) {
          const record = tx.get(doorRecords, keyOf(name));
          return record && record.since === lifeOf(tx, record.session) ? (record.data as T) : undefined;
        },
        set: (name, data, session) =>
          tx.put(doorRecords, keyOf(name), { session, since: lifeOf(tx, session) ?? 0, data }),
        delete: (name) => tx.delete(doorRecords, keyOf(name)),
      }),
    );
}
