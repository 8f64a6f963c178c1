import { createRequire } from 'node:module';

/** Loaded on first use: it takes about 10 ms, and most hook events never need it. */
let tldts: typeof import('tldts') | undefined;

/** Whether a lower-case host name ends in a real top-level domain. */
export function hasPublicSuffix(host: string): boolean {
  tldts ??= createRequire(import.meta.url)('tldts') as typeof import('tldts');
  return tldts.parse(host, { extractHostname: false }).isIcann === true;
}
