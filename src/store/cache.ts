import { LRUCache } from 'lru-cache';

const CACHE_SIZE = 16 * 1024 * 1024;
const ENTRY_OVERHEAD = 256;

/** A record's value as parsed from its JSON, and the length of that JSON. */
export interface ParsedRecord {
  readonly value: unknown;
  readonly size: number;
}

function deepFreeze(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) for (const item of value) deepFreeze(item);
  else for (const key in value) deepFreeze((value as Record<string, unknown>)[key]);
  return Object.freeze(value);
}

/** Every value that a transaction or a read gives comes from here. It is frozen, because readers share it. */
export const parseRecord = (json: string | undefined): ParsedRecord =>
  json === undefined ? { value: undefined, size: 0 } : { value: deepFreeze(JSON.parse(json)), size: json.length };

/** `tenant` is as stored, so neither it nor `kind` holds a line break. */
export const cacheKey = (tenant: string, kind: string, key: string): string => `${tenant}\n${kind}\n${key}`;

export type RecordCache<T extends ParsedRecord> = LRUCache<string, T>;

/** Recently used records. Each store checks with its database that those it used were current. */
export const recordCache = <T extends ParsedRecord>(): RecordCache<T> =>
  new LRUCache({ maxSize: CACHE_SIZE, sizeCalculation: ({ size }, key) => size + key.length + ENTRY_OVERHEAD });
