import { GateError } from '../../base/errors.js';
import type { Listed } from '../../store/types.js';
import type { Gate } from '../api.js';
import { newCallId, type UndoRecord, undoRecords } from '../call/records.js';
import { checkedName } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

export function undoApi(runtime: Runtime): Pick<Gate, 'undo' | 'undoable'> {
  const { store } = runtime;

  /** Oldest first. A session's earlier undos are left out: they cancel against the calls that they took back. */
  async function recordsOf(
    target: Parameters<Gate['undo']>[0],
    tenant: string | undefined,
  ): Promise<Listed<UndoRecord>[]> {
    if (typeof target === 'string') {
      const found = await find(store, undoRecords, 'snapshot of call', target, tenant);
      if (found.value.undone) throw new GateError('not_found', `call \`${target}\` has already been undone`);
      return [found];
    }
    const session = checkedName('session', target?.session);
    const records: Listed<UndoRecord>[] = [];
    for await (const found of everyRecord(store, undoRecords, { tenant, session, status: 'undoable' })) {
      if (!found.value.tookBack) records.push(found);
    }
    if (records.some((found) => found.tenant !== records[0]?.tenant)) {
      throw new GateError('invalid_input', `several tenants have a session \`${session}\`; name the tenant`);
    }
    return records;
  }

  return {
    async undo(target, options) {
      const by = actorOf(options);
      const records = await recordsOf(target, by.tenant);
      const [first] = records;
      if (!first) throw new GateError('not_found', 'this session has nothing to undo');
      const { tenant } = first;
      const { session } = first.value;
      const callId = newCallId();
      const tookBack = records.map(({ key }) => key);
      const force = options.force === true;
      const entry = {
        category: 'data',
        session,
        tool: 'undo',
        subject: by.subject,
        callId,
        calls: tookBack,
        force,
      } as const;
      const snapshots = await runtime.policy.snapshots();

      await store.transact(tenant, (tx) => {
        tx.append({ ...entry, event: 'undo.started' });
        tx.flush();
      });
      const { restored, removed, inverse } = await snapshots
        .restore(
          records.map(({ value }) => value.manifest),
          { force },
        )
        .catch(async (error: unknown) => {
          const code = error instanceof GateError ? error.code : 'internal_error';
          await store.transact(tenant, (tx) => tx.append({ ...entry, event: 'undo.refused', code }));
          throw error;
        });

      const logged = runtime.policy.screen.forLog({ restored, removed });
      await store.transact(tenant, (tx) => {
        // Undoing an undo flips the state of the calls that it undid, recursively.
        const mark = (key: string, undone: boolean): void => {
          const record = tx.get(undoRecords, key);
          if (record) tx.put(undoRecords, key, { ...record, undone });
          for (const inner of record?.tookBack ?? []) mark(inner, !undone);
        };
        for (const key of tookBack) mark(key, true);
        tx.put(undoRecords, callId, {
          session,
          tool: 'undo',
          manifest: inverse,
          at: tx.now,
          keepUntil: tx.now + snapshots.maxAgeMs,
          tookBack,
        });
        tx.append({ ...entry, event: 'undo.done', files: logged });
        tx.flush();
      });
      return { callId, restored, removed };
    },

    async undoable(query) {
      const page = await store.list(undoRecords, { ...pageOf(query), status: 'undoable', order: 'newest' });
      return page.map(({ tenant, key, cursor, value: { session, tool, manifest, at } }) => {
        return { callId: key, tenant, session, tool, paths: manifest.paths, at, cursor };
      });
    },
  };
}
