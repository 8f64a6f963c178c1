import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../base/atomic-write.js';
import { sha256 } from '../base/digest.js';
import { mapStrings } from '../base/json.js';
import { policyBytes } from './bytes.js';
import { fillEnvironment } from './environment.js';
import { policyError } from './problems.js';
import type { LoadedPolicy } from './types.js';

/** A validated policy with its `${ENV}` still to be filled in, so that no value from the environment is stored. */
interface CachedPolicy<Policy> {
  readonly key: string;
  readonly written: unknown;
  /** The digest of the document that was validated. */
  readonly filled: string;
  readonly policy: Omit<Policy, 'document' | 'secrets' | 'credentials'>;
}

export interface PolicyWithSource<Policy> {
  readonly policy: Policy;
  /** The document before `${ENV}` was filled in. */
  readonly raw: unknown;
}

const digestOf = (document: unknown): string => sha256(JSON.stringify(document));

/** Keeps validated policies, so that an event needs neither the YAML parser nor the schema. */
export class PolicyCache {
  /** @param build Identifies the validating code, so that an upgrade empties the cache. */
  constructor(
    readonly folder: string,
    readonly build: string,
  ) {}

  /** What `read` gives for the file as it is now, in the present environment. */
  async get<Policy extends LoadedPolicy>(
    file: string,
    purpose: string,
    read: () => Promise<PolicyWithSource<Policy>>,
  ): Promise<Policy> {
    const keyNow = (): string => `${this.build} ${sha256(policyBytes(file))}`;
    const key = keyNow();
    const cacheFile = join(this.folder, `${purpose}-${sha256(file).slice(0, 32)}.json`);
    const entry = readCached<Policy>(cacheFile);
    if (entry?.key === key) {
      const { value, problems, ...secrets } = fillEnvironment(entry.written);
      if (problems.length === 0 && digestOf(value) === entry.filled) {
        return { ...entry.policy, document: value, ...secrets } as unknown as Policy;
      }
    }

    const { policy, raw } = await read();
    if (keyNow() !== key) throw policyError(file, [{ path: [], message: 'changed while it was read; try again' }]);
    const { document, secrets: _secrets, credentials: _credentials, ...rest } = policy;
    const written = mapStrings(document, (_, path) =>
      path.reduce((inner, step) => (inner as Record<string, unknown>)[step], raw),
    );
    writeAtomically(
      cacheFile,
      JSON.stringify({ key, written, filled: digestOf(document), policy: rest } satisfies CachedPolicy<Policy>),
    );
    return policy;
  }
}

function readCached<Policy>(file: string): CachedPolicy<Policy> | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}
