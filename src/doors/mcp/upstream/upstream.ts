import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ClientCapabilities, LoggingLevel, ServerCapabilities } from '@modelcontextprotocol/client';
import { mirrored } from '../capabilities.js';
import { redacted } from '../content.js';
import type { Exchange } from '../exchange.js';
import type { Gateway } from '../gateway.js';
import { atMost, type Fields, ignore, type Message } from '../protocol.js';
import { Instance, type InstanceOptions } from './instance.js';
import type { UpstreamSpec } from './spec.js';

const IDLE_SECONDS = 900;
/** A server may ask for the client's roots as it starts. Nothing tells when it has applied the answer. */
const FIRST_ANSWER = { waitMs: 2000, applyMs: 100 };

/**
 * One client's use of one server. Over HTTP its lists come from an instance in the pool, until its first call gives it one
 * of its own. For a `shared` server the pool's takes the calls too. On stdio it has its own from the start.
 */
export class Upstream {
  /** What the server is told that the client can do. A shared one could not say which client it is asking. */
  readonly clientCapabilities: ClientCapabilities;
  logLevel?: string;
  /** The client's requests that this server is working on, oldest first. */
  readonly exchanges: Exchange[] = [];
  readonly subscribed = new Set<string>();
  /** Settles once the first attempt to list the server's tools has, either way. */
  readonly started: Promise<void>;

  readonly #isShared: boolean;
  readonly #options: InstanceOptions;
  #instance: Instance;
  #preparing?: Promise<void>;
  #lastQuestion?: Promise<unknown>;
  /** A request has gone to the instance since it started, so it may hold state of this client's. */
  #wasCalled = false;

