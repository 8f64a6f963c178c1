import type { KindTraits } from '../types.js';

export const urlTraits: KindTraits = {
  code: false,
  actsOnFiles: false,
  isExternal: true,
  dependsOnCwd: false,
  needsEffect: false,
  targets: (value) => [{ form: 'address', value }],
  grantMatcher: undefined,
};
