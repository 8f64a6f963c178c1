// A row's columns may be replaced in two ways, each announced first by a signed entry further down the same chain.
// An erased row is listed there by `erasedDigest`. A base stands for all the rows before it, and is signed itself.
import type { KeyObject } from 'node:crypto';
import { GateError } from '../base/errors.js';
import { BASE_EVENT, columnsOf, ERASED_EVENT, erasedDigest, type Head, PRUNED_EVENT } from '../store/chain.js';
import type { AuditEntry, ChainRow, Replacement, Store } from '../store/types.js';
import { isSigned, signatureOf } from './signature.js';
import type { LogSources } from './verify.js';

const PURPOSES = { [ERASED_EVENT]: 'erasure', [PRUNED_EVENT]: 'pruning' } as const;
type Announced = keyof typeof PURPOSES;
type Place = Pick<ChainRow, 'tenant' | 'seq' | 'at' | 'hash'>;

/** These entries hold nobody's data, and the chain cannot be checked without them. */
export const isBookkeeping = (event: string): boolean => event === BASE_EVENT || Object.hasOwn(PURPOSES, event);

export async function checkPermitted({ upkeep, location }: Store, action: string): Promise<void> {
  if (await upkeep.isPermitted()) return;
  throw new GateError(
    'forbidden',
    `this role may not ${action}: connect to \`${location}\` as the owner of its tables`,
  );
}

/** The name is signed, so it must read back from the log exactly as it was given. */
export function checkOperator(by: unknown): void {
  if (typeof by === 'string' && by !== '' && by.isWellFormed()) return;
  throw new GateError('invalid_input', '`by` must be the name of who does this, as a string');
}

/** Appends the signed entry, flushes it, and gives its `seq`. */
export async function announce(
  { store, keys }: LogSources,
  tenant: string,
  event: Announced,
  details: Readonly<Record<string, string | number | readonly string[]>>,
): Promise<number> {
  const entry = { category: 'data', event, ...details } as const;
  const signature = signatureOf(PURPOSES[event], { ...entry, tenant }, keys.signing());
  await store.transact(tenant, (transaction) => {
    transaction.append({ ...entry, signature });
    transaction.flush();
  });
  for (const limit of [1, 100]) {
    const found = (await store.entries({ tenant, event, limit })).find((each) => each.signature === signature);
    if (found) return found.seq;
  }
  throw new GateError('audit_broken', `the entry \`${event}\` is gone from the log just after it was written`);
}

const baseColumns = (signature: unknown) => columnsOf({ category: 'data', event: BASE_EVENT, signature });
const placeOf = ({ tenant, seq, at, hash }: Place): Place => ({ tenant, seq, at, hash });

export const baseAt = (row: Place, key: KeyObject): Replacement => ({
  seq: row.seq,
  ...baseColumns(signatureOf('base', placeOf(row), key)),
});

export const isBase = (row: ChainRow): boolean => row.replaced !== undefined && row.event === BASE_EVENT;

/** Checks replaced rows against the keys that are trusted. */
export class ReplacedRows {
  private readonly listed = new WeakMap<AuditEntry, ReadonlySet<unknown>>();

  constructor(private readonly keys: () => readonly KeyObject[]) {}

  isSoundErasure(previous: Head, row: ChainRow): boolean {
    const by = row.replaced?.by;
    if (!by || by.seq <= row.seq) return false;
    if (!this.listed.has(by)) {
      this.listed.set(by, new Set(this.isGenuine(by, ERASED_EVENT) ? (by.digests as string[]) : []));
    }
    return this.listed.get(by)?.has(erasedDigest(previous, row)) === true;
  }

  isSoundBase(row: ChainRow): boolean {
    const { by, isFirst } = row.replaced ?? {};
    if (!isFirst || !by || !this.isGenuine(by, PRUNED_EVENT) || Number(by.through) < row.seq) return false;
    const signature = /"signature":"([^"]*)"/.exec(row.body)?.[1];
    const isBare = Object.entries(baseColumns(signature)).every(([name, value]) => row[name as 'body'] === value);
    return isBare && isSigned('base', { ...placeOf(row), signature }, this.keys());
  }

  private isGenuine({ seq, at, hash, ...statement }: AuditEntry, event: Announced): boolean {
    return statement.event === event && isSigned(PURPOSES[event], statement, this.keys());
  }
}
