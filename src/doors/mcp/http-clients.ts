import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprintOf } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import type { OpenGate } from '../../gate/api.js';
import type { LoadedPolicy } from '../../policy/types.js';
import type { HttpClient } from './http-eras.js';
import { ignore } from './protocol.js';
import { InstancePool } from './upstream/pool.js';

const CLIENTS_PER_PRINCIPAL = 16;
const CLIENTS_IN_ALL = 1000;
const IDLE_MS = 30 * 60_000;
const SWEEP_MS = 60_000;
const GRACE_MS = 5000;
/** A client whose stream was cut opens it again after a second or so. */
const RECONNECT_MS = 3000;
/** A modern client has no session to lose, and comes back as a new one whenever its token is renewed. */
const SESSIONLESS_MS = 5 * 60_000;

interface ClientRecord {
  readonly owner: string;
  readonly opening: Promise<HttpClient>;
  client?: HttpClient;
  usedAt: number;
}

const connectionSettings = ({ document, folder }: LoadedPolicy): string =>
  fingerprintOf([folder, document.servers ?? {}, document.mcp ?? {}, document.workspace ?? []]);

/** Milliseconds since its last request or stream, and 0 while one is open. */
const silenceOf = ({ client, usedAt }: ClientRecord): number =>
  !client || client.gateway.busy || client.streams.open > 0
    ? 0
    : Date.now() - Math.max(usedAt, client.streams.closedAt);

/** Few clients end their session. One that closed its stream and has sent nothing since has most likely exited. */
const hasHungUp = ({ client, usedAt }: ClientRecord): boolean =>
  client?.gateway.context.era === 'legacy' && client.streams.open === 0 && client.streams.closedAt >= usedAt;

const hasGone = (record: ClientRecord): boolean =>
  silenceOf(record) >=
  (hasHungUp(record) ? RECONNECT_MS : record.client?.gateway.context.era === 'modern' ? SESSIONLESS_MS : IDLE_MS);

/** The endpoint's open clients. Each may come to have server processes of its own, so their number is limited. */
export class HttpClients {
  readonly pool = new InstancePool();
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

  /** Opens the client unless it is open. Past a limit it takes the place of one that has gone, or throws `too_many_clients`. */
  async get(key: string, owner: string, open: () => Promise<HttpClient>, mayWait = true): Promise<HttpClient> {
    if (this.#closed) throw new GateError('closed', 'The service is stopping.');
    const found = this.find(key);
    if (found) return found;
    const rivals = this.#rivalsOf(owner);
    if (rivals) {
      const [gone] = rivals.find(([, record]) => hasGone(record)) ?? [];
      if (gone !== undefined) void this.remove(gone);
      else return this.#waitForPlace(mayWait ? rivals : []).then(() => this.get(key, owner, open, false));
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
    if (reconnects) void this.#removeAll();
    this.#relabelling = Promise.allSettled(
      [...this.#entries.values()].map(({ client }) => client?.gateway.catalog.publish()),
    );
    return this.#relabelling;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    await this.#removeAll();
  }

  async #removeAll(): Promise<void> {
    for (const key of this.#entries.keys()) void this.remove(key);
    await Promise.allSettled(this.#closing);
    await this.pool.prune();
  }

  /** The clients that fill a limit which a new one of this owner's would pass. Absent while there is room. */
  #rivalsOf(owner: string): [string, ClientRecord][] | undefined {
    const all = [...this.#entries];
    const own = all.filter(([, entry]) => entry.owner === owner);
    if (own.length >= (this.gate.policy.document.mcp?.maxClients || CLIENTS_PER_PRINCIPAL)) return own;
    return all.length >= CLIENTS_IN_ALL ? all : undefined;
  }

  /** Gives a client that has just hung up the time to come back. */
  async #waitForPlace(rivals: readonly [string, ClientRecord][]): Promise<void> {
    const silences = rivals.flatMap(([, record]) => (hasHungUp(record) ? silenceOf(record) : []));
    if (silences.length === 0)
      throw new GateError('too_many_clients', 'Too many MCP clients are open (`mcp.maxClients`). Try again later.');
    // A timer may fire a millisecond early.
    await sleep(RECONNECT_MS - Math.max(...silences) + 2);
  }

  #sweep(): void {
    void this.followPolicy();
    for (const [key, record] of this.#entries) if (silenceOf(record) > IDLE_MS) void this.remove(key);
  }
}
