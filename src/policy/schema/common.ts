import { z } from 'zod';

export const effect = z.enum(['read', 'write', 'destructive']);
export const risk = z.enum(['low', 'medium', 'high', 'critical']);
export const name = z.string().min(1).max(256);
export const names = z.array(name);
export const oneOrMoreNames = z.union([name, names]);
export const count = z.number().int().nonnegative();
/** At most 24 days, the longest that a timer can wait. */
export const seconds = z.number().nonnegative().max(2_000_000);
export const jsonSchema = z.record(z.string(), z.unknown());
export const quorum = z.number().int().min(1).max(20);
export const expression = z.string().max(10_000);
