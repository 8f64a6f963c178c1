import type { JsonSchema } from '../../base/types.js';
import type { Kind } from '../../kinds/types.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import { type Shape, shapeOf } from './schema.js';
import { compileTrustedList, type TrustedList } from './trusted-list.js';

export interface ArgumentRule {
  readonly path: readonly string[];
  readonly kind?: Kind;
  readonly trusted?: TrustedList;
  readonly serverOwned: boolean;
}

/** One tool's labels, ready for use. */
export interface OriginRules {
  readonly shape: Shape;
  /** The shortest path first, so that the most exact label is applied last. */
  readonly args: readonly ArgumentRule[];
  readonly external: boolean;
  readonly onFiles?: boolean;
  readonly trustedOutput: boolean;
  readonly trustedFields: readonly (readonly string[])[];
  readonly sensitiveFields: readonly (readonly string[])[];
}

const split = (dotPath: string): string[] => dotPath.split('.');

export function compileOrigin(labels: ToolLabels & { input?: JsonSchema; onFiles?: boolean }): OriginRules {
  const args = Object.entries(labels.args ?? {}).map(([path, { kind, trusted, from }]) => ({
    path: split(path),
    kind,
    trusted: trusted && compileTrustedList(trusted),
    serverOwned: from !== undefined,
  }));
  return {
    shape: shapeOf(labels.input ?? {}),
    args: args.sort((a, b) => a.path.length - b.path.length),
    external: labels.external ?? false,
    onFiles: labels.onFiles,
    trustedOutput: labels.output === 'trusted',
    trustedFields: (labels.trustedFields ?? []).map(split),
    sensitiveFields: (labels.sensitiveFields ?? []).map(split),
  };
}
