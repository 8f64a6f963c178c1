import { KeywordIndex } from '../keywords.js';
import { redactionMarker } from '../markers.js';
import { ASSIGNMENT_RULE } from './assignments.js';
import { configuredSecrets, exactRule } from './configured.js';
import { CREDENTIAL_RULES } from './credentials.js';
import { findPersonalData } from './personal.js';
import type { Kind, SecretRule, Source, Span } from './span.js';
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
    position = Math.max(position, end);
  }
  return result + text.slice(position, keep);
}

export class Redactor {
  readonly #index: KeywordIndex<SecretRule>;
  readonly #readPastCut: number;

  constructor(configured: readonly string[], credentials: readonly string[]) {
    const secrets = configuredSecrets(configured, credentials);
    this.#index = new KeywordIndex([...TOKEN_RULES, ...CREDENTIAL_RULES, ASSIGNMENT_RULE, ...secrets.map(exactRule)]);
    this.#readPastCut = Math.max(READ_PAST_CUT, ...secrets.map((secret) => secret.length));
  }

  #find(text: string, { source, personal }: RedactOptions): Span[] {
    const spans: Span[] = [];
    let last: Span | undefined;
    this.#index.search(text, (rule, start, end) => {
      if (last && start >= last.start && start < last.end && !rule.overlaps) return;
      const span = rule.find(text, start, end, source);
      if (!span) return;
      spans.push(span);
      if (!last || span.end > last.end) last = span;
    });
    if (personal) findPersonalData(text, spans);
    return spans;
  }

  holdsSecret(text: string): boolean {
    return this.#find(text, { source: 'unknown', personal: false }).length > 0;
  }

  /** The first `keep` characters of a text, redacted. A secret that starts among them is replaced whole. */
  redact(text: string, keep: number, options: RedactOptions): string {
    let result = text.length > keep ? text.slice(0, keep + this.#readPastCut) : text;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const end = pass === 0 ? keep : result.length;
      const spans = this.#find(result, options);
      if (spans.length === 0) return end < result.length ? result.slice(0, end) : result;
      result = replaceSpans(result, end, spans, options);
    }
    return result;
  }
}
