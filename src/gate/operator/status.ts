import { CHANGES } from '../../approvals/pins/records.js';
import type { Approval } from '../../approvals/types.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { recordKind } from '../../store/types.js';
import type { Gate } from '../api.js';
import { calls } from '../call/records.js';
import type { Runtime } from '../runtime.js';
import { callProgress } from './call-progress.js';
import { overviewsOf } from './overview.js';
import { closeCutOff } from './uncertain.js';

/** What waits for a person in one tenant. */
export interface Counts {
  readonly pending: number;
  readonly uncertain: number;
  readonly pins: number;
  readonly halts: number;
  readonly failingChannels: number;
  /** The store's clock, to count down by. */
  readonly now: number;
  /** Follow the events after this id, and no change since these counts is missed. */
  readonly lastEventId: number;
}

export type Status = ReturnType<typeof statusApi>;

const probes = recordKind<number>('doctor');

export const statusApi = (runtime: Runtime, gate: () => Gate) => ({
  overview: overviewsOf(runtime.store),
  lastEventId: runtime.store.lastEventId,
  callProgress: (request: Approval) => runtime.store.read(request.tenant, (view) => callProgress(view, request)),
  async counts(tenant: string): Promise<Counts> {
    const { store } = runtime;
    const lastEventId = await store.lastEventId(tenant);
    const [now, pending, uncertain, pins, halts, channels] = await Promise.all([
      store.read(tenant, (view) => view.now),
      gate().approvals.count({ tenant, status: 'pending' }),
      closeCutOff(runtime, tenant).then(() => store.count(calls, { tenant, status: 'uncertain' })),
      store.count(CHANGES, { tenant }),
      gate().halts({ tenant }),
      gate().channels({ tenant }),
    ]);
    const failingChannels = channels.filter(({ failing }) => failing).length;
    return { now, lastEventId, pending, uncertain, pins, halts: halts.length, failingChannels };
  },
  /** Writes a record to the disk, and gives the store's location. */
  checkWritable: (): Promise<string> =>
    runtime.store.transact(DEFAULT_TENANT, (tx) => {
      tx.put(probes, 'last', tx.now);
      tx.flush();
      return runtime.store.location;
    }),
});
