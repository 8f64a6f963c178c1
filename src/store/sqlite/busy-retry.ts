import { setTimeout as sleep } from 'node:timers/promises';

/** How long an operation waits for another process to unlock the file. */
export const BUSY_TIMEOUT_MS = 5000;

export const isLocked = (error: unknown): boolean =>
  /^SQLITE_(BUSY|PROTOCOL)/.test(String((error as { code?: unknown }).code));

/** SQLite's own waiting would stop the event loop. The jitter keeps waiting processes out of step. */
export const pause = (): Promise<void> => sleep(1 + Math.random() * 3);

export async function whenUnlocked<T>(attempt: () => T): Promise<T> {
  for (const start = performance.now(); ; await pause()) {
    try {
      return attempt();
    } catch (error) {
      if (!isLocked(error) || performance.now() - start > BUSY_TIMEOUT_MS) throw error;
    }
  }
}
