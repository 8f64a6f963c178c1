import { unwatchFile, watchFile } from 'node:fs';
import type { Logger } from 'pino';
import { GateError, messageOf } from '../../base/errors.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import { compileRules } from '../../policy/rules.js';
import type { LoadedPolicy } from '../../policy/types.js';
import type { Store, Transaction } from '../../store/types.js';
import type { OpenGate } from '../api.js';
import {
  type Acceptance,
  acceptanceOf,
  acceptances,
  diffOf,
  loadVersion,
  readVersion,
  type Version,
} from './policy-versions.js';

/** Polling also sees a file that is replaced by a rename or behind a symbolic link. */
const POLL_MS = 250;
/** Longer than a poll, so that a file that is still being written is not read. */
const SETTLE_MS = 400;
const RETRY_MS = 2000;

export interface PolicyStatus {
  readonly hash: string;
  readonly file?: string;
  readonly loadedAt: number;
  /** A version on disk that waits for an approver. `diff` is unified, with secrets redacted. */
  readonly waiting?: { readonly hash: string; readonly diff: string };
  /** Why the version on disk cannot be loaded. */
  readonly problem?: string;
}

const isBinding = ({ document }: LoadedPolicy): boolean => document.server?.acceptPolicy === true;

/** Keeps the policy in force in step with its file, and with the versions that approvers accept on any node. */
export class PolicyWatcher {
  readonly #file: string;
  #loadedAt = Date.now();
  #problem?: string;
  #followed?: number;
  #willFollow = false;
  #queue: Promise<unknown> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #stopWatching?: () => void;
  readonly #watched = new Set<string>();
  readonly #changed = (): void => this.#readAfter(SETTLE_MS);

  constructor(
    private readonly gate: OpenGate,
    private readonly store: Store,
    private readonly log: Logger,
  ) {
    this.#file = gate.policy.file ?? '';
  }

