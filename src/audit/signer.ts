import { messageOf } from '../base/errors.js';
import type { AuditSettings } from '../policy/schema/audit.js';
import type { ChainRow, Store } from '../store/types.js';
import { ChainCheck } from './chain-check.js';
import type { CheckpointFiles } from './checkpoint-files.js';
import { post } from './post.js';
import { isSigned, signed } from './signature.js';
import type { Checkpoint, CheckpointRound } from './types.js';
import type { LogKeys } from './verify.js';

const LONGEST_POST = 5000;

/** Signs heads. A head is signed only after every entry since the earlier checkpoints is seen to lead to it. */
export class Signer {
  /** By `performance.now()`. Past it, a long backlog is signed as far as it has been checked. */
  deadline = Number.POSITIVE_INFINITY;
  /** Each tenant's head as of the last round that left no work for it. */
  private readonly settled = new Map<string, string>();
  private running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly files: CheckpointFiles,
    private readonly keys: LogKeys,
    private readonly webhook: AuditSettings['webhook'],
  ) {}

  round(): Promise<CheckpointRound> {
    return this.serially(() => this.signAll());
  }

  setAside(): Promise<string | undefined> {
    return this.serially(async () => {
      this.settled.clear();
      return this.files.setAside();
    });
  }

  private serially<T>(task: () => Promise<T>): Promise<T> {
    const result = this.running.then(task);
    this.running = result.catch(() => {});
    return result;
  }

  private async signAll(): Promise<CheckpointRound> {
    const heads = (await this.store.heads()).filter((head) => this.settled.get(head.tenant) !== head.hash);
    const round = { signed: [] as Checkpoint[], problems: [] as { tenant: string; problem: string }[] };
    if (heads[0] === undefined) return round;
    this.files.noteRound(this.store.location);
    // Only a flushed head is signed: losing one in a power cut would look like tampering.
    await this.store.transact(heads[0].tenant, (transaction) => transaction.flush());
    let reachable = true;
    for (const head of heads) {
      try {
        const { checkpoint, isNew } = await this.sign(head);
        if (isNew) round.signed.push(checkpoint);
        if (!reachable) continue;
        reachable = false;
        await this.deliver(checkpoint);
        reachable = true;
        this.settled.set(head.tenant, checkpoint.hash);
      } catch (error) {
        round.problems.push({ tenant: head.tenant, problem: messageOf(error) });
      }
    }
    return round;
  }

  private async sign({ tenant, seq: headSeq }: ChainRow): Promise<{ checkpoint: Checkpoint; isNew: boolean }> {
    const filed = this.files.read(tenant);
    const forged = filed.find(({ content }) => !isSigned('checkpoint', content, this.keys.trusted()));
    if (forged) throw new Error(`the checkpoint \`${forged.file}\` is damaged, or was signed with another key`);
    const earlier = filed.map(({ content }) => content as Checkpoint).sort((a, b) => a.seq - b.seq);
    const latest = earlier.at(-1);

    const check = new ChainCheck(tenant, earlier, this.keys.trusted, earlier[0]);
    const reaches = Math.max(headSeq, latest?.seq ?? 0);
    let cutShort = false;
    for await (const row of this.store.chain(tenant, check.head.seq)) {
      if ((row.seq > reaches && check.head.seq >= reaches) || !check.add(row)) break;
      cutShort = row.seq % 1000 === 0 && check.isPastCheckpoints && performance.now() > this.deadline;
      if (cutShort) break;
    }
    const broken = check.end(cutShort ? 0 : reaches);
    if (broken) throw new Error(`no checkpoint was signed, because ${broken.problem}`);

    const { seq, hash } = check.head;
    if (latest?.seq === seq) {
      await this.confirm(latest);
      return { checkpoint: latest, isNew: false };
    }
    const checkpoint = signed(
      'checkpoint',
      { store: this.store.location, tenant, seq, hash, at: Date.now() },
      this.keys.signing(),
    );
    this.files.replace(filed, checkpoint);
    return { checkpoint, isNew: true };
  }

  /** With nothing new to sign, a log that no longer holds its checkpointed entry would otherwise go unreported. */
  private async confirm({ tenant, seq, hash }: Checkpoint): Promise<void> {
    const [entry] = await this.store.entries({ tenant, before: seq + 1, limit: 1 });
    if (entry?.hash !== hash) throw new Error(`the log was cut off or rewritten: entry ${seq} is not the one signed`);
  }

  private async deliver(checkpoint: Checkpoint): Promise<void> {
    if (!this.webhook || this.files.wasDelivered(checkpoint)) return;
    await post(
      'the checkpoint webhook',
      this.webhook,
      checkpoint,
      Math.min(LONGEST_POST, this.deadline - performance.now()),
    );
    this.files.noteDelivered(checkpoint);
  }
}
