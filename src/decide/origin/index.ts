export { checkOrigin, needsOriginCheck } from './check.js';
export { compileOrigin, type OriginRules } from './rules.js';
export { isExternalCall, targetsOf } from './targets.js';
export { trustedMatcher } from './trusted-list.js';
export type { OriginCall, OriginState, Source } from './types.js';
