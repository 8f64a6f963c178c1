import { language } from './preferences.js';

/** Formatters are slow to build, so each is made once for a language. */
function perLanguage<T>(make: (locale: string) => T): () => T {
  const made = new Map<string, T>();
  return () => {
    const locale = navigator.languages.find((tag) => tag.split('-')[0] === language.value) ?? language.value;
    if (!made.has(locale)) made.set(locale, make(locale));
    return made.get(locale) as T;
  };
}

function numbers(options: Intl.NumberFormatOptions): (value: number) => string {
  const formatter = perLanguage((locale) => new Intl.NumberFormat(locale, options));
  return (value) => formatter().format(value);
}

function dates(options: Intl.DateTimeFormatOptions): (at: number) => string {
  const formatter = perLanguage((locale) => new Intl.DateTimeFormat(locale, { hourCycle: 'h23', ...options }));
  // A log entry that was tampered with may hold anything as its time.
  return (at) => (typeof at === 'number' && !Number.isNaN(new Date(at).getTime()) ? formatter().format(at) : '?');
}

export const number = numbers({ maximumFractionDigits: 0 });
export const compact = numbers({ notation: 'compact' });
export const percent = numbers({ style: 'percent' });
export const day = dates({ month: 'short', day: 'numeric' });
export const hour = dates({ timeStyle: 'short' });
export const time = dates({ timeStyle: 'medium' });
export const dateTime = dates({ dateStyle: 'medium', timeStyle: 'medium' });

/** Writes an amount in the largest unit that it fills. `units` run from large to small. */
function scaled(units: Readonly<Record<string, number>>): (value: number) => string {
  const steps = Object.entries(units).map(([unit, size]) => {
    const rounding = {
      maximumFractionDigits: 0,
      maximumSignificantDigits: 2,
      roundingPriority: 'morePrecision',
    } as const;
    // The short form of this one unit has no plural: "34 byte".
    const unitDisplay = unit === 'byte' ? 'long' : 'short';
    return { size, write: numbers({ style: 'unit', unit, unitDisplay, ...rounding }) };
  });
  return (value) => {
    const step = steps.find(({ size }) => value >= size) ?? steps.at(-1);
    return step ? step.write(value / step.size) : '';
  };
}

const SPANS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 } as const;

export const bytes = scaled({ gigabyte: 1e9, megabyte: 1e6, kilobyte: 1e3, byte: 1 });
export const duration = scaled({ ...SPANS, second: 1000, millisecond: 1 });

const relative = perLanguage((locale) => new Intl.RelativeTimeFormat(locale, { numeric: 'auto', style: 'short' }));

export function ago(at: number, now: number): string {
  const [unit, size] = Object.entries(SPANS).find(([, span]) => now - at >= span) ?? [];
  return size
    ? relative().format(-Math.floor((now - at) / size), unit as keyof typeof SPANS)
    : relative().format(0, 'second');
}

/** `4:07` under an hour, and a rough span above it. */
export function countdown(milliseconds: number): string {
  if (milliseconds >= SPANS.hour) return duration(milliseconds);
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}
