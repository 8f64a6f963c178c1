import { isAbsolute, resolve } from 'node:path';
import { GateError } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import { entryLocation } from '../../kinds/path/locate.js';
import type { Listed, Transaction } from '../../store/types.js';
import type { Manifest, PlanOptions } from '../../undo/index.js';
import type { Gate, UndoOptions } from '../api.js';
import { newCallId, type UndoRecord, undoRecords } from '../call/records.js';
import { checkedName } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

function checkedPaths(name: string, paths: unknown): string[] | undefined {
  if (paths === undefined) return undefined;
  if (Array.isArray(paths) && paths.length > 0 && paths.every((path) => typeof path === 'string' && isAbsolute(path))) {
    return paths.map((path) => entryLocation(resolve(path)));
  }
  throw new GateError('invalid_input', `\`${name}\` must be a list of one or more absolute paths`);
}

function choicesIn({ force, keepEdited, only, except }: UndoOptions): PlanOptions {
  if (force && keepEdited)
    throw new GateError('invalid_input', 'either force the undo or keep the edited files, not both');
  const paths = { only: checkedPaths('only', only), except: checkedPaths('except', except) };
  return { force: force === true, keepEdited: keepEdited === true || undefined, ...paths };
}

function chosen(records: Listed<UndoRecord>[], { calls }: UndoOptions): Listed<UndoRecord>[] {
  if (calls === undefined) return records;
  if (!Array.isArray(calls)) throw new GateError('invalid_input', '`calls` must be a list of call ids');
  const ids = new Set(calls);
  return records.filter(({ key }) => ids.has(key));
}

/** Undoing an undo flips the state of the calls that it undid, recursively. */
function mark(tx: Transaction, key: string, undone: boolean): void {
  const record = tx.get(undoRecords, key);
  if (record) tx.put(undoRecords, key, { ...record, undone });
  for (const inner of record?.tookBack ?? []) mark(tx, inner, !undone);
}

export function undoApi(runtime: Runtime): Pick<Gate, 'undo' | 'undoable'> {
  const { store } = runtime;

  /** Oldest first. A session's earlier undos are left out: they cancel against the calls that they took back. */
  async function recordsOf(
    target: Parameters<Gate['undo']>[0],
    tenant: string | undefined,
    { only }: PlanOptions,
  ): Promise<Listed<UndoRecord>[]> {
    if (typeof target === 'string') {
      const found = await find(store, undoRecords, 'snapshot of call', target, tenant);
      if (found.value.undone) throw new GateError('not_found', `call \`${target}\` has already been undone`);
      if (found.value.unreported && !only) {
        const problem = `the host never reported that call \`${target}\` ran, so it may have been declined`;
        throw new GateError('not_found', `${problem}. If it did run, name the files to restore with \`only\``);
      }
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

  /** An undo of the same calls that was killed, or failed, after it had begun to change files. */
  async function interruptedUndo(tenant: string, session: string, calls: readonly string[]) {
    for await (const found of everyRecord(store, undoRecords, { tenant, session, status: 'undoing' })) {
      if (String(found.value.undoing) === String(calls)) return found;
    }
    return undefined;
  }

  return {
    async undo(target, options) {
      const by = actorOf(options);
      const choices = choicesIn(options);
      const records = chosen(await recordsOf(target, by.tenant, choices), options);
      const [first] = records;
      if (!first) throw new GateError('not_found', 'this session has nothing to undo');
      const { tenant } = first;
      const { session } = first.value;
      const calls = records.map(({ key }) => key);
      const manifests = records.map(({ value }) => value.manifest);
      const interrupted = await interruptedUndo(tenant, session, calls);
      const callId = interrupted?.key ?? newCallId();
      const { forLog } = runtime.policy.screen;
      const snapshots = await runtime.policy.snapshots();

      const log = (tx: Transaction, event: string, paths: readonly string[], more?: object) => {
        const entry = { session, tool: 'undo', subject: by.subject, callId, calls, force: choices.force, ...more };
        tx.append({ category: 'data', event, ...entry, paths: forLog(paths) });
        tx.flush();
      };
      const keep = (tx: Transaction, manifest: Manifest, more: Partial<UndoRecord>) => {
        const keepUntil = tx.now + snapshots.maxAgeMs;
        tx.put(undoRecords, callId, { session, tool: 'undo', manifest, at: tx.now, keepUntil, ...more });
      };
      const record = (inverse: Manifest) =>
        store.transact(tenant, (tx) => {
          keep(tx, inverse, { undoing: calls });
          log(tx, 'undo.started', inverse.paths);
        });

      const { inverse, ...files } = await snapshots
        .restore(manifests, { ...choices, record, interrupted: interrupted?.value.manifest })
        .catch(async (error: unknown) => {
          const code = error instanceof GateError ? error.code : 'internal_error';
          const paths = distinct(manifests.flatMap((manifest) => manifest.paths));
          await store.transact(tenant, (tx) => log(tx, 'undo.refused', paths, { code }));
          throw error;
        });
      await store.transact(tenant, (tx) => {
        // After a partial undo the calls stay listed, so that the rest can still be taken back.
        const tookBack = files.skipped.length > 0 ? [] : calls;
        for (const key of tookBack) mark(tx, key, true);
        keep(tx, inverse, { tookBack });
        log(tx, 'undo.done', inverse.paths, { files: forLog(files) });
      });
      return { callId, ...files };
    },

    async undoable(query) {
      const { limit = 0, ...page } = pageOf(query);
      const status = query?.unreported ? 'unreported' : 'undoable';
      const restorable = (await runtime.policy.snapshots()).restorable();
      const listed = [];
      for await (const found of everyRecord(store, undoRecords, { ...page, status, order: 'newest' })) {
        const { tenant, key, cursor, value } = found;
        const paths = await restorable(value.manifest);
        const call = { callId: key, tenant, session: value.session, tool: value.tool, paths, at: value.at, cursor };
        if (paths.length > 0 && listed.push(call) === limit) break;
      }
      return listed;
    },
  };
}
