import type { Finding } from '../base/types.js';
import { type Caps, Copier, type Treatment } from './copy.js';
import type { RedactOptions, Redactor } from './redact/index.js';
import type { Screener, ScreenOptions } from './types.js';
import { drawNonce, wrapUntrusted } from './wrap.js';

/** What all the results of one policy are screened with. */
export interface Setup {
  readonly caps: Caps;
  readonly redactor: Redactor;
  readonly personal: boolean;
}

/** The screening of one result. */
export class Screening {
  readonly findings: Finding[] = [];
  readonly parts: unknown[] = [];
  /** Every string and key that was kept, for the scanner. */
  readonly texts: string[] = [];
  readonly screener: Screener;

  constructor({ caps, redactor, personal }: Setup, options: ScreenOptions) {
    const redacting: RedactOptions = {
      source: 'unknown',
      personal,
      onRedact: (kind) => this.#note(`redacted.${kind}`),
    };
    const treatment: Treatment = {
      text: (text, keep) => {
        const redacted = redactor.redact(text, keep, redacting);
        this.texts.push(redacted);
        return redacted;
      },
      conceal: () => undefined,
      onCut: () => this.#note('shape.cut'),
    };
    const copier = new Copier(caps, treatment);
    let nonce: string | undefined;
    this.screener = {
      text: (text) => this.#part(copier.text(text)),
      value: (value) => this.#part(copier.value(value)),
      wrap: (text) => {
        if (options.trusted) return text;
        nonce ??= drawNonce();
        return wrapUntrusted(text, nonce);
      },
    };
  }

  #part<Part>(part: Part): Part {
    if (part !== undefined) this.parts.push(part);
    return part;
  }

  #note(code: string): void {
    if (!this.findings.some((finding) => finding.code === code)) this.findings.push({ code });
  }
}
