import { visibleLines } from '../../base/visible.js';
import type { OpenGate } from '../../gate/api.js';

/** Writes to stderr, and gives the text as it was shown there. */
export function printWarning(gate: OpenGate, text: string): string {
  const shown = visibleLines(String(gate.screen.forLog(text)));
  process.stderr.write(`gatelatch: ${shown}\n`);
  return shown;
}
