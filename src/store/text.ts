import { sha256 } from '../base/digest.js';
import { GateError } from '../base/errors.js';

const NEEDS_QUOTES = /^"|^$|[\p{Cc}\p{Cs}]/u;
const LONGEST_INDEXED = 200;
const LONGEST_TENANT = 256;

/** Any string as one non-empty line that both databases can hold. No two strings give the same line. */
export const quoted = (text: string): string => (NEEDS_QUOTES.test(text) ? JSON.stringify(text) : text);

export function unquoted(stored: string): string {
  try {
    return stored.startsWith('"') ? JSON.parse(stored) : stored;
  } catch {
    // Only an edit from outside leaves such a value, and `verify` has to get far enough to report it.
    return stored;
  }
}

/** Like `quoted`, but short enough for an index: long text is replaced by its digest. */
export function indexable(text: string): string {
  const line = quoted(text);
  return line.length > LONGEST_INDEXED ? `"#${sha256(line)}` : line;
}

export function tenantColumn(tenant: string): string {
  if (tenant.length > LONGEST_TENANT) {
    throw new GateError('invalid_tenant', `a tenant's name may have at most ${LONGEST_TENANT} characters`);
  }
  return quoted(tenant);
}
