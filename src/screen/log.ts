import { type Caps, Copier, type Treatment } from './copy.js';
import { redactionMarker } from './markers.js';
import { personalNumber, secretInLog } from './redact/fields.js';
import type { RedactOptions, Redactor } from './redact/index.js';

const CAPS: Caps = { bytes: 65_536, items: 1000, depth: 32, stringBytes: 8192 };
const OPTIONS: RedactOptions = { source: 'unknown', personal: true };

/** Makes the function that copies a value for the log. */
export function logCopier(redactor: Redactor): (value: unknown) => unknown {
  const treatment: Treatment = {
    text: (text, keep) => redactor.redact(text, keep, OPTIONS),
    key: (key) => redactor.redactKey(key, OPTIONS),
    conceal(key, value) {
      const kind = secretInLog(key, value) ?? personalNumber(value);
      return kind && redactionMarker(kind);
    },
  };
  return (value) => new Copier(CAPS, treatment).value(value);
}
