import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, McpSubscription, ServerCapabilities } from '@modelcontextprotocol/client';
import { messageOf } from '../../../base/errors.js';
import type { Exchange } from '../exchange.js';
import type { Gateway } from '../gateway.js';
import { AS_SENT, atMost, type Fields, ignore } from '../protocol.js';
import { connect } from './connect.js';
import type { UpstreamSpec } from './spec.js';

const BACK_OFF = { firstMs: 200, longestMs: 30_000, healthyMs: 10_000 };
/** How long a request waits for a server that is coming back. */
const RETURN_WAIT_MS = 10_000;
const RELISTEN_MS = 1000;

/** Keeps one server connected: it is restarted with back-off, and told again what the client had asked of it. */
export class Upstream {
  /** From the last connection. Kept across a restart. */
  capabilities?: ServerCapabilities;
  instructions?: string;
  logLevel?: string;
  /** Absent while the server is down. */
  client?: Client;
  /** The latest connection, from before it may be used. */
  connection?: Client;
  /** The client's requests that this server is working on, oldest first. */
  readonly exchanges: Exchange[] = [];
  /** Settles once the first attempt to connect has, either way. */
  readonly started: Promise<void>;

  #attempt: Promise<void>;
  #failures = 0;
  #connectedAt = 0;
  #retryAt = 0;
  #lastProblem?: string;
  #listening?: Promise<McpSubscription | undefined>;
  readonly #subscribed = new Set<string>();
  readonly #closing = new AbortController();

  constructor(
    readonly spec: UpstreamSpec,
    readonly host: Gateway,
  ) {
    this.#attempt = this.#connect();
    this.started = this.#attempt;
  }

  /** Why the server has never been up, once an attempt has failed. */
  get startProblem(): string | undefined {
    return this.capabilities ? undefined : this.#lastProblem;
  }

  /** Waits a little for a server that is coming back. Throws if it is down, in which case nothing was sent. */
  async connected(): Promise<Client> {
    if (!this.client && this.#retryAt < Date.now() + RETURN_WAIT_MS) await atMost(RETURN_WAIT_MS, this.#attempt);
    if (this.client) return this.client;
    throw new Error(`The server \`${this.spec.name}\` is not available, so nothing was sent to it. Try again later.`);
  }

  /** Drops a connection that is of no more use, and makes a new one. */
  drop(client: Client, cause: string): void {
    if (this.client !== client) return;
    this.client = undefined;
    this.#retry(cause);
    void client.close().catch(ignore);
  }

  async setLogLevel(level: string): Promise<void> {
    this.logLevel = level;
    if (this.client) await this.#sendLogLevel(this.client);
  }

  async setSubscribed(uri: string, wanted: boolean): Promise<void> {
    const client = await this.connected();
    if (client.getProtocolEra() === 'legacy') {
      await client.request({ method: `resources/${wanted ? '' : 'un'}subscribe`, params: { uri } }, AS_SENT);
    }
    if (wanted) this.#subscribed.add(uri);
    else this.#subscribed.delete(uri);
    if (client.getProtocolEra() === 'modern') await this.#listen(client);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#attempt;
    const client = this.client;
    this.client = undefined;
    await client?.close();
  }

  async #connect(): Promise<void> {
    const { host, spec } = this;
    let client: Client | undefined;
    const abandon = (): void => void client?.close().catch(ignore);
    this.#closing.signal.addEventListener('abort', abandon);
    try {
      client = await connect(spec, {
        home: host.context.gate.home,
        era: host.context.era,
        capabilities: host.capabilitiesFor(spec),
        signal: this.#closing.signal,
        // The legacy era does not say which call such a request belongs to. The latest is the likeliest.
        onRequest: async ({ method, params }, signal) =>
          (await host.input.ask(this, { input: { method, params } }, this.exchanges.at(-1), signal)).input as Fields,
        onNotification: (notification) => host.onNotification(this, notification),
        onEnd: (cause) => client && this.drop(client, cause),
      });
      this.capabilities = client.getServerCapabilities() ?? {};
      this.instructions = client.getInstructions();
      this.connection = client;
      await this.#restore(client);
      // No request may use the connection before its tools have passed their pins.
      await host.catalog.update(this);
      if (!client.transport) throw new Error('ended as it started');
      this.client = client;
      this.#connectedAt = Date.now();
      // The server connected late or reconnected, so what the client has listed may be out of date.
      for (const feature of ['resources', 'prompts'] as const) {
        if (this.capabilities[feature]) host.onNotification(this, { method: `notifications/${feature}/list_changed` });
      }
    } catch (error) {
      await client?.close().catch(ignore);
      this.#retry(messageOf(error));
    } finally {
      this.#closing.signal.removeEventListener('abort', abandon);
    }
  }

  #retry(problem: string): void {
    const { signal } = this.#closing;
    if (signal.aborted) return;
    const wasHealthy = this.#connectedAt > 0 && Date.now() - this.#connectedAt > BACK_OFF.healthyMs;
    if (wasHealthy) this.#failures = 0;
    if (wasHealthy || problem !== this.#lastProblem) this.host.warn(`The server \`${this.spec.name}\` ${problem}.`);
    this.#lastProblem = problem;
    this.#connectedAt = 0;
    const delay = Math.min(BACK_OFF.firstMs * 2 ** this.#failures++, BACK_OFF.longestMs);
    this.#retryAt = Date.now() + delay;
    this.#attempt = sleep(delay, undefined, { signal }).then(() => this.#connect(), ignore);
  }

  async #restore(client: Client): Promise<void> {
    await this.#sendLogLevel(client);
    if (client.getProtocolEra() === 'modern') return this.#listen(client);
    for (const uri of this.#subscribed) await client.subscribeResource({ uri }).catch(ignore);
  }

  /** The modern era has no such request: the level travels with each call. */
  async #sendLogLevel(client: Client): Promise<void> {
    if (!this.logLevel || !this.capabilities?.logging || client.getProtocolEra() === 'modern') return;
    await client.request({ method: 'logging/setLevel', params: { level: this.logLevel } }, AS_SENT).catch(ignore);
  }

  /** Opens the modern era's stream of changes, then closes the one before it. */
  async #listen(client: Client): Promise<void> {
    const { tools, prompts, resources } = this.capabilities ?? {};
    if (!(tools?.listChanged || prompts?.listChanged || resources?.listChanged || this.#subscribed.size > 0)) return;
    const earlier = this.#listening;
    const filter = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const listening = client.listen({ ...filter, resourceSubscriptions: [...this.#subscribed] }).catch(() => undefined);
    this.#listening = listening;
    void (await listening)?.closed.then(async (cause) => {
      if (cause === 'local') return;
      // Proxies cut idle streams. Calls under way are not affected, so only the stream is opened again.
      await sleep(RELISTEN_MS, undefined, { ref: false });
      if (this.client !== client || this.#listening !== listening) return;
      await this.#listen(client);
      if (await this.#listening) this.host.onNotification(this, { method: 'notifications/tools/list_changed' });
      else this.drop(client, 'lost its connection');
    });
    await (await earlier)?.close();
  }
}
