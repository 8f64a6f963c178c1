import type { PolicyDocument } from './schema/index.js';

/** A policy that has been read and validated. Plain JSON. */
export interface LoadedPolicy {
  /** With `${ENV}` filled in. Paths in it are still relative to `folder`. */
  readonly document: PolicyDocument;
  /** SHA-256 of the document as written, before `${ENV}` is filled in. */
  readonly hash: string;
  readonly file?: string;
  /** The files of its `include`, whose tools are in `document`. */
  readonly included?: readonly string[];
  /** The file's folder, or the current one for a policy given as an object. */
  readonly folder: string;
  /** The values that `${ENV}` supplied. They are redacted wherever they appear. */
  readonly secrets: readonly string[];
  /** Those of them that are named as credentials. */
  readonly credentials: readonly string[];
  /** The line of each rule and tool entry, by dot path, for faults that show only once the tools are known. */
  readonly lines: Readonly<Record<string, number>>;
}
