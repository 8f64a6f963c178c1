import { hash } from 'node:crypto';
import { configure } from 'safe-stable-stringify';

const stringify = configure({ strict: true });

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');

/** RFC 8785 text, for a value whose strings are well-formed. Throws on what JSON cannot hold. */
export const canonicalJson = (value: unknown): string => stringify(value) ?? 'null';

export const fingerprintOf = (value: unknown): string => sha256(canonicalJson(value));
