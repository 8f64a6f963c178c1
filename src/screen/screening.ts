import type { Finding } from '../base/types.js';
import { type Caps, Copier, type Sanitizer } from './copy.js';
import { redactionMarker } from './markers.js';
import { personalNumber, SECRET_DATA, secretInResult } from './redact/fields.js';
import type { RedactOptions, Redactor } from './redact/index.js';
import { sourceOf } from './redact/source.js';
import type { Kind, Source } from './redact/span.js';
import { Shape } from './shape.js';
import type { Screener, ScreenOptions } from './types.js';
import { randomNonce, wrapUntrusted } from './wrap.js';

/** What all the results of one policy are screened with. */
export interface Setup {
  readonly caps: Caps;
  readonly redactor: Redactor;
  readonly personal: boolean;
}

/** Redacts the texts of one result, and collects its texts and findings. */
export class Screening implements Sanitizer, RedactOptions {
  readonly findings: Finding[] = [];
  readonly parts: unknown[] = [];
  readonly source: Source;
  readonly personal: boolean;
  readonly screener: Screener;
  readonly #redactor: Redactor;
  readonly #texts: string[] = [];
  readonly #keys = new Set<string>();

  constructor({ caps, redactor, personal }: Setup, { trusted, result, file }: ScreenOptions) {
    this.source = sourceOf(file);
    this.personal = personal;
    this.#redactor = redactor;
    const copier = new Copier(caps, this);
    const shape = result && new Shape(result);
    let nonce: string | undefined;
    this.screener = {
      text: (text) => this.#part(copier.text(text)),
      value: (value) => this.#part(copier.value(value, shape)),
      wrap: (text) => {
        if (trusted) return text;
        nonce ??= randomNonce();
        return wrapUntrusted(text, nonce);
      },
    };
  }

  /** Every string that was kept, a line each, then the keys. A phrase split over two fields is whole again here. */
  get allText(): string {
    return [...this.#texts, ...this.#keys].join('\n');
  }

  text(text: string, keep: number): string {
    const redacted = this.#redactor.redact(text, keep, this);
    this.#texts.push(redacted);
    return redacted;
  }

  key(key: string): string {
    const redacted = this.#redactor.redact(key.toWellFormed(), key.length, this);
    this.#keys.add(redacted);
    return redacted;
  }

  covers(key: string): boolean {
    return key === SECRET_DATA;
  }

  redactField(key: string, value: string | number): string | undefined {
    const kind = secretInResult(key, value) ?? (this.personal ? personalNumber(value) : undefined);
    if (!kind) return undefined;
    this.onRedact(kind);
    return redactionMarker(kind);
  }

  onRedact(kind: Kind): void {
    this.onLoss(`redacted.${kind}`);
  }

  onLoss(code: string): void {
    if (!this.findings.some((finding) => finding.code === code)) this.findings.push({ code });
  }

  #part<Part>(part: Part): Part {
    if (part !== undefined) this.parts.push(part);
    return part;
  }
}
