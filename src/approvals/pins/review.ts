import { randomBytes } from 'node:crypto';
import { forEachLeaf } from '../../base/json.js';
import type { Finding } from '../../base/types.js';
import type { Store, Transaction } from '../../store/types.js';
import {
  CHANGES,
  DEFINITIONS,
  type PendingToolChange,
  type PinnedDefinition,
  SERVER_PINS,
  toolKeyOf,
} from './records.js';

const MOST_AUDIENCES = 32;
const MOST_WAITING = 10_000;

export interface OfferedDefinition {
  readonly definition: PinnedDefinition;
  readonly digest: string;
}

/** One full list of a server's tools. */
export interface ToolListing {
  readonly tenant: string;
  readonly server: string;
  readonly source: string;
  /** Names the client's capabilities, by which a server may vary its list. */
  readonly audience: string;
  readonly tools: readonly OfferedDefinition[];
}

export interface ReviewRules {
  /** What waits for a person even at first sight. */
  readonly holdAtFirstSight: 'none' | 'suspicious' | 'all';
  readonly scan: (text: string) => readonly Finding[];
}

export interface Review {
  /** The names of the tools that may be offered. */
  readonly passed: ReadonlySet<string>;
  readonly waiting: readonly PendingToolChange[];
  /** Tools that were pinned just now, although the scanner objected. */
  readonly suspicious: readonly string[];
}

/** Pins what is seen for the first time, files each tool that differs from its pin or appeared later, and drops changes that are no longer offered. */
export async function reviewTools(store: Store, listing: ToolListing, rules: ReviewRules): Promise<Review> {
  const { tenant, server, source, audience, tools } = listing;
  const mark = randomBytes(4).toString('hex');
  const earlier = await store.list(CHANGES, { tenant, limit: MOST_WAITING });
  return store.transact(tenant, (transaction) => {
    const pins = transaction.get(SERVER_PINS, source) ?? { audiences: [], accepted: {} };
    const isFirstListing = !pins.audiences.includes(audience) && pins.audiences.length < MOST_AUDIENCES;
    const accepted = { ...pins.accepted };
    const waiting: PendingToolChange[] = [];
    const suspicious: string[] = [];
    let pinned = 0;

    for (const { definition, digest } of tools) {
      const toolKey = toolKeyOf(source, definition.name);
      if (accepted[toolKey]?.includes(digest)) continue;
      const filed = transaction.get(CHANGES, toolKey);
      if (filed?.digest === digest) {
        waiting.push(filed);
        continue;
      }
      const tool = definition.name;
      const findings = rules.scan(textOf(definition));
      if (findings.length > 0) {
        transaction.append({ category: 'security', event: 'injection.detected', tool, source, findings });
      }
      const before = transaction.get(DEFINITIONS, toolKey);
      const reason = before ? 'changed' : isFirstListing && !filed ? firstListingHold(rules, findings) : 'new';
      if (reason) {
        const change = { id: `${toolKey}-${mark}`, server, source, tool, findings, digest, before, after: definition };
        waiting.push(file(transaction, toolKey, { ...change, reason, audience, seenAt: transaction.now }));
      } else {
        accepted[toolKey] = [digest];
        transaction.put(DEFINITIONS, toolKey, definition);
        pinned++;
        if (findings.length > 0) suspicious.push(tool);
      }
    }

    for (const { key, value } of earlier) {
      const filed = value.source === source ? transaction.get(CHANGES, key) : undefined;
      if (
        filed &&
        !filed.declined &&
        (filed.audience ?? audience) === audience &&
        !waiting.some(({ id }) => id === filed.id)
      )
        withdraw(transaction, key, filed);
    }

    if (isFirstListing) {
      transaction.put(SERVER_PINS, source, { audiences: [...pins.audiences, audience], accepted });
      transaction.append({ category: 'ops', event: 'pin.first_sight', server, source, pinned });
    }
    const passed = new Set(tools.map(({ definition }) => definition.name));
    for (const { tool } of waiting) passed.delete(tool);
    return { passed, waiting, suspicious };
  });
}

/** Whether a person has accepted any of these since. */
export function anyAccepted(store: Store, tenant: string, waiting: readonly PendingToolChange[]): Promise<boolean> {
  return store.read(tenant, (view) =>
    waiting.some(({ source, tool, digest }) =>
      view.get(SERVER_PINS, source)?.accepted[toolKeyOf(source, tool)]?.includes(digest),
    ),
  );
}

function firstListingHold(rules: ReviewRules, findings: readonly Finding[]): PendingToolChange['reason'] | undefined {
  if (findings.length > 0 && rules.holdAtFirstSight !== 'none') return 'suspicious';
  return rules.holdAtFirstSight === 'all' ? 'review' : undefined;
}

function file(transaction: Transaction, toolKey: string, change: PendingToolChange): PendingToolChange {
  const { id, server, source, tool, reason, digest } = change;
  transaction.put(CHANGES, toolKey, change);
  transaction.append({ category: 'security', event: 'pin.waiting', tool, server, source, reason, digest });
  transaction.emit('pin.waiting', { changeId: id, server, tool });
  return change;
}

function withdraw(transaction: Transaction, toolKey: string, change: PendingToolChange): void {
  const { id, server, source, tool, digest } = change;
  transaction.delete(CHANGES, toolKey);
  transaction.append({ category: 'ops', event: 'pin.withdrawn', tool, server, source, digest });
  transaction.emit('pin.dropped', { changeId: id, server, tool });
}

function textOf(definition: PinnedDefinition): string {
  const texts: string[] = [];
  forEachLeaf(definition, (leaf) => {
    if (typeof leaf === 'string') texts.push(leaf);
  });
  return texts.join('\n');
}