  constructor(
    readonly spec: UpstreamSpec,
    readonly host: Gateway,
  ) {
    const { gate, tenant, era, capabilities, settings, pool, pace } = host.context;
    const { shared = false, lazy = true, idle = IDLE_SECONDS, sampling = settings.sampling ?? false } = spec.settings;
    this.#isShared = shared && pool !== undefined;
    this.clientCapabilities = this.#isShared ? {} : mirrored(capabilities, sampling);
    this.#options = {
      ...{ gate, spec, pace, capabilities: this.clientCapabilities },
      era: this.#isShared ? 'legacy' : era,
      idle: pool ? idle : 0,
    };
    this.#instance = pool && (shared || lazy) ? pool.get(tenant, this.#options) : this.#newInstance();
    this.#instance.users.add(this);
    this.started = this.refreshTools(0);
  }

  get instance(): Instance {
    return this.#instance;
  }

  get capabilities(): ServerCapabilities | undefined {
    return this.#instance.capabilities;
  }

  /** The client expects something of the server. */
  get isWaiting(): boolean {
    return this.exchanges.length > 0 || this.subscribed.size > 0;
  }

  get #isOwner(): boolean {
    return this.#instance.owner === this;
  }

  /** Not every server announces its changes, so a list older than `maxAgeMs` is fetched again. */
  async refreshTools(maxAgeMs: number): Promise<void> {
    const instance = this.#instance;
    await Promise.all([instance.client && instance.tools.refresh(maxAgeMs), instance.start()]);
    await this.reviewTools();
  }

  async reviewTools(): Promise<void> {
    const { latest } = this.#instance.tools;
    if (latest) await this.host.catalog.review(this, latest);
  }

  /** A connection that is good for lists only. Absent while the server is down. */
  async forLists(): Promise<Client | undefined> {
    const instance = this.#instance;
    await instance.start();
    return instance.client;
  }

  /** The connection for the client's calls. Throws if the server is down, in which case nothing was sent. */
  async connected(): Promise<Client> {
    if (!this.#instance.client || !(this.#isOwner || this.#isShared)) {
      this.#preparing ??= this.#prepare().finally(() => {
        this.#preparing = undefined;
      });
    }
    if (this.#preparing) await this.#preparing;
    const client = await this.#instance.connected();
    this.#wasCalled = true;
    return client;
  }

  async setLogLevel(level: string): Promise<void> {
    this.logLevel = level;
    if (this.#isOwner) await this.#instance.sendLogLevel();
  }

  async setSubscribed(uri: string, wanted: boolean): Promise<void> {
    if (wanted) await this.connected();
    if (wanted) this.subscribed.add(uri);
    else this.subscribed.delete(uri);
    await this.#instance.sendSubscription(uri).catch((error) => {
      this.subscribed.delete(uri);
      throw error;
    });
  }

  rootsChanged(): void {
    if (this.#isOwner) this.#instance.client?.sendRootsListChanged().catch(ignore);
  }

  /** Puts a legacy server's request to the client. It does not say which call it belongs to: the latest is the likeliest. */
  async ask({ method, params }: Message, signal: AbortSignal): Promise<Fields> {
    const answers = this.host.input.ask(this, { input: { method, params } }, this.exchanges.at(-1), signal);
    this.#lastQuestion = answers;
    return (await answers).input as Fields;
  }

  onNotification({ method, params }: Message): void {
    const { peer, gate } = this.host.context;
    if (/^notifications\/(resources|prompts)\/list_changed$/.test(method)) {
      peer.notify({ method });
    } else if (method === 'notifications/resources/updated') {
      if (this.#watches(String(params?.uri))) peer.notify({ method, params: { uri: params?.uri } });
    } else if (method === 'notifications/elicitation/complete' && this.#isOwner) {
      peer.notify({ method, params: { elicitationId: params?.elicitationId } });
    } else if (method === 'notifications/message' && this.#isOwner) {
      const listener = this.exchanges.at(-1) ?? peer;
      void redacted(gate, params).then((entry = {}) => {
        listener.log?.(entry.level as LoggingLevel, entry.data, entry.logger as string | undefined);
      }, ignore);
    }
  }

  /** The instance is about to stop. Gives whether state of this client's may go with it. */
  noteStop(): boolean {
    const losesState = this.#wasCalled && this.#isOwner;
    if (losesState) this.host.context.lostState.add(this.spec.name);
    this.#wasCalled = false;
    return losesState;
  }

  /** Once, after the first request to an instance that replaced one with state of this client's. */
  takeRestartNotice(): string | undefined {
    if (!this.#wasCalled || !this.host.context.lostState.delete(this.spec.name)) return undefined;
    return `The server \`${this.spec.name}\` was stopped while idle, and has been started again. Whatever it held in memory from earlier calls is gone.`;
  }

  /** A shared instance stays until it is idle, for the next client. */
  async close(): Promise<void> {
    this.noteStop();
    if (!this.#isShared) return this.#leave();
    this.#instance.users.delete(this);
    for (const uri of this.subscribed) this.#instance.sendSubscription(uri).catch(ignore);
  }

  /** An update may name a part of the resource that was subscribed to. A shared server's may be another client's. */
  #watches(uri: string): boolean {
    if (this.#isOwner) return this.subscribed.size > 0;
    const parents = [...uri.matchAll(/[/#?]/g)].flatMap(({ index }) => [uri.slice(0, index), uri.slice(0, index + 1)]);
    return [uri, ...parents].some((each) => this.subscribed.has(each));
  }

  #newInstance(): Instance {
    const instance = new Instance(this.#options);
    instance.owner = this;
    instance.users.add(this);
    return instance;
  }

  async #leave(instance = this.#instance): Promise<void> {
    instance.users.delete(this);
    if (instance.users.size > 0) return;
    this.host.context.pool?.remove(instance);
    await instance.stop();
  }

  async #prepare(): Promise<void> {
    this.#lastQuestion = undefined;
    this.#throwIfClosed();
    if (!this.#isOwner && !this.#isShared) await this.#takeOwnInstance();
    this.#throwIfClosed();
    await this.#instance.start();
    if (!this.#lastQuestion) return;
    await atMost(FIRST_ANSWER.waitMs, this.#lastQuestion);
    await sleep(FIRST_ANSWER.applyMs);
  }

  #throwIfClosed(): void {
    if (!this.#instance.users.has(this)) throw new Error('The client has gone, so nothing was sent.');
  }

  /** The pool's instance has only been asked for lists, so its only user may keep it. */
  async #takeOwnInstance(): Promise<void> {
    const pooled = this.#instance;
    if (pooled.users.size === 1 && !pooled.wentUnanswered) {
      this.host.context.pool?.remove(pooled);
      pooled.owner = this;
      return pooled.sendLogLevel();
    }
    this.#instance = this.#newInstance();
    this.#instance.capabilities = pooled.capabilities;
    // Some servers cannot run twice, so one that nobody else uses ends first.
    await this.#leave(pooled);
  }
}
