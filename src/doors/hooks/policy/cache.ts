import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../base/digest.js';
import { isRecord, mapStrings } from '../../../base/json.js';
import { fillEnvironment } from '../../../policy/environment.js';
import { policyError } from '../../../policy/problems.js';
import type { PolicyDocument } from '../../../policy/schema/index.js';
import type { LoadedPolicy } from '../../../policy/types.js';
import { writeWhole } from '../files.js';
import { policyBytes } from './project-file.js';

/** A validated policy with its `${ENV}` still to be filled in, so that no value from the environment is stored. */
interface Entry {
  readonly key: string;
  readonly written: unknown;
  /** The digest of the document that was validated. */
  readonly filled: string;
  readonly policy: Omit<LoadedPolicy, 'document' | 'secrets' | 'credentials'>;
}

export interface Read {
  readonly policy: LoadedPolicy;
  /** The document before `${ENV}` was filled in. */
  readonly raw: unknown;
}

const digestOf = (document: unknown): string => sha256(JSON.stringify(document));

/** Keeps validated policies, so that an event needs neither the YAML parser nor the schema. */
export class PolicyCache {
  /** @param build Names the code that validates. */
  constructor(
    readonly folder: string,
    readonly build: string,
  ) {}

  /** What `read` gives for the file as it is now, in the present environment. */
  async get(file: string, purpose: string, read: (file: string) => Promise<Read>): Promise<LoadedPolicy> {
    const keyNow = (): string => `${this.build} ${sha256(policyBytes(file))}`;
    const key = keyNow();
    const slot = join(this.folder, `${purpose}-${sha256(file).slice(0, 32)}.json`);
    const entry = entryIn(slot);
    if (entry?.key === key) {
      const { value, problems, ...secrets } = fillEnvironment(entry.written);
      if (problems.length === 0 && digestOf(value) === entry.filled) {
        return { ...entry.policy, document: value as PolicyDocument, ...secrets };
      }
    }

    const { policy, raw } = await read(file);
    if (keyNow() !== key) throw policyError(file, [{ path: [], message: 'changed while it was read; try again' }]);
    const { document, secrets: _secrets, credentials: _credentials, ...rest } = policy;
    const written = mapStrings(document, (_, path) =>
      path.reduce((inner, step) => (inner as Record<string, unknown>)[step], raw),
    );
    writeWhole(slot, JSON.stringify({ key, written, filled: digestOf(document), policy: rest } satisfies Entry));
    return policy;
  }
}

function entryIn(slot: string): Entry | undefined {
  try {
    const entry: unknown = existsSync(slot) && JSON.parse(readFileSync(slot, 'utf8'));
    return isRecord(entry) ? (entry as unknown as Entry) : undefined;
  } catch {
    return undefined;
  }
}
