import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  type McpSubscription,
  METHOD_NOT_FOUND,
  ProtocolError,
  type ServerCapabilities,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../base/errors.js';
import type { OpenGate } from '../../../gate/api.js';
import { AS_SENT, atMost, type Fields, ignore, type Message } from '../protocol.js';
import { ToolList } from '../tool-list.js';
import { printWarning } from '../warning.js';
import { type ConnectOptions, connect } from './connect.js';
import type { UpstreamSpec } from './spec.js';
import type { Upstream } from './upstream.js';

const BACK_OFF = { firstMs: 200, longestMs: 30_000, healthyMs: 10_000 };
/** How long a request waits for a server that is coming back. */
const RETURN_WAIT_MS = 10_000;
const RELISTEN_MS = 1000;

export interface InstanceOptions extends Pick<ConnectOptions, 'era' | 'capabilities' | 'pace'> {
  readonly gate: OpenGate;
  readonly spec: UpstreamSpec;
  /** Seconds without use until it stops. With 0 it never does. */
  readonly idle: number;
}

/** One process of a local server, or one connection to a remote one. From `start` to `stop` it is restarted with back-off. */
export class Instance {
  /** From the last connection. Kept across a restart. */
  capabilities?: ServerCapabilities;
  instructions?: string;
  /** Absent while the server is down, and until its tools have been checked against their pins. */
  client?: Client;
  readonly users = new Set<Upstream>();
  /** The one client that it works for. Only an owner gets what names no request: logs, and the server's own requests. */
  owner?: Upstream;
  /** It asked for input while it had no owner, so it is not as a client of its own would have left it. */
  wentUnanswered = false;
  readonly tools = new ToolList(
    () => Promise.all([...this.users].map((user) => user.reviewTools())),
    (problem) => this.#warn(problem),
  );

  #running?: AbortController;
  #started: Promise<void> = Promise.resolve();
  #attempt: Promise<void> = Promise.resolve();
  #idle?: NodeJS.Timeout;
  #failures = 0;
  #connectedAt = 0;
  #retryAt = 0;
  #lastProblem?: string;
  #listening?: Promise<McpSubscription | undefined>;

  constructor(private readonly options: InstanceOptions) {}

  /** Why the server has never been up, once an attempt has failed. */
  get startProblem(): string | undefined {
    return this.capabilities ? undefined : this.#lastProblem;
  }

  /** Counts as a use. Settles once the first attempt to connect has, either way. */
  start(): Promise<void> {
    this.noteUse();
    if (this.#running) return this.#started;
    this.#running = new AbortController();
    this.#failures = 0;
    const { signal } = this.#running;
    const { idle } = this.options;
    if (idle > 0) this.#idle = setTimeout(() => this.#stopIfIdle(), idle * 1000).unref();
    this.#attempt = this.#attempt.then(() => this.#connect(signal));
    this.#started = this.#attempt;
    return this.#started;
  }

  stop(): Promise<void> {
    const { client } = this;
    this.#running?.abort();
    clearTimeout(this.#idle);
    this.#running = this.#idle = this.client = this.tools.client = undefined;
    this.wentUnanswered = false;
    this.#attempt = this.#attempt.then(() => client?.close()).catch(ignore);
    return this.#attempt;
  }

  noteUse(): void {
    this.#idle?.refresh();
  }

  /** Waits a little for a server that is coming back. Throws if it is down, in which case nothing was sent. */
  async connected(): Promise<Client> {
    if (!this.client && this.#retryAt < Date.now() + RETURN_WAIT_MS) await atMost(RETURN_WAIT_MS, this.#attempt);
    if (this.client) return this.client;
    const { name } = this.options.spec;
    throw new Error(`The server \`${name}\` is not available, so nothing was sent to it. Try again later.`);
  }

  /** Drops a connection that is of no more use, and makes a new one. */
  drop(client: Client, cause: string): void {
    if (this.client !== client || !this.#running) return;
    this.client = undefined;
    this.#retry(cause, this.#running.signal);
    void client.close().catch(ignore);
  }

  /** The modern era has no such request: the level travels with each call. */
  async sendLogLevel(client = this.client): Promise<void> {
    const level = this.owner?.logLevel;
    if (!level || !this.capabilities?.logging || client?.getProtocolEra() !== 'legacy') return;
    await client.request({ method: 'logging/setLevel', params: { level } }, AS_SENT).catch(ignore);
  }

  /** Tells the server whether any user is subscribed to `uri` now. */
  async sendSubscription(uri: string, client = this.client): Promise<void> {
    if (client?.getProtocolEra() === 'modern') return this.#listen(client);
    const isWanted = [...this.users].some(({ subscribed }) => subscribed.has(uri));
    await client?.request({ method: `resources/${isWanted ? '' : 'un'}subscribe`, params: { uri } }, AS_SENT);
  }

  get #subscribed(): string[] {
    return [...new Set([...this.users].flatMap(({ subscribed }) => [...subscribed]))];
  }

  /** One that is down goes on trying, so that its users are told when it is back. */
  #stopIfIdle(): void {
    if ([...this.users].some((user) => user.isWaiting || !this.client)) {
      this.noteUse();
    } else {
      if (this.owner?.noteStop()) this.#warn('is stopped while idle, and loses what it holds in memory');
      void this.stop();
    }
  }

  async #connect(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const { gate, spec, era, capabilities, pace } = this.options;
    let client: Client | undefined;
    const abandon = (): void => void client?.close().catch(ignore);
    signal.addEventListener('abort', abandon);
    try {
      client = await connect(spec, {
        ...{ home: gate.home, era, capabilities, pace, signal },
        onRequest: async (request, cancelled) => this.owner?.ask(request, cancelled) ?? this.#answerAlone(request),
        onNotification: (notification) => this.#onNotification(notification),
        onEnd: (cause) => client && this.drop(client, cause),
      });
      this.capabilities = client.getServerCapabilities() ?? {};
      this.instructions = client.getInstructions();
      this.tools.client = client;
      await this.#restore(client);
      await this.tools.update();
      if (!client.transport || signal.aborted) throw new Error('ended as it started');
      this.client = client;
      this.#connectedAt = Date.now();
      this.noteUse();
      // What the clients have listed may be out of date.
      for (const feature of ['resources', 'prompts'] as const) {
        if (this.capabilities[feature]) this.#onNotification({ method: `notifications/${feature}/list_changed` });
      }
    } catch (error) {
      await client?.close().catch(ignore);
      this.#retry(messageOf(error), signal);
    } finally {
      signal.removeEventListener('abort', abandon);
    }
  }

  #answerAlone({ method }: Message): Fields {
    this.wentUnanswered = true;
    if (method === 'roots/list') return { roots: [] };
    throw new ProtocolError(METHOD_NOT_FOUND, `\`${method}\` is not available: there is no one client to ask`);
  }

