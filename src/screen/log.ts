import { visible } from '../base/visible.js';
import { type Caps, Copier, type Treatment } from './copy.js';
import { cutMarker, redactionMarker } from './markers.js';
import { coversInLog, personalNumber, secretInLog } from './redact/fields.js';
import type { RedactOptions, Redactor } from './redact/index.js';
import type { Kind } from './redact/span.js';

const CAPS: Caps = { bytes: 65_536, items: 1000, depth: 32, stringBytes: 8192 };
/** A shorter value would be found all over a text, so it goes only where it is quoted. */
const SHORTEST_SOUGHT = 4;
/** A long value is quoted by its start, which may end within a secret. */
const SHORTENED_QUOTE = /`[^`]*…`/g;

/** Makes the function that copies a value for the log. `onRedact` is told each thing that the copy leaves out. */
export function logCopier(redactor: Redactor, onRedact?: RedactOptions['onRedact']): (value: unknown) => unknown {
  const options: RedactOptions = { source: 'unknown', personal: true, onRedact };
  const treatment: Treatment = {
    text: (text, keep) => redactor.redact(text, keep, options),
    key: (key) => redactor.redactKey(key, options),
    covers: coversInLog,
    conceal(key, value) {
      const kind = secretInLog(key, value) ?? personalNumber(value);
      if (kind) onRedact?.(kind, String(value));
      return kind && redactionMarker(kind);
    },
  };
  return (value) => new Copier(CAPS, treatment).value(value);
}

/** Makes the function that redacts a text about `value`: as for the log, and of all that the log leaves out of `value`. */
export function hiderOf(redactor: Redactor, value: unknown): (text: string) => string {
  const hidden = new Map<string, Kind>();
  logCopier(redactor, (kind, secret) => void hidden.set(secret, kind).set(visible(secret), kind))(value);
  const longestFirst = [...hidden].sort(([a], [b]) => b.length - a.length);
  const forLog = logCopier(redactor);
  return (text) => {
    const whole = hidden.get(text);
    if (whole) return redactionMarker(whole);
    let rest = text;
    for (const [secret, kind] of longestFirst) {
      const quote = secret.length < SHORTEST_SOUGHT ? '`' : '';
      rest = rest.replaceAll(quote + secret + quote, quote + redactionMarker(kind) + quote);
    }
    return String(forLog(hidden.size > 0 ? rest.replace(SHORTENED_QUOTE, `\`${cutMarker('long-value')}\``) : rest));
  };
}
