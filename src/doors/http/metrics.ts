import { LRUCache } from 'lru-cache';
import { AggregatorRegistry, Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { OpenGate } from '../../gate/api.js';
import { OPERATOR_TENANT } from './identity/caller.js';

const MOST_TENANTS = 1000;
const SECONDS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 10, 60];

function tenantMetrics(gate: OpenGate, tenant: string) {
  const registry = new Registry();
  registry.setDefaultLabels({ tenant });
  const named = (name: string, help: string) => ({ name: `gatelatch_${name}`, help, registers: [registry] });
  new Gauge({
    ...named('approvals_pending', 'Requests that wait for a person, on all nodes.'),
    async collect() {
      this.set(await gate.approvals.count({ tenant, status: 'pending' }));
    },
  });
  return {
    registry,
    calls: new Counter({
      ...named('calls_total', 'Calls and checks on this node.'),
      labelNames: ['tool', 'verdict', 'status', 'layer'],
    }),
    checks: new Histogram({ ...named('check_seconds', 'Time taken to decide a call.'), buckets: SECONDS }),
    requests: new Histogram({
      ...named('http_request_seconds', 'Time taken to answer, with any wait for a person.'),
      labelNames: ['route', 'status'],
      buckets: SECONDS,
    }),
  };
}

let ofProcess: Registry | undefined;

/** Each tenant has a registry of its own, so that no count can cross to another. */
export class Metrics {
  readonly #tenants: LRUCache<string, ReturnType<typeof tenantMetrics>>;

  constructor(gate: OpenGate) {
    this.#tenants = new LRUCache({ max: MOST_TENANTS, memoMethod: (tenant) => tenantMetrics(gate, tenant) });
    gate.observeCalls(({ tenant, tool = '', verdict, status = 'checked', layer = '', checkMs }) => {
      const { calls, checks } = this.#tenants.memo(tenant);
      calls.inc({ tool, verdict, status, layer });
      checks.observe(checkMs / 1000);
    });
  }

  /** A request with no known caller counts as the operator's. */
  request(tenant: string | undefined, route: string, status: number, ms: number): void {
    this.#tenants.memo(tenant ?? OPERATOR_TENANT).requests.observe({ route, status }, ms / 1000);
  }

  /** In Prometheus's text format. With no `tenant`, for every tenant that this node has served. */
  async text(tenant: string | undefined): Promise<string> {
    const own = await (tenant === undefined ? await this.#ofAll() : this.#tenants.memo(tenant).registry).metrics();
    if ((tenant ?? OPERATOR_TENANT) !== OPERATOR_TENANT) return own;
    if (!ofProcess) {
      ofProcess = new Registry();
      collectDefaultMetrics({ register: ofProcess });
    }
    return `${own}\n${await ofProcess.metrics()}`;
  }

  async #ofAll(): Promise<Registry> {
    const all: object[] = [];
    for (const { registry } of [...this.#tenants.values()]) all.push(await registry.getMetricsAsJSON());
    return AggregatorRegistry.aggregate(all);
  }
}
