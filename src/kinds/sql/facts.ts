import { strongerEffect } from '../../base/levels.js';
import type { Effect } from '../../base/types.js';

export type Concern = 'drop' | 'unconditional' | 'data_loss' | 'server_files' | 'opaque' | 'unparsed';

const EFFECTS: Readonly<Record<Concern, Effect>> = {
  drop: 'destructive',
  unconditional: 'destructive',
  data_loss: 'destructive',
  server_files: 'write',
  opaque: 'write',
  unparsed: 'write',
};

/** What a walk over some statements found, before any setting is applied. Names are lower case: `schema.name` or `name`. */
export class Facts {
  effect: Effect = 'read';
  /** Each concern, with a detail from its first occurrence. */
  readonly concerns = new Map<Concern, string>();
  readonly tables = new Set<string>();
  readonly functions = new Set<string>();
  readonly literals = new Set<string>();

  raise(effect: Effect): void {
    this.effect = strongerEffect(this.effect, effect);
  }

  note(concern: Concern, detail: string): void {
    this.raise(EFFECTS[concern]);
    if (!this.concerns.has(concern)) this.concerns.set(concern, detail);
  }
}

/** Adds what it finds in a text to `facts`. It throws on what it cannot parse. */
export type Walker = (text: string, facts: Facts) => void;
