import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { keepLastAnswer } from '../approvals/answers.js';
import { openAuditLog } from '../audit/index.js';
import { stateFolder } from '../base/state-folder.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { embeddingScorer, lexicalScores } from '../decide/rank.js';
import { openStore, storeLocation } from '../store/open.js';
import type { DoorOptions, OpenGate } from './api.js';
import { PathLocks } from './call/path-locks.js';
import { type CompiledPolicy, compilePolicy } from './compiled-policy.js';
import { doorRecordsOf } from './door-records.js';
import { CallWaiters, eventsAfter } from './events.js';
import { createExposure } from './exposure.js';
import { findHostedCall } from './hosted-call.js';
import { approvalsApi, grantsApi } from './operator/approvals.js';
import { Credentials } from './operator/credentials.js';
import { haltsApi } from './operator/halts.js';
import { historyApi } from './operator/history.js';
import { pinsApi } from './operator/pins.js';
import { sessionsApi } from './operator/sessions.js';
import { statusApi } from './operator/status.js';
import { checkTenant } from './operator/tenants.js';
import { uncertainApi } from './operator/uncertain.js';
import { undoApi } from './operator/undo.js';
import { startPeriodicJobs, sweepIfDue } from './periodic.js';
import type { Runtime } from './runtime.js';
import { openSession } from './session.js';
import { suggestionsApi } from './suggest/api.js';

/** Opens the store, compiles the policy, and puts the gate's parts together. */
export async function openGate(given: DoorOptions): Promise<OpenGate> {
  const home = given.home ? resolve(given.home) : stateFolder();
  const location = storeLocation(given.store, home);
  const options = { ...given, store: location };
  const { shortLived, mustExist } = options;
  const store = await openStore(location, { shortLived, mustExist });
  const first = await compilePolicy(options, home, store).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const working = new Set<Promise<unknown>>();
  const runtime: Runtime = {
    store,
    policy: first,
    exposure: createExposure(),
    waiters: new CallWaiters(store, closing.signal),
    locks: new PathLocks(),
    listeners: [],
    closing: closing.signal,
    relevance: options.embed
      ? embeddingScorer(options.embed)
      : async (query, documents) => lexicalScores(query, documents),
    track(work) {
      const done = (): boolean => working.delete(work);
      working.add(work);
      work.then(done, done);
      return work;
    },
  };
  const audit = openAuditLog(store, {
    home,
    folder: first.folder,
    settings: first.document.audit,
    shortLived,
  });
  first.notifier?.wake();
  // A hook that waits for an answer may be the only process there to send the reminder.
  if (!shortLived || first.notifier) startPeriodicJobs(runtime);

  /** Calls that began under an old policy may still use its connections. */
  function retire(policy: CompiledPolicy): void {
    runtime.track(Promise.allSettled(working).then(policy.close));
  }

  let closed: Promise<void> | undefined;
  async function close(): Promise<void> {
    closing.abort();
    while (working.size > 0) await Promise.allSettled(working);
    try {
      if (shortLived) await sweepIfDue(runtime);
      await runtime.policy.close();
      await audit.close();
    } finally {
      await store.close();
    }
  }

  const gate: OpenGate = {
    home,
    audit,
    get policy() {
      return runtime.policy;
    },
    get workspace() {
      return runtime.policy.gatePaths.workspace;
    },
    get screen() {
      return runtime.policy.screen;
    },
    session: (sessionOptions = {}) => openSession(runtime, sessionOptions),
    sessions: sessionsApi(runtime),
    approvals: approvalsApi(runtime),
    grants: grantsApi(runtime),
    uncertain: uncertainApi(runtime),
    pins: pinsApi(runtime),
    credentials: new Credentials(store),
    status: statusApi(runtime, () => gate),
    suggestions: suggestionsApi(() => gate),
    history: historyApi(runtime),
    policyWatcher: async (log) => new (await import('./operator/policy-watcher.js')).PolicyWatcher(gate, store, log),
    log: (tenant, ...entries) =>
      store.transact(tenant, (tx) => {
        for (const entry of entries) tx.append(entry);
      }),
    hostedCall: (query) => findHostedCall(runtime, query),
    keepLastAnswer: (project, { by }) =>
      store.transact(by.tenant ?? DEFAULT_TENANT, (tx) => keepLastAnswer(tx, project, by)),
    doorRecords: (principal, agent) => doorRecordsOf(store, principal, agent),
    watch: store.watch,
    checkTenant: (tenant) => checkTenant(runtime, tenant),
    ...haltsApi(runtime),
    ...undoApi(runtime),
    async *events({ tenant = DEFAULT_TENANT, after, signal } = {}) {
      const signals = signal ? [signal, closing.signal] : [closing.signal];
      yield* eventsAfter(store, tenant, after ?? (await store.lastEventId(tenant)), signals);
    },
    channels: async ({ tenant } = {}) => (await import('../approvals/notify/index.js')).channelStatus(store, tenant),
    definitions(more = {}) {
      const { registry } = runtime.policy;
      const tools = [...registry.own.values(), ...registry.compile(more).values()];
      return Object.fromEntries(tools.map(({ name, labels, input }) => [name, { ...labels, input }]));
    },
    async reload(policy, { by } = {}) {
      const next = await compilePolicy({ ...options, policy }, home, store);
      const previous = runtime.policy;
      const entry = { subject: by?.subject, policyHash: policy.hash, previousHash: previous.hash };
      await store.transact(by?.tenant ?? DEFAULT_TENANT, (tx) =>
        tx.append({ category: 'ops', event: 'policy.loaded', ...entry }),
      );
      runtime.policy = next;
      next.notifier?.wake();
      retire(previous);
    },
    observeCalls: (listener) => void runtime.listeners.push(listener),
    close() {
      closed ??= close();
      return closed;
    },
  };
  return gate;
}
