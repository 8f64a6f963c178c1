import { ApiError, address } from '../../lib/api.js';
import type { Filters } from './search.js';

export const FORMATS = ['jsonl', 'csv'] as const;
/** The browser reads the file from its address after the click has returned. */
const KEPT_MS = 60_000;

/** Saves the file only once it has come whole. A link would leave a failure to the browser's list of downloads. */
export async function saveExport(filters: Filters, format: (typeof FORMATS)[number]): Promise<void> {
  const cutOff = (): Promise<never> => Promise.reject(new ApiError('unreachable', ''));
  const response = await fetch(address('/v1/audit/export', { ...filters, format })).catch(cutOff);
  if (!response.ok) {
    const { code, detail } = await response.json().catch(cutOff);
    throw new ApiError(code, detail, response.status);
  }
  const href = URL.createObjectURL(await response.blob().catch(cutOff));
  Object.assign(document.createElement('a'), { href, download: `gatelatch-audit.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
