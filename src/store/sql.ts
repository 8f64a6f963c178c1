import { GateError } from '../base/errors.js';

export type Parameter = string | number;

export type Statement = readonly [sql: string, parameters: readonly Parameter[]];

const DEFAULT_PAGE = 100;
/** Bytes. Rebuilding blocks calls, so only what takes about a second is rebuilt unasked. */
export const REBUILT_UNASKED = 64 * 1024 * 1024;

/** How the shared queries reach a database. Parameters are written `?`. */
export interface Database {
  /** Up to this many of a tenant's newest entries are not yet `in_indexes`. Absent where all are indexed at once. */
  readonly indexStep?: number;
  /** With a `tenant` (as stored), row-level security shows no other tenant's rows. */
  select<Row>(tenant: string | undefined, sql: string, parameters: readonly Parameter[]): Promise<Row[]>;
  /** Runs a DELETE or an UPDATE in isolation from the tenant's transactions. */
  change(tenant: string, sql: string, parameters: readonly Parameter[]): Promise<unknown[]>;
  now(): Promise<number>;
}

/** A WHERE clause under construction. */
export class Conditions {
  readonly parameters: Parameter[] = [];
  private readonly parts: string[] = [];

  /** Adds nothing if a value is missing. */
  add(condition: string, ...values: (Parameter | undefined)[]): this {
    if (values.includes(undefined)) return this;
    this.parts.push(condition);
    this.parameters.push(...(values as Parameter[]));
    return this;
  }

  toString(): string {
    return this.parts.join(' AND ');
  }
}

export function wholeNumber(name: string, value: number): number;
export function wholeNumber(name: string, value: number | undefined): number | undefined;
export function wholeNumber(name: string, value: number | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (typeof value !== 'number' || !(value >= 0)) {
    throw new GateError('invalid_query', `\`${name}\` must be a number, 0 or more`);
  }
  return Math.min(Math.floor(value), Number.MAX_SAFE_INTEGER);
}

export const pageSize = (limit = DEFAULT_PAGE): number => wholeNumber('limit', limit);