  #onNotification(notification: Message): void {
    if (notification.method === 'notifications/tools/list_changed') void this.tools.update();
    else for (const user of this.users) user.onNotification(notification);
  }

  #warn(problem: string): void {
    const shown = printWarning(this.options.gate, `The server \`${this.options.spec.name}\` ${problem}.`);
    for (const { host } of this.users) host.context.peer.log?.('warning', shown, 'gatelatch');
  }

  #retry(problem: string, signal: AbortSignal): void {
    if (signal.aborted) return;
    const wasHealthy = this.#connectedAt > 0 && Date.now() - this.#connectedAt > BACK_OFF.healthyMs;
    if (wasHealthy) this.#failures = 0;
    if (wasHealthy || problem !== this.#lastProblem) this.#warn(problem);
    this.#lastProblem = problem;
    this.#connectedAt = 0;
    const delay = Math.min(BACK_OFF.firstMs * 2 ** this.#failures++, BACK_OFF.longestMs);
    this.#retryAt = Date.now() + delay;
    this.#attempt = sleep(delay, undefined, { signal }).then(() => this.#connect(signal), ignore);
  }

  async #restore(client: Client): Promise<void> {
    await this.sendLogLevel(client);
    if (client.getProtocolEra() === 'modern') return this.#listen(client);
    for (const uri of this.#subscribed) await this.sendSubscription(uri, client).catch(ignore);
  }

  /** Opens the modern era's stream of changes, then closes the one before it. */
  async #listen(client: Client): Promise<void> {
    const { tools, prompts, resources } = this.capabilities ?? {};
    const [earlier, resourceSubscriptions] = [this.#listening, this.#subscribed];
    const listsChange = tools?.listChanged || prompts?.listChanged || resources?.listChanged;
    const filter = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const listening =
      listsChange || resourceSubscriptions.length > 0
        ? client.listen({ ...filter, resourceSubscriptions }).catch(() => undefined)
        : undefined;
    this.#listening = listening;
    void (await listening)?.closed.then(async (cause) => {
      if (cause === 'local') return;
      // Proxies cut idle streams. Calls under way are not affected, so only the stream is opened again.
      await sleep(RELISTEN_MS, undefined, { ref: false });
      if (this.client !== client || this.#listening !== listening) return;
      await this.#listen(client);
      if (await this.#listening) void this.tools.update();
      else this.drop(client, 'lost its connection');
    });
    await (await earlier)?.close().catch(ignore);
  }
}
