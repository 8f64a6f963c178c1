import type { Finding } from '../base/types.js';
import type { ScreenSettings } from '../policy/schema/screen.js';
import { logCopier, redactorFor } from './log.js';
import { cutMarker, holdsMarker } from './markers.js';
import { Redactor } from './redact/index.js';
import { sourceOf } from './redact/source.js';
import { detect } from './scan/detector.js';
import { scanText } from './scan/index.js';
import { Screening, type Setup } from './screening.js';
import type { Detector, Presented, Presenter, Screen, Screened, ScreenOptions } from './types.js';

export interface ScreenConfig {
  readonly settings?: ScreenSettings;
  readonly scan: 'none' | 'observe' | 'ask' | 'block';
  /** Values that the gate was configured with. Those that are not ordinary text are redacted wherever they appear. */
  readonly secrets: readonly string[];
  /** Those of them that are named as credentials. They are redacted even if they read like a word. */
  readonly credentials?: readonly string[];
  readonly detectors?: readonly Detector[];
}

const NO_RESULT = 'The tool finished and returned nothing.';
const WITHHELD = 'The tool ran, but its result was withheld because it looks like a prompt injection (`scan: block`).';

export const presentPlainly: Presenter = (result, screener) => {
  const value = screener.value(result);
  if (value === undefined) return { text: NO_RESULT };
  return { text: screener.wrap(typeof value === 'string' ? value : JSON.stringify(value)), value };
};

export function createScreen(config: ScreenConfig): Screen {
  const { settings = {}, scan, secrets, credentials = [], detectors = [] } = config;
  const bytes = settings.maxBytes || 32 * 1024 * 1024;
  const redactor = new Redactor();
  redactor.add(secrets, credentials);
  const setup: Setup = {
    caps: { bytes, stringBytes: bytes, items: settings.maxItems || 1_000_000, depth: settings.maxDepth || 100 },
    redactor,
    personal: settings.personalData === 'redact',
  };

  const findInjections = async (text: string): Promise<Finding[]> =>
    scanText(text).concat(...(await Promise.all(detectors.map((detector) => detect(detector, text)))));

  async function screen(result: unknown, options: ScreenOptions, present?: Presenter): Promise<Screened> {
    const screening = new Screening(setup, options);
    let presented: Presented;
    try {
      presented = (present ?? presentPlainly)(result, screening.screener);
    } catch {
      // The result is not of the form that its presenter knows, or the `result` schema cannot be applied.
      return screen(present ? result : cutMarker('unreadable'), present ? options : { trusted: true });
    }
    const injections = options.trusted || scan === 'none' ? [] : await findInjections(screening.allText);
    const suspicious = injections.length > 0;
    const findings = [...screening.findings, ...injections];
    if (suspicious && scan === 'block') return { text: WITHHELD, findings, parts: [], suspicious, withheld: true };
    const { text, value } = presented;
    return { text, value, findings, parts: screening.parts, suspicious, withheld: false };
  }

  const scanOwn = (text: string): readonly Finding[] => (scan === 'none' ? [] : scanText(text));

  return {
    screen,
    scan: scanOwn,
    async instructions(text) {
      if (scanOwn(text).length > 0) return undefined;
      return (await screen(text, { trusted: true }, (_, screener) => ({ text: screener.text(text) }))).text;
    },
    forLog: logCopier(redactor),
    redactorFor: (value) => redactorFor(redactor, value),
    holdsSecret: (text) => redactor.holdsSecret(text),
    secretsIn: (text, file) => redactor.find(text, { source: sourceOf(file), personal: false }),
    addSecrets: (values) => redactor.add(values),
    holdsMarker,
  };
}
