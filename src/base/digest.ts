import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');

/** RFC 8785 text. Throws on what JSON cannot hold. */
export const canonicalJson = (value: unknown): string => canonicalize(value) ?? 'null';

export const fingerprintOf = (value: unknown): string => sha256(canonicalJson(value));
