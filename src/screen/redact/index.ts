import { KeywordIndex } from '../keywords.js';
import { redactionMarker } from '../markers.js';
import { ASSIGNMENT_RULE } from './assignments.js';
import { base64Rule } from './base64.js';
import { configuredSecrets, exactRule } from './configured.js';
import { CREDENTIAL_RULES } from './credentials.js';
import { findWithoutColours, hasColours, unfolded } from './escapes.js';
import { INSERT_RULE } from './inserts.js';
import { KUBERNETES_RULE } from './kubernetes.js';
import { findPersonalData } from './personal.js';
import { RECORD_RULE } from './records.js';
import type { Kind, LayoutRule, SecretRule, Source, Span } from './span.js';
import { TABLE_RULE } from './tables.js';
import { TOKEN_RULES } from './tokens.js';

/** How far past a cut the search reads, so that a secret which the cut would split is still found. */
const READ_PAST_CUT = 20_000;
/** A marker adds a word boundary, so another pass may find a secret that directly followed the first. */
const MAX_PASSES = 4;

export interface RedactOptions {
  readonly source: Source;
  readonly personal: boolean;
  /** Called for each redacted value. */
  onRedact?(kind: Kind, text: string): void;
}

function replaceSpans(text: string, keep: number, spans: Span[], options: RedactOptions): string {
  let result = '';
  let position = 0;
  for (const { start, end, kind } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= keep) break;
    if (start >= position) {
      result += text.slice(position, start) + redactionMarker(kind);
      options.onRedact?.(kind, text.slice(start, end));
    }
    // The line ends stay, so that the lines after a private key keep their numbers.
    result += text.slice(Math.max(start, position), end).match(/\r?\n/g)?.join('') ?? '';
    position = Math.max(position, end);
  }
  return result + text.slice(position, keep);
}

const RULES = [
  ...TOKEN_RULES,
  ...CREDENTIAL_RULES,
  ASSIGNMENT_RULE,
  RECORD_RULE,
  TABLE_RULE,
  INSERT_RULE,
  KUBERNETES_RULE,
];

export class Redactor {
  readonly #known = new Set<string>();
  #index: KeywordIndex<SecretRule | LayoutRule> | undefined;
  #readPastCut = READ_PAST_CUT;

  /** From now on these are redacted by value: `values` may be secret, and `credentials` are. */
  add(values: readonly string[], credentials: readonly string[] = []): void {
    for (const secret of configuredSecrets(values, credentials)) {
      if (this.#known.has(secret)) continue;
      this.#known.add(secret);
      this.#index = undefined;
      this.#readPastCut = Math.max(this.#readPastCut, secret.length);
    }
  }

  #findPlain(text: string, { source, personal }: RedactOptions): Span[] {
    let spans: Span[] = [];
    let layouts: Map<LayoutRule, number[]> | undefined;
    let last: Span | undefined;
    this.#index ??= new KeywordIndex([
      ...RULES,
      base64Rule((decoded) => this.holdsSecret(decoded)),
      ...[...this.#known].map(exactRule),
    ]);
    this.#index.search(text, (rule, start, end) => {
      if ('findAll' in rule) {
        layouts ??= new Map();
        if (!layouts.get(rule)?.push(start)) layouts.set(rule, [start]);
        return;
      }
      if (last && start >= last.start && start < last.end && !rule.overlaps) return;
      const span = rule.find(text, start, end, source);
      if (!span) return;
      spans.push(span);
      if (!last || span.end > last.end) last = span;
    });
    if (layouts && source !== 'code') {
      for (const form of [text, unfolded(text) ?? []].flat())
        for (const [rule, hits] of layouts) spans = spans.concat(rule.findAll(form, hits));
    }
    if (personal) findPersonalData(text, spans);
    return spans;
  }

  /** Where the secrets of a text are. They may overlap, and are in no order. */
  find(text: string, options: RedactOptions): Span[] {
    const findPlain = (plain: string) => this.#findPlain(plain, options);
    return hasColours(text) ? findWithoutColours(text, findPlain) : findPlain(text);
  }

  holdsSecret(text: string): boolean {
    return this.find(text, { source: 'unknown', personal: false }).length > 0;
  }

  /** The first `keep` characters of a text, redacted. A secret that starts among them is replaced whole. */
  redact(text: string, keep: number, options: RedactOptions): string {
    let result = text.length > keep ? text.slice(0, keep + this.#readPastCut) : text;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const end = pass === 0 ? keep : result.length;
      const spans = this.find(result, options);
      if (spans.length === 0) return end < result.length ? result.slice(0, end) : result;
      result = replaceSpans(result, end, spans, options);
    }
    return result;
  }
}
