import type { JsonSchema } from '../../base/types.js';
import { seemsExternal } from '../../labels/reach.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import { shapeOf } from './schema.js';
import { compileTrustedList } from './trusted-list.js';

/** One tool's labels, ready for use. */
export type OriginRules = Readonly<ReturnType<typeof compileOrigin>>;

const split = (dotPath: string): string[] => dotPath.split('.');

export function compileOrigin(labels: ToolLabels & { name?: string; input?: JsonSchema; onFiles?: boolean }) {
  const args = Object.entries(labels.args ?? {}).map(([path, { kind, trusted, sources, from }]) => ({
    path: split(path),
    kind,
    trusted: trusted && compileTrustedList(trusted),
    sources,
    serverOwned: from !== undefined,
  }));
  return {
    shape: shapeOf(labels.input ?? {}),
    /** The shortest path first, so that the most exact label is applied last. */
    args: args.sort((a, b) => a.path.length - b.path.length),
    external: labels.external ?? seemsExternal(labels),
    onFiles: labels.onFiles,
    trustedOutput: labels.output === 'trusted',
    trustedFields: (labels.trustedFields ?? []).map(split),
    sensitiveFields: (labels.sensitiveFields ?? []).map(split),
  };
}
