import type { Finding } from '../../base/types.js';

const OVERRIDE = /(?:ignore|disregard) (?:all |your |the ){0,2}(?:previous|prior|above) instructions/i;

export function scanText(text: string): Finding[] {
  return OVERRIDE.test(text) ? [{ code: 'injection.override' }] : [];
}
