import { wildcardMatcher } from '../../base/wildcard.js';
import type { KindTraits } from '../types.js';

export const pathTraits: KindTraits = {
  code: false,
  actsOnFiles: true,
  isExternal: false,
  dependsOnCwd: false,
  needsEffect: true,
  targets: (_value, { paths = [] }, destructive) =>
    paths
      .filter(({ inside, access }) => !inside || (destructive && (access === 'write' || access === 'delete')))
      .map((path) => ({ form: 'path', value: path.real, path })),
  grantMatcher: (patterns, absolute) => wildcardMatcher(patterns.map(absolute)),
};
