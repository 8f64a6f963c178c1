import { pathTraits } from './path/traits.js';
import { shellTraits } from './shell/traits.js';
import { sqlTraits } from './sql/traits.js';
import type { ArgumentReading, KindTraits, ParsedKind } from './types.js';
import { urlTraits } from './url/traits.js';

export const KINDS: Readonly<Record<ParsedKind, KindTraits>> = {
  path: pathTraits,
  url: urlTraits,
  shell: shellTraits,
  sql: sqlTraits,
};

/** Undefined for `text`, and for anything that is not a kind. */
export const traitsOf = (kind = ''): KindTraits | undefined =>
  Object.hasOwn(KINDS, kind) ? KINDS[kind as ParsedKind] : undefined;

/** Whether the same normalised arguments would mean something else in another working directory. */
export const dependsOnCwd = (readings: readonly ArgumentReading[]): boolean =>
  readings.some(({ kind }) => KINDS[kind].dependsOnCwd);
