import { fingerprintOf } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import type { OpenGate } from '../../gate/api.js';
import type { LoadedPolicy } from '../../policy/types.js';
import type { HttpClient } from './http-eras.js';
import { ignore } from './protocol.js';

const CLIENTS_PER_PRINCIPAL = 16;
const CLIENTS_IN_ALL = 1000;
const IDLE_MS = 30 * 60_000;
const SWEEP_MS = 60_000;
const GRACE_MS = 5000;

interface ClientRecord {
  readonly owner: string;
  readonly opening: Promise<HttpClient>;
  client?: HttpClient;
  usedAt: number;
}

const connectionSettings = ({ document, folder }: LoadedPolicy): string =>
  fingerprintOf([folder, document.servers ?? {}, document.mcp ?? {}, document.workspace ?? []]);

/** The endpoint's open clients. Each has server processes of its own, and few end their session, so their number is limited. */
export class HttpClients {
  readonly #entries = new Map<string, ClientRecord>();
  readonly #closing = new Set<Promise<void>>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS).unref();
  #policy: LoadedPolicy;
  #relabelling?: Promise<unknown>;
  #closed = false;

  constructor(private readonly gate: OpenGate) {
    this.#policy = gate.policy;
  }

  find(key: string): Promise<HttpClient> | undefined {
    const entry = this.#entries.get(key);
    if (entry) entry.usedAt = Date.now();
    return entry?.opening;
  }

  /** Makes room by closing the owner's longest unused client. Throws `too_many_clients` if none can go. */
  add(key: string, owner: string, open: () => Promise<HttpClient>): Promise<HttpClient> {
    if (this.#closed) throw new GateError('closed', 'The service is stopping.');
    const most = this.gate.policy.document.mcp?.maxClients || CLIENTS_PER_PRINCIPAL;
    const own = [...this.#entries].filter(([, entry]) => entry.owner === owner);
    if (own.length >= most || this.#entries.size >= CLIENTS_IN_ALL) {
      const rank = ({ client, usedAt }: ClientRecord): number => usedAt + (client?.isListening() ? Date.now() : 0);
      const [spare] = own
        .filter(([, { client }]) => client && !client.gateway.busy)
        .sort(([, a], [, b]) => rank(a) - rank(b));
      if (!spare)
        throw new GateError(
          'too_many_clients',
          'Too many MCP clients are at work (`mcp.maxClients`). Try again later.',
        );
      void this.remove(spare[0]);
    }
    const entry: ClientRecord = { owner, opening: open(), usedAt: Date.now() };
    this.#entries.set(key, entry);
    entry.opening.then(
      (client) => Object.assign(entry, { client }),
      () => this.#entries.delete(key),
    );
    return entry.opening;
  }

  async remove(key: string): Promise<void> {
    const closing = this.#entries.get(key)?.opening.then((client) => client.close(GRACE_MS), ignore);
    if (!closing) return;
    this.#entries.delete(key);
    this.#closing.add(closing);
    await closing.catch(ignore);
    this.#closing.delete(closing);
  }

  /** After a reload, clients connect anew if the servers changed. Otherwise their tools are labelled again. */
  followPolicy(): Promise<unknown> | undefined {
    const { policy } = this.gate;
    if (policy === this.#policy) return this.#relabelling;
    const reconnects = connectionSettings(policy) !== connectionSettings(this.#policy);
    this.#policy = policy;
    if (reconnects) for (const key of this.#entries.keys()) void this.remove(key);
    this.#relabelling = Promise.allSettled(
      [...this.#entries.values()].map(({ client }) => client?.gateway.catalog.publish()),
    );
    return this.#relabelling;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    for (const key of this.#entries.keys()) void this.remove(key);
    await Promise.allSettled(this.#closing);
  }

  #sweep(): void {
    void this.followPolicy();
    for (const [key, { client, usedAt }] of this.#entries) {
      if (client && !client.gateway.busy && !client.isListening() && Date.now() - usedAt > IDLE_MS)
        void this.remove(key);
    }
  }
}
