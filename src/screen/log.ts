import { visible } from '../base/visible.js';
import { type Caps, Copier, type Sanitizer } from './copy.js';
import { cutMarker, redactionMarker } from './markers.js';
import { coversInLog, personalNumber, secretInLog } from './redact/fields.js';
import type { RedactOptions, Redactor } from './redact/index.js';
import type { Kind } from './redact/span.js';

const CAPS: Caps = { bytes: 65_536, items: 1000, depth: 32, stringBytes: 8192 };
/** A shorter value would match by chance, so it is redacted only where it is quoted. */
const SHORTEST_UNQUOTED = 4;
/** A long value is quoted by its start, which may end within a secret. */
const SHORTENED_QUOTE = /`[^`]*…`/g;

/** Makes the function that copies a value for the log. `onRedact` is called with each redacted value. */
export function logCopier(redactor: Redactor, onRedact?: RedactOptions['onRedact']): (value: unknown) => unknown {
  const options: RedactOptions = { source: 'unknown', personal: true, onRedact };
  const sanitizer: Sanitizer = {
    text: (text, keep) => redactor.redact(text, keep, options),
    key: (key) => redactor.redact(key.toWellFormed(), key.length, options),
    covers: coversInLog,
    redactField(key, value) {
      const kind = secretInLog(key, value) ?? personalNumber(value);
      if (kind) onRedact?.(kind, String(value));
      return kind && redactionMarker(kind);
    },
  };
  return (value) => new Copier(CAPS, sanitizer).value(value);
}

/** Returns a function that redacts a text as for the log, and also removes the secrets found in `value`. */
export function redactorFor(redactor: Redactor, value: unknown): (text: string) => string {
  const hidden = new Map<string, Kind>();
  logCopier(redactor, (kind, secret) => void hidden.set(secret, kind).set(visible(secret), kind))(value);
  const longestFirst = [...hidden].sort(([a], [b]) => b.length - a.length);
  const forLog = logCopier(redactor);
  return (text) => {
    const whole = hidden.get(text);
    if (whole) return redactionMarker(whole);
    let rest = text;
    for (const [secret, kind] of longestFirst) {
      const quote = secret.length < SHORTEST_UNQUOTED ? '`' : '';
      rest = rest.replaceAll(quote + secret + quote, quote + redactionMarker(kind) + quote);
    }
    return String(forLog(hidden.size > 0 ? rest.replace(SHORTENED_QUOTE, `\`${cutMarker('long-value')}\``) : rest));
  };
}
