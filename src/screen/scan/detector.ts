import type { Finding } from '../../base/types.js';
import type { Detector } from '../types.js';

const TIMEOUT_MS = 10_000;

const asInjection = ({ code, message }: Finding): Finding => ({
  code: code.startsWith('injection') ? code : `injection.${code}`,
  message,
});

/** Runs a user's detector. One that throws, gives no list or never answers has not cleared the text. */
export async function detect(detector: Detector, text: string): Promise<readonly Finding[]> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, TIMEOUT_MS);
  });
  try {
    return (await Promise.race([detector(text), timeout])).map(asInjection);
  } catch {
    // The error's own message may quote the result, which the log must not hold.
    return [{ code: 'injection.detector_failed', message: 'A detector threw, or gave no list of findings in 10 s.' }];
  } finally {
    clearTimeout(timer);
  }
}
