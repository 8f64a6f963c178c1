import type { KindTraits } from '../types.js';

export const sqlTraits: KindTraits = {
  code: 'statement',
  actsOnFiles: false,
  isExternal: false,
  dependsOnCwd: false,
  needsEffect: false,
  targets: (_value, { literals = [] }) => literals.filter(Boolean).map((value) => ({ form: 'name', value })),
  grantMatcher: undefined,
};
