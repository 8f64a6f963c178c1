import { CueIndex } from '../cues.js';
import { redactionMarker } from '../markers.js';
import type { SecretRule, Source, Span } from './span.js';
import { TOKEN_RULES } from './tokens.js';

/** How far past a cut the search reads, so that a secret which the cut would split is still known for one. */
const READ_PAST_CUT = 16_384;

export interface RedactOptions {
  readonly source: Source;
  readonly personal: boolean;
  /** Told the kind of each thing that is redacted. */
  readonly onRedact?: (kind: string) => void;
}

let index: CueIndex<SecretRule> | undefined;

export class Redactor {
  constructor(readonly secrets: readonly string[]) {}

  #find(text: string, { source }: RedactOptions): Span[] {
    const spans: Span[] = [];
    index ??= new CueIndex(TOKEN_RULES);
    index.search(text, (rule, start, end) => {
      const span = rule.find(text, start, end, source);
      if (span) spans.push(span);
      return span?.end ?? 0;
    });
    for (const secret of this.secrets.filter((value) => value.length >= 12)) {
      for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
        spans.push({ start, end: start + secret.length, kind: 'secret' });
      }
    }
    return spans.sort((a, b) => a.start - b.start);
  }

  holdsSecret(text: string): boolean {
    return this.#find(text, { source: 'unknown', personal: false }).length > 0;
  }

  /** The first `keep` characters of a text, redacted. */
  redact(text: string, keep: number, options: RedactOptions): string {
    let result = '';
    let position = 0;
    for (const { start, end, kind } of this.#find(text.slice(0, keep + READ_PAST_CUT), options)) {
      if (start >= keep) break;
      if (start >= position) result += text.slice(position, start) + redactionMarker(kind);
      options.onRedact?.(kind);
      position = Math.max(position, end);
    }
    return result + text.slice(position, keep);
  }
}
