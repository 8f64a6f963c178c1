import { wildcardMatcher } from '../../base/wildcard.js';
import type { KindTarget, KindTraits } from '../types.js';

const SHELL_SYNTAX = /[;&|`$<>(){}\n]/;

export const shellTraits: KindTraits = {
  code: 'command',
  actsOnFiles: true,
  isExternal: false,
  dependsOnCwd: true,
  needsEffect: false,
  targets: (_value, { addresses = [], paths = [], external, network }, destructive) => [
    ...addresses.map((value): KindTarget => ({ form: 'address', value, sends: external && network !== 'fetch' })),
    ...paths
      .filter(({ inside, access }) => (access === 'delete' ? !inside || destructive : access === 'write' && !inside))
      .map((path): KindTarget => ({ form: 'path', value: path.real, path })),
  ],
  // A wildcard stands for arguments, never for a further command.
  grantMatcher: (patterns) => (value) =>
    SHELL_SYNTAX.test(value) ? patterns.includes(value) : wildcardMatcher(patterns)(value),
};
