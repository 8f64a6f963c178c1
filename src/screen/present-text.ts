import { presentPlainly } from './index.js';
import { screenJsonText } from './json-text.js';
import type { Presenter } from './types.js';

/** For a host that may give a tool's data as JSON text, as most frameworks do. */
export const presentText: Presenter = (result, screener) => {
  if (typeof result !== 'string') return presentPlainly(result, screener);
  const value = screenJsonText(result, screener) ?? screener.value(result);
  return { text: screener.wrap(typeof value === 'string' ? value : JSON.stringify(value ?? null)), value };
};
