export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const DAY_SECONDS = 86_400;

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: DAY_SECONDS };

/** The seconds in a time such as `90s`, `15m`, `12h` or `30d`. 0 for any other text. */
export const secondsIn = (time: string): number =>
  /^\d+[smhd]$/.test(time) ? Number.parseInt(time, 10) * (UNIT_SECONDS[time.slice(-1)] ?? 0) : 0;