  async start(): Promise<void> {
    if (!this.#file) return;
    this.#watch([this.#file, ...(this.gate.policy.included ?? [])]);
    const stopFollowing = this.store.watch(DEFAULT_TENANT, () => this.#followSoon());
    this.#stopWatching = () => {
      for (const file of this.#watched) unwatchFile(file, this.#changed);
      stopFollowing();
    };
    await this.#enqueue(async () => {
      const acceptance = await acceptanceOf(this.store, this.#file);
      if (acceptance?.binding) await this.#follow();
      else this.#followed = acceptance?.acceptedAt;
    });
    await this.#attempt(() => this.#read());
  }

  async close(): Promise<void> {
    this.#stopWatching?.();
    await this.#queue;
    clearTimeout(this.#timer);
  }

  async status(): Promise<PolicyStatus> {
    const { hash, file } = this.gate.policy;
    const waiting = file ? (await acceptanceOf(this.store, file))?.waiting : undefined;
    const shown = waiting && { hash: waiting.hash, diff: waiting.diff };
    return { hash, file, loadedAt: this.#loadedAt, waiting: shown, problem: this.#problem };
  }

  /** Accepts exactly the version that the approver was shown. One that does not compile is refused here. */
  accept(hash: string, by: Principal): Promise<void> {
    return this.#enqueue(async () => {
      const { waiting } = (this.#file && (await acceptanceOf(this.store, this.#file))) || {};
      if (waiting?.hash !== hash) throw new GateError('policy_changed', 'that version of the policy is not waiting');
      const policy = loadVersion(waiting, this.#file);
      await this.#load(policy, by);
      try {
        await this.#record(policy, waiting, by);
      } catch (error) {
        this.#followed = undefined;
        this.#readAfter(0);
        throw error;
      }
    });
  }

  #watch(files: readonly string[]): void {
    for (const file of files.filter((each) => !this.#watched.has(each))) {
      this.#watched.add(file);
      watchFile(file, { interval: POLL_MS, persistent: false }, this.#changed);
    }
  }

  #enqueue(work: () => Promise<unknown>): Promise<void> {
    const done = this.#queue.then(async () => void (await work()));
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Runs on every event of the tenant. A burst of events causes one read of the store. */
  #followSoon(): void {
    if (this.#willFollow) return;
    this.#willFollow = true;
    void this.#attempt(() => {
      this.#willFollow = false;
      return this.#follow();
    });
  }

  #readAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#attempt(() => this.#read()), ms).unref();
  }

  /** Whatever goes wrong, the policy in force stays. */
  #attempt(work: () => Promise<unknown>): Promise<void> {
    const refuse = async (error: unknown): Promise<void> => {
      if (error instanceof GateError && error.code === 'store_unavailable') throw error;
      const problem = String(this.gate.screen.forLog(messageOf(error)));
      if (problem === this.#problem) return;
      this.log.error({ problem }, 'policy refused; the old one stays in force');
      await this.#announce((tx) => tx.append({ category: 'ops', event: 'policy.refused', problem }));
      this.#problem = problem;
    };
    return this.#enqueue(() => work().catch(refuse)).catch(() => this.#readAfter(RETRY_MS));
  }

  async #read(): Promise<void> {
    const acceptance = await this.#follow();
    const { policy, version } = readVersion(this.#file);
    this.#watch(policy.included ?? []);
    await compileRules(policy);
    if (acceptance?.binding) {
      await this.#propose(acceptance, policy, version);
    } else {
      await this.#load(policy);
      if (isBinding(policy)) await this.#record(policy, version);
    }
    if (this.#problem === undefined) return;
    this.#problem = undefined;
    await this.#announce();
  }

  async #follow(): Promise<Acceptance | undefined> {
    const acceptance = await acceptanceOf(this.store, this.#file);
    if (acceptance && acceptance.acceptedAt !== this.#followed) {
      await this.#load(loadVersion(acceptance.accepted, this.#file));
      this.#followed = acceptance.acceptedAt;
    }
    return acceptance;
  }

  async #propose({ accepted, waiting: before }: Acceptance, policy: LoadedPolicy, version: Version): Promise<void> {
    const { hash } = version;
    if (hash === (before ?? accepted).hash) return;
    const secrets = [...this.gate.policy.secrets, ...policy.secrets];
    const waiting =
      hash === accepted.hash
        ? undefined
        : { ...version, diff: await diffOf(accepted, version, secrets, this.gate.screen) };
    await this.#announce((tx) => {
      const current = tx.get(acceptances, this.#file);
      if (current?.accepted.hash !== accepted.hash || current.waiting?.hash === waiting?.hash) return;
      tx.put(acceptances, this.#file, { ...current, waiting });
      const policyHash = (waiting ?? before)?.hash;
      tx.append({ category: 'ops', event: waiting ? 'policy.waiting' : 'policy.withdrawn', policyHash });
    });
    if (waiting) this.log.warn({ policyHash: hash }, 'a new policy waits for an approver');
  }

  async #load(policy: LoadedPolicy, by?: Principal): Promise<void> {
    if (policy.hash === this.gate.policy.hash) return;
    await this.gate.reload(policy, { by });
    this.#loadedAt = Date.now();
    this.log.info({ policyHash: policy.hash }, 'policy loaded');
    await this.#announce();
  }

  #record(policy: LoadedPolicy, { hash, written, included }: Version, by?: Principal): Promise<void> {
    return this.#announce((tx) => {
      const current = tx.get(acceptances, this.#file);
      // Another node was first to make acceptance binding.
      if (!by && current?.binding) return;
      const acceptedAt = Math.max(tx.now, (current?.acceptedAt ?? 0) + 1);
      tx.put(acceptances, this.#file, {
        accepted: { hash, written, included },
        acceptedAt,
        binding: isBinding(policy),
      });
      tx.append({ category: 'ops', event: 'policy.accepted', subject: by?.subject, policyHash: hash });
      tx.flush();
    });
  }

  #announce(work?: (tx: Transaction) => void): Promise<void> {
    return this.store.transact(DEFAULT_TENANT, (tx) => {
      work?.(tx);
      tx.emit('policy.changed', {});
    });
  }
}
